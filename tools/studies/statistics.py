"""Counts and scores, as the studies report them."""

from collections.abc import Sequence

from scipy import stats

from caredio_graph.score.state import ScoredPair


def share(hits: Sequence[bool]) -> str:
    """A count, with Wilson's interval."""
    low, high = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.0%} ({low:.0%} to {high:.0%})"


def total(pair: ScoredPair) -> float:
    """S, or the lowest that it can be for an answer that could not be judged."""
    return -1 if pair.scores.total is None else pair.scores.total
