"""The optimize graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer
from pydantic import BaseModel

from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize import nodes
from caredio_graph.optimize.state import Assignment, OptimizeInput, OptimizeOutput, OptimizeState
from caredio_graph.runtime import ChatModel, Graph, Resources, node, router
from caredio_graph.settings import Context

# Above the steps of the most rounds. LangChain's `batch` would otherwise allow only 25.
STEPS = 100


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
    return optimizer_on(Resources(model, embeddings, judge, prompts, settings), checkpointer)


def optimizer_on(resources: Resources, checkpointer: Checkpointer) -> Graph:
    graph = _loop(resources, OptimizeInput)
    graph.add_node("prepare", node(nodes.prepare, resources, first=True), input_schema=OptimizeInput)
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "generate")
    graph.add_conditional_edges("select", router(_after_select), ["refine_question", "finish"])
    return graph.compile(checkpointer, name="optimize").with_config(recursion_limit=STEPS)


def stepwise_optimizer(resources: Resources) -> Graph:
    """The same loop for a build, which can have it pause after each round."""
    graph = _loop(resources, Assignment)
    graph.add_conditional_edges(START, router(_resume), ["generate", "refine_question", "finish"])
    graph.add_conditional_edges("select", router(_after_select), ["refine_question", "finish", END])
    return graph.compile(name="optimize")


def _resume(state: OptimizeState) -> str:
    if state.job.part == "finish":
        return "finish"
    return "refine_question" if state.rounds else "generate"


def _after_select(state: OptimizeState) -> str:
    if state.job.part == "round":
        return END
    return "finish" if state.next_question is None else "refine_question"


def _after_finish(state: OptimizeState) -> str:
    return "generate" if state.contested else END


def _loop(resources: Resources, request: type[BaseModel]) -> StateGraph[Any, Any, Any, Any]:
    graph = StateGraph(OptimizeState, Context, input_schema=request, output_schema=OptimizeOutput)
    for step in (
        nodes.generate,
        nodes.classify_divergence,
        nodes.panel_vote,
        nodes.select,
        nodes.refine_question,
        nodes.finish,
    ):
        graph.add_node(step.__name__, node(step, resources))
    graph.add_edge("generate", "classify_divergence")
    graph.add_edge("classify_divergence", "panel_vote")
    graph.add_edge("panel_vote", "select")
    graph.add_edge("refine_question", "generate")
    graph.add_conditional_edges("finish", router(_after_finish), ["generate", END])
    return graph
