"""Seeded 95% bootstrap intervals of a benchmark's scores."""

from collections.abc import Hashable, Sequence

import numpy as np

from caredio_graph.scoring.statistics import Interval, bootstrap


def mean_interval(
    scores: Sequence[float], clusters: Sequence[Hashable] | None = None, seed: int = 0
) -> Interval:
    """Of the mean of at least one score. Scores of one cluster, such as a question, are drawn together."""
    return bootstrap(np.array(scores, dtype=float), clusters, lambda drawn: float(drawn.mean()), seed)


def gain_interval(
    after: Sequence[float], before: Sequence[float], clusters: Sequence[Hashable] | None = None, seed: int = 0
) -> Interval:
    """Of the mean of `after` less that of `before`, paired: both score the same items in the same order."""
    return mean_interval([a - b for a, b in zip(after, before, strict=True)], clusters, seed)
