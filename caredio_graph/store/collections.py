"""One Chroma collection for each culture and kind. Every method blocks."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.records import Evidence, InputError, Sample
from caredio_graph.scoring.objective import Vectors
from caredio_graph.store.chroma import Chroma
from caredio_graph.store.snapshot import Snapshot
from caredio_graph.workspace import Workspace

T = TypeVar("T", Sample, Evidence)

_PAGE = 2_000
# Names a collection that is being filled with new vectors.
_NEXT = "next-"


class Holding(NamedTuple):
    """What one collection holds."""

    kind: str
    key: str
    size: int
    embeddings: str


def _find(client: Any, name: str) -> Any:
    from chromadb.errors import NotFoundError

    try:
        return client.get_collection(name, embedding_function=None)
    except NotFoundError:
        return None


def _existing(client: Any, name: str) -> Any:
    """A re-embedding may have been killed between dropping the old collection and renaming the new."""
    return _find(client, name) or _find(client, _NEXT + name)


def _create(client: Any, name: str, embeddings: str) -> Any:
    return client.get_or_create_collection(
        name,
        embedding_function=None,
        configuration={"hnsw": {"space": "cosine"}},
        metadata={"embeddings": embeddings},
    )


def _pages(collection: Any, include: list[str], ids: Sequence[str] | None = None) -> Iterator[Any]:
    """By id, since Chroma reads past every row before an offset."""
    if collection is not None:
        ids = collection.get(include=[])["ids"] if ids is None else list(dict.fromkeys(ids))
        for start in range(0, len(ids), _PAGE):
            yield collection.get(ids[start : start + _PAGE], include=include)


class Collection(Generic[T]):
    """One kind of record, for any culture."""

    def __init__(self, chroma: Chroma, embeddings: str, kind: str, record: type[T]) -> None:
        self.kind = kind
        self._chroma = chroma
        self._embeddings = embeddings
        self._record: type[T] = record
        self._field = record.__name__.lower()

    def records(self, culture: Culture, ids: Sequence[str] | None = None) -> list[T]:
        """All of a culture's, or those of these ids that exist."""
        with self._open(culture, vectors=False) as collection:
            return [
                self._parse(m) for page in _pages(collection, ["metadatas"], ids) for m in page["metadatas"]
            ]

    def first(self, culture: Culture) -> tuple[str, Vectors] | None:
        """One text with its vector, by which to check the embedding model."""
        with self._open(culture) as collection:
            page = collection and collection.get(limit=1, include=["documents", "embeddings"])
        return (page["documents"][0], page["embeddings"][0]) if page and page["ids"] else None

    def search(self, culture: Culture, vector: Vectors, count: int) -> list[tuple[T, float]]:
        """The nearest records in any language, each with its cosine similarity."""
        with self._open(culture) as collection:
            if collection is None:
                return []
            found = collection.query([vector], n_results=count, include=["metadatas", "distances"])
        return [
            (self._parse(m), 1 - d) for m, d in zip(found["metadatas"][0], found["distances"][0], strict=True)
        ]

    def snapshot(self, culture: Culture, *, records: bool = False) -> Snapshot:
        """Of the samples in the culture's language, or of all the evidence."""
        with self._open(culture) as collection:
            rows = sorted(
                (m["stored_at"], id_, m[self._field] if records else "", np.asarray(vector, np.float32))
                for page in _pages(collection, ["metadatas", "embeddings"])
                for id_, m, vector in zip(page["ids"], page["metadatas"], page["embeddings"], strict=True)
                if m["language"] in ("", culture.language)
            )
        stored_at, ids, found, vectors = map(list, zip(*rows, strict=True)) if rows else ([], [], [], [])
        return Snapshot({id_: row for row, id_ in enumerate(ids)}, found, stored_at, np.array(vectors))

    def add(
        self,
        culture: Culture,
        records: Sequence[T],
        texts: Sequence[str],
        vectors: Vectors,
        ids: Sequence[str] = (),
    ) -> int:
        """Store records with the texts that were embedded, and count those that are new.

        Their own ids serve unless others are given. One that is there is replaced, and keeps its time.
        """
        rows = list({id_: row for row, id_ in enumerate(ids or [record.id for record in records])}.items())
        if not rows:
            return 0
        new = 0
        with self._open(culture, write=True, create=True) as collection:
            for start in range(0, len(rows), _PAGE):
                page = dict(rows[start : start + _PAGE])
                known = set(collection.get(list(page), include=[])["ids"])
                new += len(page) - len(known)
                collection.upsert(
                    ids=list(page),
                    embeddings=vectors[list(page.values())],
                    documents=[texts[row] for row in page.values()],
                    metadatas=[
                        {
                            "language": getattr(records[row], "language", ""),
                            self._field: records[row].model_dump_json(),
                            **({} if id_ in known else {"stored_at": time.time()}),
                        }
                        for id_, row in page.items()
                    ],
                )
        return new

    def delete(self, culture: Culture, ids: Sequence[str]) -> None:
        if ids:
            with self._open(culture, write=True, vectors=False) as collection:
                for page in _pages(collection, [], ids):
                    if page["ids"]:
                        collection.delete(page["ids"])

    def _parse(self, metadata: dict[str, Any]) -> T:
        return self._record.model_validate_json(metadata[self._field])

    @contextmanager
    def _open(
        self, culture: Culture, *, write: bool = False, create: bool = False, vectors: bool = True
    ) -> Iterator[Any]:
        """The collection, or None if there is none."""
        name = f"{self.kind}-{culture.key}"
        with self._chroma.client(write=write) as client:
            collection = _existing(client, name)
            if (
                collection
                and vectors
                and (made_with := collection.metadata["embeddings"]) != self._embeddings
            ):
                if collection.count():
                    raise InputError(
                        f"The {self.kind} of {culture.name} were embedded with {made_with}, not "
                        f"{self._embeddings}. Use --embeddings {made_with}, or run `caredio store reembed`."
                    )
                if create:
                    client.delete_collection(collection.name)
                collection = None
            yield collection or (_create(client, name, self._embeddings) if create else None)


class Store:
    """Chroma, in the workspace or on a server."""

    def __init__(self, workspace: Workspace, url: str | None, embeddings: str) -> None:
        self._chroma = Chroma(workspace, url)
        self._embeddings = embeddings
        self.exemplars = Collection(self._chroma, embeddings, "exemplars", Sample)
        self.evidence = Collection(self._chroma, embeddings, "evidence", Evidence)
        self.reviews = Collection(self._chroma, embeddings, "reviews", Sample)
        """Each reviewed sample as its reviewer left it, under the id that it was built with."""
        kinds: list[Collection[Any]] = [self.exemplars, self.evidence, self.reviews]
        self.collections = {each.kind: each for each in kinds}

    def holdings(self) -> list[Holding]:
        with self._chroma.client() as client:
            names = {collection.name.removeprefix(_NEXT) for collection in client.list_collections()}
            return [
                Holding(kind, key, collection.count(), collection.metadata["embeddings"])
                for kind, _, key in sorted(name.partition("-") for name in names)
                if kind in self.collections and (collection := _existing(client, f"{kind}-{key}")).count()
            ]

    def all_reviews(self) -> dict[str, list[Sample]]:
        """By culture's key, so that no profile need be at hand. It creates no store where there is none."""
        holdings = self.holdings() if self._chroma.exists() else []
        keys = [holding.key for holding in holdings if holding.kind == self.reviews.kind]
        return {key: self.reviews.records(Culture(key=key, name=key, people=key)) for key in keys}

    def reembed(self, holding: Holding, embed: Callable[[list[str]], Vectors]) -> None:
        """Fill a new collection and then swap it in, so that a kill at any moment loses nothing.

        The embedding is done outside the lock, and again for whatever was stored meanwhile.
        """
        name = f"{holding.kind}-{holding.key}"
        vectors: dict[str, Vectors] = {}
        while True:
            with self._chroma.client(write=True) as client:
                pages = list(_pages(_existing(client, name), ["documents", "metadatas"]))
                if not (
                    missing := list({t for page in pages for t in page["documents"] if t not in vectors})
                ):
                    return self._swap(client, name, pages, vectors)
            for start in range(0, len(missing), _PAGE):
                texts = missing[start : start + _PAGE]
                vectors.update(zip(texts, embed(texts), strict=True))

    def _swap(self, client: Any, name: str, pages: list[Any], vectors: dict[str, Vectors]) -> None:
        if (old := _existing(client, name)).name != name:
            old.modify(name=name)
        elif _find(client, _NEXT + name):
            client.delete_collection(_NEXT + name)
        new = _create(client, _NEXT + name, self._embeddings)
        for page in pages:
            new.add(
                page["ids"], [vectors[t] for t in page["documents"]], page["metadatas"], page["documents"]
            )
        client.delete_collection(name)
        new.modify(name=name)
