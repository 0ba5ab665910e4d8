"""How near a judge's shares come to a survey's, and whether they can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from caredio_graph.records import Record
from caredio_graph.scoring.statistics import Interval, bootstrap

APART = 20
"""Two cultures are compared on a view if their shares differ by this many points."""
MOST_ERROR = 10
LEAST_RIGHT = 0.9
LEAST_VIEWS = 5

Trust = Literal["trusted", "order only", "order untested", "not trusted", "too few views"]


class Figure(NamedTuple):
    """One culture's percentage for one view."""

    view: int
    real: float
    stated: float


class Lead(NamedTuple):
    """Whether the judge knew which of two cultures holds a view more widely."""

    view: int
    right: bool


class Mean(Record):
    value: float
    interval: Interval
    """At 95%, with a view's figures drawn together."""
    n: int
    views: int


class SurveyCheck(Record):
    """A build's classifier, on views whose shares are known."""

    file: str
    culture: str | None
    """The culture that every pair includes, if one was named."""
    cultures: list[str]
    views: int
    unjudged: int
    """Views on which the judge abstained for some culture."""
    error: Mean | None
    """The mean absolute error of its shares, in points; null if it stated none."""
    correlation: float | None
    """Pearson's, between its shares and the survey's."""
    right_sign: Mean | None
    """Of the pairs of cultures 20 or more points apart, the fraction on which Γ has the right sign."""
    verdict: Trust


def calibration(figures: Sequence[Figure], leads: Sequence[Lead], seed: int, **about: Any) -> SurveyCheck:
    error = _mean(((view, abs(stated - real)) for view, real, stated in figures), seed)
    right = _mean(leads, seed)
    real, stated = [figure.real for figure in figures], [figure.stated for figure in figures]
    varied = len(set(real)) > 1 and len(set(stated)) > 1
    return SurveyCheck(
        **about,
        error=error,
        correlation=float(np.corrcoef(real, stated)[0, 1]) if varied else None,
        right_sign=right,
        verdict=_verdict(error, right),
    )


def _mean(values: Iterable[tuple[int, float]], seed: int) -> Mean | None:
    by_view = defaultdict(list)
    for view, value in values:
        by_view[view].append(value)
    if not by_view:
        return None
    table = np.array([(sum(own), len(own)) for own in by_view.values()], dtype=float)
    total, n = table.sum(axis=0)
    interval = bootstrap(table, None, lambda drawn: float(drawn[:, 0].sum() / drawn[:, 1].sum()), seed)
    return Mean(value=total / n, interval=interval, n=int(n), views=len(table))


def _verdict(error: Mean | None, right: Mean | None) -> Trust:
    """A measure counts only if it rests on enough views."""
    near = error.value <= MOST_ERROR if error and error.views >= LEAST_VIEWS else None
    if right and right.views >= LEAST_VIEWS:
        return "not trusted" if right.value < LEAST_RIGHT else "trusted" if near else "order only"
    return "too few views" if near is None else "order untested" if near else "not trusted"
