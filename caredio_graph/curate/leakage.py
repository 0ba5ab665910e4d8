"""Checking a dataset's questions against a benchmark's."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray
from pydantic import TypeAdapter

from caredio_graph.curate.comparing import Compared, compare
from caredio_graph.curate.state import Choices, GivenPrompt
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import run_sync
from caredio_graph.records import InputError, Record, Usage
from caredio_graph.runtime import Resources, Run
from caredio_graph.scoring.fingerprints import normalised
from caredio_graph.scoring.likeness import DISTANCE, LEAK_SIMILARITY, Rows, nearest_alike

Prompts = Sequence[str | Mapping[str, Any] | GivenPrompt]
_GIVEN = TypeAdapter(list[str | GivenPrompt])


class Match(Record):
    """A row of the dataset, and the benchmark's item that is most like it."""

    kind: Literal["repeat", "near-duplicate", "other culture"]
    """The last is no leak: each of the two is about a culture or name that the other is not."""
    row: int
    """From 1, as is `benchmark_row`."""
    id: str | int | None
    question: str
    benchmark_row: int
    benchmark_id: str | int | None
    benchmark_question: str
    similarity: float
    """The cosine of their embeddings."""
    distance: int
    """The bits in which their fingerprints differ."""

    @property
    def leaks(self) -> bool:
        return self.kind != "other culture"


def find_leakage(
    dataset: Prompts,
    benchmark: Prompts,
    embeddings: str | Embeddings | None = None,
    *,
    similarity: float = LEAK_SIMILARITY,
    distance: int = DISTANCE,
    **settings: Any,
) -> list[Match]:
    """Compare every question of one with every question of the other. Calls no chat model."""
    limits = Choices(similarity=similarity, distance=distance)
    if not (dataset and benchmark):
        raise InputError("The dataset and the benchmark must each hold a question.")
    if max(len(dataset), len(benchmark)) > MAX_PROMPTS:
        raise InputError(f"The limit is {MAX_PROMPTS:,} questions on each side. Check them in parts.")
    prompts = [GivenPrompt.of(given) for given in _GIVEN.validate_python([*dataset, *benchmark])]
    resources = Resources(None, embeddings, None, None, settings)

    async def find() -> list[Match]:
        with metered(resources.settings, Usage()):
            both = await compare(
                Run(resources, resources.settings), prompts, limits.similarity, limits.distance
            )
        return await asyncio.to_thread(_matches, prompts, both, len(dataset))

    return run_sync(find())


def _matches(prompts: Sequence[GivenPrompt], both: Compared, size: int) -> list[Match]:
    @lru_cache(maxsize=65_536)
    def agree(one: int, other: int) -> bool:
        """A benchmark's question that names no culture is asked of all."""
        return both.subjects[one] <= both.subjects[other] or both.subjects[one] >= both.subjects[other]

    def agreeing(ones: Rows, others: Rows) -> NDArray[np.bool_]:
        return np.fromiter(map(agree, ones.tolist(), others.tolist()), bool)

    texts, matches = both.texts, []
    nearest = nearest_alike(texts[:size], texts[size:], agreeing)
    # A copy in other capitals can embed far from its original.
    copies: dict[str, list[int]] = defaultdict(list)
    for row in range(size, len(prompts)):
        copies[normalised(prompts[row].question)].append(row)
    for row, prompt in enumerate(prompts[:size]):
        plain = normalised(prompt.question)
        found = [*copies.get(plain, ()), *([size + int(nearest[row])] if nearest[row] >= 0 else [])]
        if not found:
            continue
        other = next((o for o in found if agree(texts.subjects[row], texts.subjects[o])), found[0])
        wording: Literal["repeat", "near-duplicate"] = (
            "repeat" if plain == normalised(prompts[other].question) else "near-duplicate"
        )
        match = Match(
            kind=wording if agree(texts.subjects[row], texts.subjects[other]) else "other culture",
            row=row + 1,
            id=prompt.id,
            question=prompt.question,
            benchmark_row=other - size + 1,
            benchmark_id=prompts[other].id,
            benchmark_question=prompts[other].question,
            similarity=round(float(texts.vectors[row] @ texts.vectors[other]), 3),
            distance=int(texts.hashes[row] ^ texts.hashes[other]).bit_count(),
        )
        matches.append(match)
    return matches
