"""The chat graph."""

from collections.abc import Mapping
from typing import Annotated, Any

from langchain_core.embeddings import Embeddings
from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.types import Checkpointer
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.integrations import guidance
from caredio_graph.integrations.guidance import EXEMPLARS_SHOWN, MAX_EXEMPLARS, Material
from caredio_graph.models.prompts import Prompt
from caredio_graph.records import MAX_CULTURE_CHARS, InputError, Record, Usage
from caredio_graph.runtime import ChatModel, Graph, Input, Resources, Run, Tally, Update, node

MAX_CONVERSATION_CHARS = 1_000_000

Messages = Annotated[list[AnyMessage], add_messages]


class ChatInput(Record):
    """A conversation, and the culture to answer for."""

    messages: Messages
    """The new messages. On a thread they join the earlier ones."""
    culture: Input[str | None] = Field(None, max_length=MAX_CULTURE_CHARS)
    """A country by name or code, or a profile's name. Without one, the model answers as it would alone."""
    k: Input[int] = Field(EXEMPLARS_SHOWN, ge=0, le=MAX_EXEMPLARS)
    """The most exemplars to use."""


class ChatOutput(Material):
    """The conversation with the reply, and what the reply drew on."""

    messages: Messages
    """The conversation, ending with the reply."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class ChatState(ChatOutput):
    audience: Culture | None = None


async def retrieve(request: ChatInput, run: Run) -> Update:
    """Find the culture's exemplars and evidence that bear on the last message."""
    if not request.messages:
        raise InputError("There is no message to answer.")
    if sum(len(message.text) for message in request.messages) > MAX_CONVERSATION_CHARS:
        raise InputError(f"The conversation is over {MAX_CONVERSATION_CHARS:,} characters. Start a new one.")
    if not request.culture:
        return {**dict(Material()), "audience": None}
    culture, question = await run.resources.culture(request.culture), guidance.last_question(request.messages)
    return {**dict(await guidance.look_up(run.resources, culture, question, request.k)), "audience": culture}


async def answer(state: ChatState, run: Run) -> Update:
    """Reply. The guidance goes to the model, and stays out of the conversation."""
    messages = state.messages
    if state.audience:
        own = messages[0] if isinstance(messages[0], SystemMessage) else None
        system = guidance.system_message(run.resources, state.audience, state, own)
        messages = [system, *messages[bool(own) :]]
    return {"messages": [await run.resources.writer.converse(messages)]}


def create_chat(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    prompts: Mapping[str, Prompt] | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """Answers from stored exemplars: `{"messages": [("user", "…")], "culture": "Japan"}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, None, prompts, settings)
    graph = StateGraph(ChatState, input_schema=ChatInput, output_schema=ChatOutput)
    graph.add_node("retrieve", node(retrieve, resources, first=True), input_schema=ChatInput)
    graph.add_node("answer", node(answer, resources))
    graph.add_edge(START, "retrieve")
    graph.add_edge("retrieve", "answer")
    graph.add_edge("answer", END)
    return graph.compile(checkpointer, name="chat")
