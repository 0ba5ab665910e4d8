"""A count, as the studies report it."""

from collections.abc import Sequence

from scipy import stats


def share(hits: Sequence[bool]) -> str:
    """A count, with Wilson's interval."""
    low, high = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.0%} ({low:.0%} to {high:.0%})"
