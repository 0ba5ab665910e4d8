"""The worker graph, which takes a group of questions of a client's build one step."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import get_runtime

from caredio_graph.build.graph import here
from caredio_graph.build.handover import Delivery, Order, Outcome, Surveyor
from caredio_graph.judges.assessor import Assessor
from caredio_graph.models.prompts import Prompt
from caredio_graph.optimize.graph import group_optimizer
from caredio_graph.optimize.method import OwnParts
from caredio_graph.optimize.writer import Writer
from caredio_graph.records import BudgetError, CaredioError, InputError, ModelError, Usage
from caredio_graph.runtime import ChatModel, Graph, Resources, Run, Update, node
from caredio_graph.serving.limits import Limits
from caredio_graph.settings import Context


def _problem(error: CaredioError) -> Outcome:
    if isinstance(error, BudgetError):
        return Outcome(problem=f"One step met the server's own cap. {error}", kind="BudgetError")
    return Outcome(problem=str(error), kind="ModelError" if isinstance(error, ModelError) else "InputError")


def create_worker(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    writer: Writer | None = None,
    assessor: Assessor | None = None,
    limits: Limits | None = None,
    **settings: Any,
) -> Graph:
    """Serves `caredio build --server`, under the name `worker`. It keeps to the limits, and stores nothing.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources, ceilings = Resources(model, embeddings, judge, prompts, settings), limits or Limits.read()
    own = OwnParts(writer, assessor)
    optimizer, surveyor = group_optimizer(resources, own), Surveyor(resources, prompts or {}, own)
    loop = here(optimizer)

    async def admit(order: Order, run: Run) -> None:
        ceilings.check(order.assignment or order.setup, get_runtime().context, request=False)
        if order.assignment and order.assignment.job.save:
            raise InputError("A worker stores nothing and reads no reviews: its client does.")
        if differences := (await surveyor.setup(run)).differences(order.setup):
            raise InputError(
                f"The client and the server must agree, and differ in: {'; '.join(differences)}."
            )
        await resources.connect()

    async def work(order: Order, run: Run) -> Update:
        """Check the order against the limits and this worker's setup, and take its step."""
        try:
            await admit(order, run)
            result = order.assignment and await loop(order.assignment)
        except CaredioError as error:
            return {"outcome": _problem(error)}
        return {"outcome": Outcome(result=result), "usage": result.usage if result else Usage()}

    graph = StateGraph(Delivery, Context, input_schema=Order, output_schema=Delivery)
    graph.add_node("work", node(work, resources, first=True, subgraph=optimizer), input_schema=Order)
    graph.add_edge(START, "work")
    graph.add_edge("work", END)
    return graph.compile(name="worker")
