"""The store together with the embedding model: what is saved, what is relevant, what was reviewed."""

import asyncio
import re
import threading
import time
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from caredio_graph.cultures import Culture, mask_names
from caredio_graph.models.embedder import Embedder
from caredio_graph.models.journal import Journal
from caredio_graph.records import MAX_QUESTION_CHARS, Evidence, InputError, Sample, by_either_id
from caredio_graph.scoring.objective import Vectors
from caredio_graph.settings import Settings
from caredio_graph.store import Collection, Snapshot, Store

T = TypeVar("T", Sample, Evidence)

EVIDENCE_SHOWN = 3
# Two questions score higher than a question and a pair.
_STRICTER = 0.1
# A question scores low against the note that answers it. A reader can pass over a stray note, so a search
# allows for that; the loop writes from what it finds, so it does not.
_FOR_NOTES = 0.22
# Evidence this much less relevant than the best answers some other question, and misleads a small model.
_BEHIND_THE_BEST = 0.15
_MASK = re.compile(r" ?(?:\b(?:in|from|of|to) )?(?:the )?\[\w+\](?:'s)?")
_SAME_VECTOR = 0.98
# Embedding models differ in how alike they find unrelated texts: from about 0.1 to 0.8.
_UNRELATED = (
    "What do you cook when guests come?",
    "How do I tell my manager that I disagree?",
    "Which sport do children play after school?",
    "Who looks after parents in old age?",
    "Is it rude to talk on a train?",
    "What is worn at a funeral?",
)


async def _nameless(culture: Culture, texts: Sequence[str]) -> list[str]:
    """Two texts that both name the country look alike, whatever they are about."""
    return await asyncio.to_thread(
        lambda: [_MASK.sub("", mask_names(t, [culture])).strip() or t for t in texts]
    )


class Library:
    def __init__(self, store: Store, embedder: Embedder, journal: Journal, settings: Settings) -> None:
        self.store = store
        self._embedder = embedder
        self._journal = journal
        self._settings = settings
        self._snapshots: dict[tuple[str, str, str], tuple[float, Snapshot]] = {}
        self._loading = threading.Lock()
        self._checked: set[tuple[str, str]] = set()
        self._floor: float | None = None

    async def open(self, culture: Culture) -> float:
        """Start a run: check the store and read it afresh. Returns the moment of its evidence, or 0."""
        await self.check_all(culture)
        now = time.time()
        await self.exemplars(culture, now)
        evidence = await self._snapshot(self.store.evidence, culture, now)
        return await self._journal.first_seen(evidence.records, evidence.stored_at) if evidence else 0

    async def check_all(self, culture: Culture) -> None:
        for collection in self.store.collections.values():
            await self._check(collection, culture)

    async def _check(self, collection: Collection[Any], culture: Culture) -> bool:
        """Whether anything is stored. One name can stand for two models, at two endpoints or of two sizes."""
        if not (first := await asyncio.to_thread(collection.first, culture)):
            return False
        [now], stored = await self._embedder.embed([first[0]]), first[1]
        if now.shape != stored.shape or now @ stored < _SAME_VECTOR:
            raise InputError(
                f"{self._embedder.name} no longer gives the vectors that the {collection.kind} of "
                f"{culture.name} were stored with. Use the earlier model and address, or run "
                "`caredio store reembed`."
            )
        self._checked.add((collection.kind, culture.key))
        return True

    async def exemplars(self, culture: Culture, as_of: float) -> Snapshot:
        return await self._snapshot(self.store.exemplars, culture, as_of)

    async def _snapshot(self, collection: Collection[Any], culture: Culture, as_of: float) -> Snapshot:
        key = (collection.kind, culture.key, culture.language)

        def stale() -> bool:
            return key not in self._snapshots or self._snapshots[key][0] < as_of

        def load() -> None:
            with self._loading:
                if stale():
                    records = collection is self.store.evidence
                    self._snapshots[key] = (
                        max(time.time(), as_of),
                        collection.snapshot(culture, records=records),
                    )

        if stale():
            await asyncio.to_thread(load)
        return self._snapshots[key][1].at(as_of)

    async def _relevant(self, found: Sequence[tuple[T, float]], leniency: float = 0) -> list[tuple[T, float]]:
        """From cosine similarities to relevance, which is 0 for unrelated texts whatever the model."""
        if self._floor is None:
            vectors = await self._embedder.embed(_UNRELATED)
            self._floor = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
        scaled = [(record, (cosine - self._floor) / max(1 - self._floor, 1e-6)) for record, cosine in found]

        def bar(record: T) -> float:
            if isinstance(record, Sample):
                return self._settings.min_relevance
            own = self._settings.min_relevance + (_STRICTER if record.question else -leniency)
            return max(own, scaled[0][1] - _BEHIND_THE_BEST)

        return [(record, relevance) for record, relevance in scaled if relevance >= bar(record)]

    async def evidence_for(self, culture: Culture, as_of: float, text: str) -> list[Evidence]:
        """What bears on a text, among the evidence of one moment. The search is exact, so it repeats."""
        if not as_of or not (evidence := await self._snapshot(self.store.evidence, culture, as_of)):
            return []
        cosines = evidence.vectors @ (await self._embedder.embed(await _nameless(culture, [text])))[0]
        best = np.argsort(-cosines, kind="stable")[:EVIDENCE_SHOWN]
        found = [(Evidence.model_validate_json(evidence.records[row]), float(cosines[row])) for row in best]
        return [record for record, _ in await self._relevant(found)]

    async def holds(self, collection: Collection[Any], culture: Culture) -> bool:
        """Whether anything is stored. Once something has been found, this costs nothing."""
        return (collection.kind, culture.key) in self._checked or await self._check(collection, culture)

    async def vector_of(self, culture: Culture, query: str) -> Vectors:
        """For `search`. An app's users' words stay out of the journal."""
        texts = await _nameless(culture, [query[-MAX_QUESTION_CHARS:]])
        vector: Vectors = (await self._embedder.embed(texts, keep=False))[0]
        return vector

    async def search(
        self, collection: Collection[T], culture: Culture, vector: Vectors, count: int
    ) -> list[tuple[T, float]]:
        """The relevant records as they stand now, best first, each with its relevance."""
        if count < 1 or not await self.holds(collection, culture):
            return []
        return await self._relevant(
            await asyncio.to_thread(collection.search, culture, vector, count), _FOR_NOTES
        )

    async def add(
        self, collection: Collection[T], culture: Culture, records: Sequence[T], ids: Sequence[str] = ()
    ) -> int:
        texts = [record.embedded for record in records]
        if collection is self.store.evidence:
            texts = await _nameless(culture, texts)
        vectors = await self._embedder.embed(texts)
        return await asyncio.to_thread(collection.add, culture, records, texts, vectors, ids)

    async def save(self, culture: Culture, samples: Sequence[Sample]) -> int:
        """Store samples as exemplars, as their reviewers left them, and count those that are new."""
        kept = await self.reviewed(culture, samples)
        return await self.add(self.store.exemplars, culture, [sample for sample in kept if sample])

    async def reviews(self, culture: Culture) -> list[Sample]:
        return await asyncio.to_thread(self.store.reviews.records, culture)

    async def reviewed(self, culture: Culture, samples: Sequence[Sample]) -> list[Sample | None]:
        """Each sample as its reviewer left it: None if it, its claim or a near copy was rejected."""
        reviews = await self.reviews(culture)
        by_id = by_either_id(reviews)
        latest = [by_id.get(sample.id, sample) for sample in samples]
        if not (latest and (rejected := [r for r in reviews if r.rejected])):
            return list(latest)
        vectors = await self._embedder.embed([sample.embedded for sample in (*rejected, *latest)])
        nearest = (vectors[len(rejected) :] @ vectors[: len(rejected)].T).max(axis=1)
        reworded = nearest >= self._settings.duplicate_similarity
        refused = {claim.text for sample in rejected for claim in sample.claims}
        reworded |= [any(claim.text in refused for claim in sample.claims) for sample in latest]
        return [
            None if sample.rejected or (near and sample.model and not sample.review) else sample
            for sample, near in zip(latest, reworded, strict=True)
        ]
