"""What a graph's factory binds, and the adapter that turns an async function into a node."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.channels import EphemeralValue
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite
from pydantic import BaseModel

from caredio_graph.cultures import Culture, is_written_in, resolve_contrasts, resolve_culture
from caredio_graph.files import read_profiles
from caredio_graph.judges.library import Library
from caredio_graph.models.embedder import Embedder
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.journal import Journal
from caredio_graph.models.limiter import Limiter
from caredio_graph.models.prompts import Prompt, check_replacements
from caredio_graph.models.providers import name_of, settings_for
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import Once, gather, off_the_loop, run_sync
from caredio_graph.records import Usage, digest
from caredio_graph.settings import Settings
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

T = TypeVar("T")
ChatModel = str | BaseChatModel
Update = dict[str, Any]
Graph = CompiledStateGraph[Any, Any, Any, Any]

# Raised when a release changes what a build delivers, so that it replaces no dataset of an earlier one.
_EDITION = 3

PROBE = "A check that the embedding model answers."

# An input lasts for one step, so that a second run on a thread inherits nothing from the first.
Input = Annotated[T, EphemeralValue]


def _add(total: Usage | dict[str, int], more: Usage | dict[str, int]) -> Usage:
    return Usage.model_validate(total) + Usage.model_validate(more)


Tally = Annotated[Usage, _add]


class Resources:
    """The operator's settings, models and storage. Nothing is opened until a run needs it."""

    def __init__(
        self,
        model: ChatModel | None,
        embeddings: str | Embeddings | None,
        judge: ChatModel | Sequence[ChatModel] | None,
        prompts: Mapping[str, Prompt] | None,
        settings: Mapping[str, Any],
    ) -> None:
        judges = [judge] if isinstance(judge, str | BaseChatModel) else list(judge or ())
        named = {
            "model": model and name_of(model),
            "embeddings": embeddings and name_of(embeddings),
            "judge": [name_of(each) for each in judges] or None,
        }
        # What calls no model still takes the keywords that a builder does.
        self.settings = Settings.read(
            **{name: value for name, value in settings.items() if name not in named}, **named
        )
        check_replacements(prompts or {})
        self._prompts = {name: [prompt.system, prompt.user] for name, prompt in (prompts or {}).items()}
        self.workspace = Workspace(self.settings.workspace)
        self.journal = Journal(self.workspace)
        limiter = Limiter(self.settings.concurrency, self.settings.retries)

        writer, embeddings = model or self.settings.model, embeddings or self.settings.embeddings
        judges = judges or [*self.settings.judge] or [writer]
        everyone = [writer, *judges, embeddings]

        def gateway(chat: ChatModel) -> Gateway:
            own = settings_for(chat, everyone, self.settings)
            return Gateway(chat, own, self.journal, limiter, prompts or {})

        self.writer = gateway(writer)
        self.judges = [self.writer if each == writer else gateway(each) for each in judges]
        self.embedder = Embedder(
            embeddings, settings_for(embeddings, everyone, self.settings), self.journal, limiter
        )
        store = Store(self.workspace, self.settings.chroma_url, self.embedder.name)
        self.library = Library(store, self.embedder, self.journal, self.settings)
        self._profiles = Once(lambda: read_profiles(self.settings.profiles))
        self._culture = off_the_loop(lambda name: resolve_culture(name, self._profiles()), 256)

    async def resolve(self, culture: str, contrasts: Sequence[str] = ()) -> list[Culture]:
        """The culture, and then its contrasts."""

        def look_up() -> list[Culture]:
            target = resolve_culture(culture, self._profiles())
            return [target, *resolve_contrasts(target, contrasts, self._profiles())]

        return await asyncio.to_thread(look_up)

    async def culture(self, name: str) -> Culture:
        """One culture, which need have no contrasts."""
        return await self._culture(name)

    async def connect(self, *, writer: bool = True) -> None:
        """Fail now, with one message, if a model cannot be used."""
        gateways = {*self.judges, *[self.writer] * writer}
        for account in (*(gateway.account for gateway in gateways), self.embedder.account):
            await account.check()
        await gather(gateway.connect() for gateway in gateways)
        await self.embedder.embed([PROBE])

    async def identity(self) -> str:
        """A hash of the models and prompts in use."""
        return digest(
            [await gateway.identity.get() for gateway in (self.writer, *self.judges)], self._prompts, _EDITION
        )


@dataclass(frozen=True)
class Run:
    """One run's view: the resources, and the settings with the caller's choices."""

    resources: Resources
    settings: Settings

    def report(self, stage: str, done: int, total: int) -> None:
        """Send progress to the graph's custom stream."""
        get_runtime().stream_writer({"stage": stage, "done": done, "total": total})

    def counter(self, stage: str, total: int) -> Callable[[], None]:
        """Start a stage, and return the function to call as each of its items is done."""
        done = itertools.count(1)
        self.report(stage, 0, total)
        return lambda: self.report(stage, min(next(done), total), total)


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
