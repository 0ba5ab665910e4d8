"""The build graph."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.build import nodes, remote
from caredio_graph.build.handover import Surveyor
from caredio_graph.build.rounds import Loop
from caredio_graph.build.state import BuildInput, BuildOutput, BuildState
from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize.graph import STEPS, stepwise_optimizer
from caredio_graph.optimize.state import Assignment, OptimizeOutput
from caredio_graph.runtime import ChatModel, Graph, Resources, Run, node
from caredio_graph.settings import Context


def here(optimizer: Graph) -> Loop:
    # The journal resumes a build, so checkpoints within each question would only cost time and disk.
    graph = optimizer.copy({"checkpointer": False})

    async def loop(assignment: Assignment, _: Run) -> OptimizeOutput:
        output = await graph.ainvoke(dict(assignment), {"recursion_limit": STEPS})
        return OptimizeOutput.model_validate(output)

    return loop


def _after_prepare(state: BuildState) -> Literal["write_questions", "__end__"]:
    return "__end__" if state.estimate else "write_questions"


def create_builder(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """Builds whole datasets: `{"cultures": ["Japan"], "samples": 3}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, judge, prompts, settings)
    optimizer = stepwise_optimizer(resources)
    graph = StateGraph(BuildState, Context, input_schema=BuildInput, output_schema=BuildOutput)
    prepare, optimize = nodes.prepare, nodes.optimize_with(here(optimizer))
    if resources.settings.server:
        workers = remote.Workers(Surveyor(resources, prompts or {}))
        prepare, optimize = workers.prepare, workers.optimize
    graph.add_node("prepare", node(prepare, resources, first=True), input_schema=BuildInput)
    graph.add_node("optimize", node(optimize, resources, subgraph=optimizer))
    for step in (nodes.write_questions, nodes.store):
        graph.add_node(step.__name__, node(step, resources))
    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", _after_prepare)
    graph.add_edge("write_questions", "optimize")
    graph.add_edge("optimize", "store")
    graph.add_edge("store", END)
    return graph.compile(checkpointer, name="build")
