"""From prompts to what `scoring.likeness` compares."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from caredio_graph.cultures.subjects import subjects_of
from caredio_graph.curate.state import GivenPrompt
from caredio_graph.models.embedder import Embedder
from caredio_graph.runtime import Run
from caredio_graph.scoring import likeness
from caredio_graph.scoring.fingerprints import normalised, simhashes
from caredio_graph.scoring.objective import Vectors

_EMBEDDED_AT_ONCE = 2_048


@dataclass(frozen=True)
class Compared:
    texts: likeness.Texts
    subjects: list[frozenset[str]]
    """The names that each of the texts' subject numbers stands for."""
    repeats: list[int]
    """For each prompt, the first with the same words and culture, case and punctuation aside."""


def compared(prompts: Sequence[GivenPrompt], vectors: Vectors, similarity: float, distance: int) -> Compared:
    plain = [normalised(prompt.question) for prompt in prompts]
    subjects = subjects_of([prompt.question for prompt in prompts], [prompt.culture for prompt in prompts])
    first: dict[tuple[str, str], int] = {}
    repeats = [first.setdefault((plain[row], p.culture.casefold()), row) for row, p in enumerate(prompts)]
    numbers: dict[frozenset[str], int] = {}
    numbered = np.array([numbers.setdefault(subjects[row], len(numbers)) for row in repeats], dtype=np.intp)
    return Compared(
        likeness.Texts(simhashes(plain), vectors, numbered, similarity, distance), [*numbers], repeats
    )


def duplicates(prompts: Compared) -> dict[int, tuple[int, str]]:
    """The rows to drop, each with an earlier row that it copies, and the reason."""
    found = enumerate(likeness.originals(prompts.texts).tolist())
    near = {row: (earlier, "near-duplicate") for row, earlier in found if earlier != row}
    return near | {row: (earlier, "repeat") for row, earlier in enumerate(prompts.repeats) if earlier != row}


async def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """A batch at a time, so that only the result is held whole."""
    vectors = np.empty((0, 0), np.float32)
    for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
        batch = await embedder.embed(texts[start : start + _EMBEDDED_AT_ONCE])
        if not start:
            vectors = np.empty((len(texts), batch.shape[1]), np.float32)
        vectors[start : start + len(batch)] = batch
    return vectors


async def compare(run: Run, prompts: Sequence[GivenPrompt], similarity: float, distance: int) -> Compared:
    vectors = await embed(run.resources.embedder, [prompt.question for prompt in prompts])
    return await asyncio.to_thread(compared, prompts, vectors, similarity, distance)
