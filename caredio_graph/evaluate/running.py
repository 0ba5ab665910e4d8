"""What the graphs of this package share."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel

from caredio_graph.evaluate.results import Answer, Evaluation, save_evaluation
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Graph, Resources, Run, Update, node
from caredio_graph.settings import Context


def one_step(
    work: Callable[[Any, Run], Awaitable[Update]],
    resources: Resources,
    request: type[BaseModel],
    output: type[BaseModel],
) -> Graph:
    """A graph of one node. The journal resumes it, so there is no state to keep between steps."""
    graph = StateGraph(output, Context, input_schema=request, output_schema=output)
    graph.add_node(work.__name__, node(work, resources, first=True), input_schema=request)
    graph.add_edge(START, work.__name__)
    graph.add_edge(work.__name__, END)
    return graph.compile(name=work.__name__)


async def connect(models: Sequence[Gateway]) -> None:
    """Fail now if one cannot be used. Unlike `Resources.connect`, this leaves the embedding model alone."""
    for model in models:
        await model.account.check()
    await gather(model.connect() for model in models)


async def delivered(run: Run, evaluation: Evaluation, answers: Mapping[str, Sequence[Answer]]) -> Update:
    every = [answer for given in answers.values() for answer in given]
    file = await asyncio.to_thread(save_evaluation, run.resources.workspace, evaluation, every)
    return {"evaluation": evaluation, "answers": every, "file": file}
