"""One Chroma collection of exemplars for each culture."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.records import InputError, Sample
from caredio_graph.scoring.objective import Vectors
from caredio_graph.workspace import Workspace

_PAGE = 2_000


@dataclass(frozen=True)
class Exemplars:
    """The vectors of a culture's exemplars at one moment."""

    rows: dict[str, int]
    vectors: Vectors
    first_text: str
    """The text of the first row, by which to check the embedding model."""

    def nearest(self, vector: Vectors, without: str = "") -> float:
        """The highest cosine similarity to an exemplar, apart from the one with this id; at least 0."""
        if not self.rows:
            return 0.0
        similarities = self.vectors @ vector
        if without in self.rows:
            similarities[self.rows[without]] = 0
        return max(float(similarities.max()), 0.0)


class Store:
    """Blocking access to Chroma, in the workspace or on a server."""

    def __init__(self, workspace: Workspace, url: str | None, embeddings: str) -> None:
        self._workspace = workspace
        self._url = url
        self._embeddings = embeddings
        self._lock = threading.Lock()

    def exemplars(self, culture: Culture, as_of: float) -> Exemplars:
        """Those in the culture's language that were stored by a given time."""
        ids: list[str] = []
        vectors: list[Any] = []
        where = {"$and": [{"language": culture.language}, {"stored_at": {"$lte": as_of}}]}
        with self._collection(culture) as collection:
            while (page := collection.get(where=where, include=["embeddings"], limit=_PAGE, offset=len(ids)))[
                "ids"
            ]:
                ids += page["ids"]
                vectors += list(page["embeddings"])
            first = collection.get(ids[:1])["documents"][0] if ids else ""
        return Exemplars(
            {id_: row for row, id_ in enumerate(ids)}, np.array(vectors, dtype=np.float32), first
        )

    def add(self, culture: Culture, samples: Sequence[Sample], vectors: Vectors) -> None:
        """Store samples as exemplars. Chroma leaves an id that it already holds as it is."""
        with self._collection(culture) as collection:
            for start in range(0, len(samples), _PAGE):
                page = samples[start : start + _PAGE]
                collection.add(
                    ids=[sample.id for sample in page],
                    embeddings=vectors[start : start + _PAGE],
                    documents=[f"{sample.question}\n{sample.answer}" for sample in page],
                    metadatas=[
                        {"language": s.language, "stored_at": time.time(), "sample": s.model_dump_json()}
                        for s in page
                    ],
                )

    @contextmanager
    def _collection(self, culture: Culture) -> Iterator[Any]:
        # Chroma's folder is not safe for two processes, so it is open only while the lock is held.
        with self._lock, self._workspace.lock("chroma"), self._client() as client:
            collection = client.get_or_create_collection(
                f"exemplars-{culture.key}",
                embedding_function=None,
                configuration={"hnsw": {"space": "cosine"}},
                metadata={"embeddings": self._embeddings},
            )
            if (made_with := collection.metadata["embeddings"]) != self._embeddings:
                if collection.count():
                    raise InputError(
                        f"The exemplars of {culture.name} were embedded with {made_with}, not "
                        f"{self._embeddings}. Use --embeddings {made_with}, or another --workspace."
                    )
                collection.modify(metadata={"embeddings": self._embeddings})
            yield collection

    def _client(self) -> Any:
        import chromadb.config

        options = chromadb.config.Settings(anonymized_telemetry=False)
        if self._url is None:
            return chromadb.PersistentClient(self._workspace.root / "chroma", settings=options)
        url = urlsplit(self._url)
        secure = url.scheme == "https"
        try:
            return chromadb.HttpClient(
                url.hostname or "", url.port or (443 if secure else 80), secure, settings=options
            )
        except ValueError as error:
            raise InputError(
                f"Cannot reach Chroma at {url.hostname}. Check --chroma-url. ({error})"
            ) from error
