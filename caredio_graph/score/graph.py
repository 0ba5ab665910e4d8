"""The score graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.models.prompts import Prompt
from caredio_graph.runtime import ChatModel, Graph, Resources, node
from caredio_graph.score import nodes
from caredio_graph.score.state import ScoreInput, ScoreOutput, ScoreState
from caredio_graph.settings import Context


def create_scorer(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """Scores existing pairs: `{"culture": "Japan", "pairs": [{"question": "…", "answer": "…"}]}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    return scorer_on(Resources(model, embeddings, judge, prompts, settings), checkpointer)


def scorer_on(resources: Resources, checkpointer: Checkpointer) -> Graph:
    graph = StateGraph(ScoreState, Context, input_schema=ScoreInput, output_schema=ScoreOutput)
    graph.add_node("prepare", node(nodes.prepare, resources, first=True), input_schema=ScoreInput)
    graph.add_node("calibrate_panel", node(nodes.calibrate_panel, resources))
    graph.add_node("judge", node(nodes.judge, resources))
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "calibrate_panel")
    graph.add_edge("calibrate_panel", "judge")
    graph.add_edge("judge", END)
    return graph.compile(checkpointer, name="score")
