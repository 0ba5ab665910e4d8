"""How long retrieval takes in a large store, the embedding model aside."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from langchain_core.embeddings import DeterministicFakeEmbedding

from caredio_graph import CultureRetriever, Sample
from caredio_graph.cultures import resolve_culture
from caredio_graph.scoring.objective import unit
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

_QUERIES = 200


def main(exemplars: int = 100_000, dimensions: int = 384) -> None:
    embeddings = DeterministicFakeEmbedding(size=dimensions)
    samples = [
        Sample(id=str(n), culture="Japan", question=f"Question {n}", answer="word " * 60, language="en")
        for n in range(exemplars)
    ]
    texts = [sample.question for sample in samples]
    with TemporaryDirectory() as folder:
        store = Store(Workspace(Path(folder)), None, type(embeddings).__name__)
        vectors = unit(np.array(embeddings.embed_documents(texts)))
        store.exemplars.add(resolve_culture("Japan"), samples, texts, vectors)
        retriever = CultureRetriever.model_validate(
            {"culture": "Japan", "embeddings": embeddings, "workspace": folder, "min_relevance": -1}
        )
        times = []
        for number in range(_QUERIES + 1):
            start = time.perf_counter()
            found = retriever.invoke(f"What do people in Japan do on day {number}?")
            times.append(1000 * (time.perf_counter() - start))
            assert len(found) == retriever.k
    median, p95 = np.percentile(times[1:], [50, 95])
    print(f"First query {times[0]:.0f} ms, then median {median:.1f} ms and 95th percentile {p95:.1f} ms.")


if __name__ == "__main__":
    typer.run(main)
