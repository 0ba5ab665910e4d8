"""The store, for people: add, list, search, prune and re-embed."""

import asyncio
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from langchain_core.embeddings import Embeddings

from caredio_graph.cultures import Culture
from caredio_graph.files import culture_check
from caredio_graph.files.material import Entry, entries_of, read_material
from caredio_graph.knowledge.importing import as_evidence, records_of
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import run_sync
from caredio_graph.records import Evidence, InputError, Sample, Usage
from caredio_graph.runtime import Resources
from caredio_graph.store import Collection, Holding

Kind = Literal["exemplars", "evidence", "reviews"]
Rows = str | os.PathLike[str] | Iterable[str | Mapping[str, Any] | Sample]


class CultureStore:
    """Each culture's exemplars, evidence and reviews. Keywords are fields of `Settings`."""

    def __init__(self, embeddings: str | Embeddings | None = None, **settings: Any) -> None:
        self._resources = Resources(None, embeddings, None, None, settings)
        self._library = self._resources.library

    def add(self, rows: Rows, culture: str | None = None) -> dict[str, int]:
        """Import a file, or rows like a file's, and count the exemplars and evidence that are new."""
        return run_sync(self.aadd(rows, culture))

    async def aadd(self, rows: Rows, culture: str | None = None) -> dict[str, int]:
        if isinstance(rows, str | os.PathLike):
            profiles = self._resources.settings.profiles
            check = await asyncio.to_thread(culture_check, profiles, required=not culture)
            entries = await asyncio.to_thread(read_material, Path(rows), check)
        else:
            entries = entries_of(row.model_dump() if isinstance(row, Sample) else row for row in rows)
        groups = {own: records_of(own, each) for own, each in (await self._grouped(entries, culture)).items()}
        added = Counter(exemplars=0, evidence=0)
        with metered(self._resources.settings, Usage()):
            for own in groups:
                await self._library.check_all(own)
            for own, (exemplars, evidence) in groups.items():
                added["exemplars"] += await self._library.save(own, exemplars)
                added["evidence"] += await self._library.add(self._library.store.evidence, own, evidence)
        return dict(added)

    async def _grouped(self, entries: Sequence[Entry], name: str | None) -> dict[Culture, list[Entry]]:
        wanted, groups = name and await self._resources.culture(name), defaultdict(list)
        for entry in entries:
            own = await self._resources.culture(entry.culture) if entry.culture else wanted
            shown = f"{entry.place}:"
            if not own:
                raise InputError(f"{shown} has no culture. Give one for all with --culture, or in each row.")
            if wanted and own.key != wanted.key:
                raise InputError(
                    f"{shown} is for {own.name}, not {wanted.name}. Leave out --culture to store each row "
                    "under its own."
                )
            own = wanted or own
            groups[await self._resources.culture(f"{own.name}:{entry.language or own.language}")].append(
                entry
            )
        return groups

    def holdings(self) -> list[Holding]:
        """The kind, culture key, size and embedding model of each collection."""
        return self._library.store.holdings()

    def records(self, culture: str, kind: Kind = "exemplars") -> list[Sample | Evidence]:
        return self._collection(kind).records(run_sync(self._resources.culture(culture)))

    def search(
        self, culture: str, query: str, k: int = 4, *, kind: Kind = "exemplars"
    ) -> list[tuple[Sample | Evidence, float]]:
        """Up to `k` relevant records, best first, each with its relevance."""
        return run_sync(self.asearch(culture, query, k, kind=kind))

    async def asearch(
        self, culture: str, query: str, k: int = 4, *, kind: Kind = "exemplars"
    ) -> list[tuple[Sample | Evidence, float]]:
        collection, own = self._collection(kind), await self._resources.culture(culture)
        if not (query.strip() and await self._library.holds(collection, own)):
            return []
        vector = await self._library.vector_of(own, query)
        return await self._library.search(collection, own, vector, k)

    def prune(
        self,
        culture: str,
        kind: Literal["exemplars", "evidence"] | None = "exemplars",
        *,
        ids: Sequence[str] = (),
        source: str | None = None,
        below: float | None = None,
        everything: bool = False,
        dry_run: bool = False,
    ) -> list[Sample | Evidence]:
        """Remove the records that meet every condition given, and return them.

        `below` is a total score. It spares what people wrote or reviewed. With `kind` None, both kinds go,
        and a person's answer takes its evidence with it.
        """
        if kind not in ("exemplars", "evidence", None):
            raise InputError(
                "Only exemplars and evidence can be pruned. To change a review, give a new verdict."
            )
        if not (ids or source or below is not None or everything):
            raise InputError("Say what to remove: --id, --source, --below or --all.")

        def weak(record: Sample | Evidence) -> bool:
            total = record.scores.total if isinstance(record, Sample) and not record.review else None
            return below is None or (total is not None and total < below)

        own = run_sync(self._resources.culture(culture))
        kinds: list[Kind] = [kind] if kind else ["exemplars", "evidence"]
        chosen = {
            collection: [
                r for r in collection.records(own, ids or None) if source in (None, r.source) and weak(r)
            ]
            for collection in map(self._collection, kinds)
        }
        if kind is None:
            store = self._library.store
            twins, taken = (
                set(map(as_evidence, chosen[store.exemplars])),
                {e.id for e in chosen[store.evidence]},
            )
            chosen[store.evidence] += [
                e for e in store.evidence.records(own) if e.text in twins and e.id not in taken
            ]
        for collection, records in () if dry_run else chosen.items():
            collection.delete(own, [record.id for record in records])
        return [record for records in chosen.values() for record in records]

    def reembed(self) -> list[Holding]:
        """Give everything that is stored new vectors from this store's embedding model."""
        with metered(self._resources.settings, Usage()):
            for holding in self.holdings():
                self._library.store.reembed(holding, self._embed)
        return self.holdings()

    def _embed(self, texts: list[str]) -> Any:
        return run_sync(self._resources.embedder.embed(texts))

    def _collection(self, kind: Kind) -> Collection[Any]:
        collections = self._library.store.collections
        if kind not in collections:
            raise InputError(f"There is no kind {kind!r}. There are: {', '.join(collections)}.")
        return collections[kind]
