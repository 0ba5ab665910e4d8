"""Estimates and their 95% intervals."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
Interval = tuple[float, float]

_DRAWS = 2_000


def auc(good: Sequence[float] | Table, bad: Sequence[float] | Table) -> float:
    """The chance that any of the good beats any of the bad; a tie counts half. Neither may be empty."""
    ordered = np.sort(bad)
    beaten = np.searchsorted(ordered, good, "left") + np.searchsorted(ordered, good, "right")
    return float(beaten.sum()) / (2 * len(good) * len(bad))


def bootstrap(
    rows: Table, clusters: Sequence[Hashable] | None, statistic: Callable[[Table], float], seed: int = 0
) -> Interval:
    """A percentile interval. Rows of one cluster are drawn together, since they are not independent."""
    numbers: dict[Hashable, int] = {}
    cluster_of = np.array([numbers.setdefault(name, len(numbers)) for name in clusters or range(len(rows))])
    random = np.random.default_rng(seed)

    def resampled() -> Table:
        times = np.bincount(random.integers(len(numbers), size=len(numbers)), minlength=len(numbers))
        return np.repeat(rows, times[cluster_of], axis=0)

    low, high = np.percentile([statistic(resampled()) for _ in range(_DRAWS)], [2.5, 97.5])
    return float(low), float(high)
