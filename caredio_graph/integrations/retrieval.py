"""A retriever and an example selector over the store."""

from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.example_selectors import BaseExampleSelector
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, Field, PrivateAttr

from caredio_graph.integrations.guidance import EXEMPLARS_SHOWN, MAX_EXEMPLARS
from caredio_graph.integrations.store import CultureStore
from caredio_graph.models.tasks import run_sync
from caredio_graph.records import InputError


class CultureRetriever(BaseRetriever):
    """One culture's relevant exemplars or evidence, best first.

    A call may give its own `culture` and `k`. Other keywords are fields of `Settings`.
    """

    model_config = ConfigDict(extra="allow")

    culture: str | None = None
    k: int = Field(4, ge=1, le=MAX_EXEMPLARS)
    kind: Literal["exemplars", "evidence"] = "exemplars"
    _store: CultureStore = PrivateAttr()

    def model_post_init(self, _: Any) -> None:
        self._store = CultureStore(**(self.model_extra or {}))

    def _get_relevant_documents(self, query: str, *, run_manager: Any = None, **own: Any) -> list[Document]:
        return run_sync(self._aget_relevant_documents(query, **own))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any = None, culture: str | None = None, k: int | None = None
    ) -> list[Document]:
        if not (culture := culture or self.culture):
            raise InputError("The retriever needs a culture: give it one, or call invoke(query, culture=…).")
        return [
            Document(record.text, id=record.id, metadata={**record.model_dump(), "relevance": relevance})
            for record, relevance in await self._store.asearch(culture, query, k or self.k, kind=self.kind)
        ]


class CultureExampleSelector(BaseExampleSelector):
    """Relevant exemplars as `{"question", "answer"}` examples, for a few-shot prompt.

    A `culture` among the prompt's variables outranks the one given here, and with neither there are no
    examples. They are matched to the variable `input_key`, or else to all the others.
    """

    def __init__(
        self,
        culture: str | None = None,
        *,
        k: int = EXEMPLARS_SHOWN,
        input_key: str | None = None,
        embeddings: str | Embeddings | None = None,
        **settings: Any,
    ) -> None:
        self._culture, self._k, self._input_key = culture, k, input_key
        self._store = CultureStore(embeddings, **settings)

    def select_examples(self, input_variables: Mapping[str, Any]) -> list[dict[str, Any]]:
        return run_sync(self.aselect_examples(input_variables))

    async def aselect_examples(self, input_variables: Mapping[str, Any]) -> list[dict[str, Any]]:
        if not (culture := input_variables.get("culture") or self._culture):
            return []
        keys = [self._input_key] if self._input_key else sorted(set(input_variables) - {"culture"})
        found = await self._store.asearch(culture, " ".join(str(input_variables[k]) for k in keys), self._k)
        return [record.model_dump(include={"question", "answer"}) for record, _ in found]

    def add_example(self, example: Mapping[str, Any]) -> None:
        run_sync(self.aadd_example(example))

    async def aadd_example(self, example: Mapping[str, Any]) -> None:
        """Store a question and answer that a person wrote."""
        await self._store.aadd([example], example.get("culture") or self._culture)
