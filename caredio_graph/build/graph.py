"""The build graph."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.build import nodes, remote
from caredio_graph.build.handover import Surveyor
from caredio_graph.build.schedule import Loop
from caredio_graph.build.state import BuildInput, BuildOutput, BuildState
from caredio_graph.judges.assessor import Assessor
from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize.graph import STEPS, group_optimizer
from caredio_graph.optimize.method import OwnParts
from caredio_graph.optimize.state import Assignment, GroupOutput
from caredio_graph.optimize.writer import Writer
from caredio_graph.runtime import ChatModel, Graph, Resources, Run, Update, node
from caredio_graph.settings import Context


def here(optimizer: Graph) -> Loop:
    # The journal resumes a build, so checkpoints within each group would only cost time and disk.
    graph = optimizer.copy({"checkpointer": False})

    async def loop(assignment: Assignment) -> GroupOutput:
        return GroupOutput.model_validate(await graph.ainvoke(dict(assignment), {"recursion_limit": STEPS}))

    return loop


def _after_prepare(state: BuildState) -> Literal["write_questions", "__end__"]:
    return "__end__" if state.estimate else "write_questions"


def create_builder(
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
    """Builds whole datasets: `{"cultures": ["Japan"], "samples": 3}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources, own = Resources(model, embeddings, judge, prompts, settings), OwnParts(writer, assessor)
    optimizer = group_optimizer(resources, own)
    loop = here(optimizer)
    workers = resources.settings.server and remote.Workers(Surveyor(resources, prompts or {}, own), own)

    async def prepare(request: BuildInput, run: Run) -> Update:
        return await (workers.prepare(request, run) if workers else nodes.prepare(request, run, own))

    async def write_questions(state: BuildState, run: Run) -> Update:
        return await nodes.write_questions(state, run, own)

    async def optimize(state: BuildState, run: Run) -> Update:
        return await (workers.optimize(state, run) if workers else nodes.optimize(state, run, own, loop))

    graph = StateGraph(BuildState, Context, input_schema=BuildInput, output_schema=BuildOutput)
    graph.add_node("prepare", node(prepare, resources, first=True), input_schema=BuildInput)
    graph.add_node("write_questions", node(write_questions, resources))
    graph.add_node("optimize", node(optimize, resources, subgraph=optimizer))
    graph.add_node("store", node(nodes.store, resources))
    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", _after_prepare)
    graph.add_edge("write_questions", "optimize")
    graph.add_edge("optimize", "store")
    graph.add_edge("store", END)
    return graph.compile(checkpointer, name="build")
