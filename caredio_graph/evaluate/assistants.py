"""A user's own assistant: any Runnable, and the questions to ask it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import Runnable
from langgraph.pregel import Pregel

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import cells
from caredio_graph.files import fields
from caredio_graph.files.columns import CULTURE, MESSAGES, QUESTION
from caredio_graph.files.reading import Check, read
from caredio_graph.models.replies import Reply
from caredio_graph.records import MAX_CULTURE_CHARS, CaredioError, InputError, ModelError
from caredio_graph.settings import MAX_POOL

Assistant = Runnable[Any, Any]

_TEXT_KEYS = ("answer", "output", "reply", "response")


def _text(output: Any) -> str:
    """Without any reasoning, which the assistant's users would not see."""
    if isinstance(output, Mapping):
        texts = (output[key] for key in _TEXT_KEYS if key in output)
        output = output["messages"][-1] if output.get("messages") else next(texts, output)
    if not isinstance(output, str | BaseMessage):
        raise InputError(
            f"The assistant returned a {type(output).__name__} with no reply in it. Have it return text, a "
            f"message, or a dict with 'messages' or '{_TEXT_KEYS[0]}'."
        )
    return Reply.of(AIMessage(output) if isinstance(output, str) else output).text


async def reply_of(assistant: Assistant, name: str, culture: Culture, question: str) -> str:
    """A graph or agent gets `messages` and `culture`. Any other Runnable gets the question's text."""
    is_graph = isinstance(getattr(assistant, "bound", assistant), Pregel)
    request = {"messages": [HumanMessage(question)], "culture": culture.spec} if is_graph else question
    try:
        output = await assistant.ainvoke(request)
    except CaredioError:
        raise
    except Exception as error:
        raise ModelError(
            f"The assistant '{name}' failed on {question[:60]!r} ({type(error).__name__}: {error}). It is "
            f"given {'messages' if is_graph else 'the question as text'}. If it needs more, wrap it in a "
            "RunnableLambda."
        ) from error
    return _text(output)


def read_cases(path: Path, check: Check | None = None) -> list[dict[str, Any]]:
    """Each row's question, and any approved answer and culture."""

    def case(row: Any) -> dict[str, Any]:
        culture = cells.optional(row, *CULTURE)
        return {**fields.kept_question(row), "culture": fields.as_text(culture, "culture", MAX_CULTURE_CHARS)}

    return read(path, "questions", case, [QUESTION + MESSAGES], MAX_POOL, check)
