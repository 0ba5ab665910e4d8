"""One run's view of the resources, and the adapter that turns an async function into a node."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.channels import EphemeralValue
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite
from pydantic import BaseModel

from caredio_graph.cultures import is_written_in
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import off_the_loop, run_sync
from caredio_graph.records import Usage
from caredio_graph.runtime.resources import Resources
from caredio_graph.settings import Settings

T = TypeVar("T")
Update = dict[str, Any]
Graph = CompiledStateGraph[Any, Any, Any, Any]

# An input lasts for one step, so that a second run on a thread inherits nothing from the first.
Input = Annotated[T, EphemeralValue]


def _add(total: Usage | dict[str, int], more: Usage | dict[str, int]) -> Usage:
    return Usage.model_validate(total) + Usage.model_validate(more)


Tally = Annotated[Usage, _add]


@dataclass(frozen=True)
class Run:
    """One run's view: the resources, and the settings with the caller's choices."""

    resources: Resources
    settings: Settings

    def report(self, stage: str, done: int, total: int) -> None:
        """Send progress to the graph's custom stream."""
        get_runtime().stream_writer({"stage": stage, "done": done, "total": total})

    def counter(self, stage: str, total: int) -> Callable[..., None]:
        """Start a stage, and return the function to call as an item, or that many, is done."""
        done = 0

        def tick(items: int = 1) -> None:
            nonlocal done
            done += items
            self.report(stage, min(done, total), total)

        self.report(stage, 0, total)
        return tick


in_language = off_the_loop(is_written_in, 2_048)


class _Step(RunnableLambda[Any, T]):
    """An async function under `invoke` and `ainvoke` alike. The graph traces it, so it adds no span."""

    def __init__(
        self,
        shown: Callable[..., Any],
        call: Callable[[Any], Coroutine[Any, Any, T]],
        subgraph: Graph | None = None,
    ) -> None:
        super().__init__(shown)  # for its name, and the type of state that it reads
        self._call, self._subgraph = call, subgraph

    @property
    def deps(self) -> list[Runnable[Any, Any]]:
        return [self._subgraph] if self._subgraph else []

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> T:
        return run_sync(self._call(input))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> T:
        return await self._call(input)


def router(choose: Callable[[Any], str]) -> Runnable[Any, str]:
    """A choice of edge that needs no thread."""

    async def call(state: BaseModel) -> str:
        return choose(state)

    return _Step(choose, call)


def node(
    work: Callable[[Any, Run], Awaitable[Update]],
    resources: Resources,
    *,
    first: bool = False,
    subgraph: Graph | None = None,
) -> Runnable[Any, Update]:
    """A node that adds its calls to the state's usage."""

    async def call(state: BaseModel) -> Update:
        with metered(resources.settings, getattr(state, "usage", Usage())) as usage:
            update = await work(state, Run(resources, resources.settings.under(get_runtime().context)))
        usage += update.get("usage", Usage())
        return {**update, "usage": Overwrite(usage) if first else usage}

    return _Step(work, call, subgraph)
