"""Choosing among many: dropping near-duplicates, and picking the best N."""

from collections.abc import Sequence

import numpy as np

from caredio_graph.scoring.objective import Vectors, diversity

# What an item loses for each earlier pick on its topic.
_REPEATED_TOPIC = 0.03


def distinct(vectors: Vectors, threshold: float, kept: int = 0) -> list[int]:
    """The rows that are not near an earlier row that was kept. The first `kept` rows always stay."""
    alive = np.ones(len(vectors), dtype=bool)
    for start in range(0, len(vectors), 512):
        near = vectors[start : start + 512] @ vectors[: start + 512].T >= threshold
        for row in range(max(start, kept), start + len(near)):
            alive[row] = not (near[row - start, :row] & alive[:row]).any()
    return [int(row) for row in np.flatnonzero(alive)]


def nearest_earlier(vectors: Vectors, count: int, floor: float) -> list[list[int]]:
    """For each row, up to `count` earlier rows that are at least `floor` alike, the nearest first."""
    found = []
    for start in range(0, len(vectors), 512):
        for row, cosines in enumerate(vectors[start : start + 512] @ vectors[: start + 512].T, start):
            near = np.flatnonzero(cosines[:row] >= floor)
            found.append(near[np.argsort(-cosines[near], kind="stable")[:count]].tolist())
    return found


def pick(
    quality: Sequence[float],
    nearest: Sequence[float],
    vectors: Vectors,
    topics: Sequence[str],
    *,
    count: int,
    diversity_weight: float,
    threshold: float,
) -> list[tuple[int, float]]:
    """Pick greedily by quality, diversity and topic balance; return each pick's index and diversity.

    `nearest` is each item's similarity to the stored exemplars, and grows with every pick. An item
    at `threshold` or above is a near-duplicate. An empty topic is never counted as repeated.
    """
    merit, closest, names = np.array(quality, dtype=float), np.array(nearest, dtype=float), np.array(topics)
    picks: list[tuple[int, float]] = []
    while len(picks) < count and (closest < threshold).any():
        value = merit + diversity_weight * np.clip(1 - closest, 0, 1)
        best = int(np.argmax(np.where(closest < threshold, value, -np.inf)))
        picks.append((best, diversity(float(closest[best]))))
        closest = np.maximum(closest, vectors @ vectors[best])
        closest[best] = np.inf
        if topics[best]:
            merit[names == topics[best]] -= _REPEATED_TOPIC
    return picks
