"""Choosing among many: dropping near-duplicates, and picking the best N."""

from collections.abc import Sequence

import numpy as np

from caredio_graph.scoring.objective import Vectors, diversity

# What an item loses for each earlier pick on its topic.
_REPEATED_TOPIC = 0.03


def distinct(vectors: Vectors, threshold: float) -> list[int]:
    """The rows that are not near an earlier row that was kept."""
    alive = np.ones(len(vectors), dtype=bool)
    for start in range(0, len(vectors), 512):
        near = vectors[start : start + 512] @ vectors[: start + 512].T >= threshold
        for row in range(start, start + len(near)):
            alive[row] = not (near[row - start, :row] & alive[:row]).any()
    return [int(row) for row in np.flatnonzero(alive)]


def near_pairs(vectors: Vectors, threshold: float) -> list[list[int]]:
    """Each row with the nearest earlier row, if that is at least this alike."""
    pairs = []
    for start in range(0, len(vectors), 512):
        for row, cosines in enumerate(vectors[start : start + 512] @ vectors[: start + 512].T, start):
            if row and cosines[nearest := int(cosines[:row].argmax())] >= threshold:
                pairs.append([nearest, row])
    return pairs


def joined(count: int, groups: Sequence[Sequence[int]]) -> list[int]:
    """A label for each row, which rows share if a chain of groups links them."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and few commands need it

    sets = DisjointSet(range(count))
    for group in groups:
        for row in group:
            sets.merge(group[0], row)
    return [sets[row] for row in range(count)]


def clusters(vectors: Vectors, most: int) -> list[list[int]]:
    """The rows in parts of at most this size, halved along their widest spread so that like stay together."""
    if len(vectors) <= most:
        return [list(range(len(vectors)))]
    centred = vectors - vectors.mean(axis=0)
    order = np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], kind="stable")
    halves = np.array_split(order, 2)
    return [sorted(half[part].tolist()) for half in halves for part in clusters(vectors[half], most)]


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
