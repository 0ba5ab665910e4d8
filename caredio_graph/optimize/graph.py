"""The loop as a graph: for one question, and for a build's groups of them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.judges.assessor import Assessor
from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize import answers, nodes, single
from caredio_graph.optimize.method import Method, OwnParts, method_of
from caredio_graph.optimize.state import (
    Assignment,
    GroupOutput,
    GroupState,
    Inquiry,
    OptimizeInput,
    OptimizeOutput,
    OptimizeState,
)
from caredio_graph.optimize.writer import Writer
from caredio_graph.runtime import ChatModel, Graph, Resources, Run, Update, node, router
from caredio_graph.settings import Context

# Above the steps of the most rounds. LangChain's `batch` would otherwise allow only 25.
STEPS = 100

_ROUND = (nodes.generate, nodes.classify_divergence, nodes.panel_vote, nodes.select, nodes.refine_question)


def create_optimizer(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    writer: Writer | None = None,
    assessor: Assessor | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """The CAReDiO loop for one question: `{"culture": "Japan", "question": "…"}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, judge, prompts, settings)
    return optimizer_on(resources, checkpointer, OwnParts(writer, assessor))


def optimizer_on(resources: Resources, checkpointer: Checkpointer, own: OwnParts) -> Graph:
    graph = StateGraph(OptimizeState, Context, input_schema=OptimizeInput, output_schema=OptimizeOutput)
    graph.add_node("prepare", node(single.prepare, resources, first=True), input_schema=OptimizeInput)
    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "generate")
    _add_loop(graph, [*_ROUND, single.finish], resources, own, then="finish")
    return graph.compile(checkpointer, name="optimize").with_config(recursion_limit=STEPS)


def group_optimizer(resources: Resources, own: OwnParts) -> Graph:
    """The same loop for a build, which compares all its questions before it has any answer written."""

    def begin(state: GroupState) -> str:
        return "generate" if state.part == "rounds" else "finish"

    graph = StateGraph(GroupState, Context, input_schema=Assignment, output_schema=GroupOutput)
    graph.add_conditional_edges(START, router(begin), ["generate", "finish"])
    _add_loop(graph, [*_ROUND, answers.finish], resources, own, then=END)
    return graph.compile(name="optimize")


Step = Callable[[Sequence[Inquiry], Method], Awaitable[None]]


def _add_loop(
    graph: StateGraph[Any, Any, Any, Any],
    steps: Sequence[Step],
    resources: Resources,
    own: OwnParts,
    then: str,
) -> None:
    def converged(state: Any) -> str:
        return then if all(inquiry.stopped for inquiry in state.inquiries) else "refine_question"

    for step in steps:
        graph.add_node(step.__name__, node(_on_state(step, own), resources))
    graph.add_edge("generate", "classify_divergence")
    graph.add_edge("classify_divergence", "panel_vote")
    graph.add_edge("panel_vote", "select")
    graph.add_conditional_edges("select", router(converged), ["refine_question", then])
    graph.add_edge("refine_question", "generate")
    graph.add_edge("finish", END)


def _on_state(step: Step, own: OwnParts) -> Callable[[Any, Run], Awaitable[Update]]:
    """A step changes its questions in place, so it is given copies, and a checkpoint stays as it was."""

    async def work(state: Any, run: Run) -> Update:
        job = await state.job_now(run)
        inquiries = [Inquiry.model_validate(inquiry.model_dump()) for inquiry in state.inquiries]
        await step(inquiries, method_of(run, job, own))
        update: Update = state.after(run, job, inquiries)
        return update

    work.__doc__ = step.__doc__
    return work
