"""What a graph's factory binds: the settings, the models and the storage."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel

from caredio_graph.cultures import Culture, resolve_contrasts, resolve_culture
from caredio_graph.files import read_profiles
from caredio_graph.knowledge.library import Library
from caredio_graph.models.embedder import Embedder
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.journal import Journal
from caredio_graph.models.limiter import Limiter
from caredio_graph.models.prompts import Prompt, check_replacements
from caredio_graph.models.providers import name_of, settings_for
from caredio_graph.models.tasks import Once, gather, off_the_loop
from caredio_graph.records import digest
from caredio_graph.settings import Settings
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

ChatModel = str | BaseChatModel

# Raised when a release changes what a build delivers, so that it replaces no dataset of an earlier one.
_EDITION = 4

PROBE = "A check that the embedding model answers."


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
