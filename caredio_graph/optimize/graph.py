"""The optimize graph."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.judges.run import ChatModel, Graph, Resources, node
from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize import nodes
from caredio_graph.optimize.state import OptimizeInput, OptimizeOutput, OptimizeState
from caredio_graph.settings import Context


def create_optimizer(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """The CAReDiO loop for one question: `{"culture": "Japan", "question": "…"}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    return optimizer(Resources(model, embeddings, judge, prompts, settings), OptimizeInput, checkpointer)


def _after_select(state: OptimizeState) -> Literal["refine_question", "finish"]:
    return "finish" if state.next_question is None else "refine_question"


def optimizer(resources: Resources, request: type[OptimizeInput], checkpointer: Checkpointer = None) -> Graph:
    graph = StateGraph(OptimizeState, Context, input_schema=request, output_schema=OptimizeOutput)
    graph.add_node("prepare", node(nodes.prepare, resources, first=True), input_schema=request)
    for step in (
        nodes.generate,
        nodes.classify_divergence,
        nodes.panel_vote,
        nodes.select,
        nodes.refine_question,
        nodes.finish,
    ):
        graph.add_node(step.__name__, node(step, resources))
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "generate")
    graph.add_edge("generate", "classify_divergence")
    graph.add_edge("classify_divergence", "panel_vote")
    graph.add_edge("panel_vote", "select")
    graph.add_conditional_edges("select", _after_select)
    graph.add_edge("refine_question", "generate")
    graph.add_edge("finish", END)
    return graph.compile(checkpointer, name="optimize")
