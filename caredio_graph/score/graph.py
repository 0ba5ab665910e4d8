"""The score graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.judges.assessor import Assessor
from caredio_graph.models.prompts import Prompt
from caredio_graph.runtime import ChatModel, Graph, Resources, Run, Update, node
from caredio_graph.score import nodes
from caredio_graph.score.state import ScoreInput, ScoreOutput, ScoreState
from caredio_graph.settings import Context


def create_scorer(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    assessor: Assessor | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """Scores existing pairs: `{"culture": "Japan", "pairs": [{"question": "…", "answer": "…"}]}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    return scorer_on(Resources(model, embeddings, judge, prompts, settings), checkpointer, assessor)


def scorer_on(resources: Resources, checkpointer: Checkpointer, assessor: Assessor | None = None) -> Graph:
    async def judge(state: ScoreState, run: Run) -> Update:
        return await nodes.judge(state, run, assessor)

    graph = StateGraph(ScoreState, Context, input_schema=ScoreInput, output_schema=ScoreOutput)
    graph.add_node("prepare", node(nodes.prepare, resources, first=True), input_schema=ScoreInput)
    graph.add_node("judge", node(judge, resources))
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "judge")
    graph.add_edge("judge", END)
    return graph.compile(checkpointer, name="score")
