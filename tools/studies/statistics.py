"""The studies' estimates and their 95% intervals."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Table = NDArray[np.float64]


def auc(pairs: Table) -> float:
    """The chance that any value of the first column beats any of the second; a tie counts half."""
    return float(stats.mannwhitneyu(pairs[:, 0], pairs[:, 1]).statistic) / len(pairs) ** 2


def bootstrap(
    rows: Table, clusters: Sequence[str], statistic: Callable[[Table], float]
) -> tuple[float, float]:
    """A percentile interval. Rows of one cluster are drawn together, since they are not independent."""
    groups = [rows[np.array(clusters) == cluster] for cluster in dict.fromkeys(clusters)]
    draws = np.random.default_rng(0).integers(len(groups), size=(2_000, len(groups)))
    low, high = np.percentile(
        [statistic(np.concatenate([groups[i] for i in draw])) for draw in draws], [2.5, 97.5]
    )
    return float(low), float(high)


def share(hits: Sequence[bool]) -> str:
    """A count, with Wilson's interval."""
    low, high = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.0%} ({low:.0%} to {high:.0%})"
