"""Reading a survey as views: answers, each with the share of several cultures that gives it."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from caredio_graph.files import columns, fields
from caredio_graph.files.reading import placed
from caredio_graph.files.support import SHARES, SUPPORT, Support, support_of, take_support
from caredio_graph.records import MAX_ANSWER_CHARS, MAX_CULTURE_CHARS, InputError
from caredio_graph.settings import MAX_PAIRS


@dataclass(frozen=True)
class View:
    question: str
    answer: str
    shares: dict[str, float]
    """The percentage of each culture that gave the answer."""


@dataclass(frozen=True)
class _Figure:
    question: str
    answer: str
    culture: str
    support: Support
    place: str = ""


def read_views(path: Path, name_of: Callable[[str], str]) -> list[View]:
    """From rows with `shares` by culture, or with one culture and its share, percentage or count.

    `name_of` gives a culture one name, however the file spells it. It gets "" where a row names none.
    """
    needs = [columns.QUESTION, columns.ANSWER, SUPPORT + SHARES]
    rows = placed(path, "rows", lambda row: _figures(row, name_of), needs, MAX_PAIRS)
    figures = [replace(figure, place=place) for place, row in rows for figure in row]
    views: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for figure, percent in zip(figures, _percentages(figures), strict=True):
        if figure.culture in (shares := views[figure.question, figure.answer]):
            raise InputError(
                f"{figure.place}: {figure.culture} already has a share for this answer. Keep one."
            )
        if percent > 100:
            raise InputError(
                f"{figure.place}: the share {figure.support.shown!r} of {figure.culture} is over 100%. "
                "Mend it or, if it is a number of people, put it in a column named 'count'."
            )
        shares[figure.culture] = percent
    return [View(question, answer, shares) for (question, answer), shares in views.items()]


def _figures(row: Any, name_of: Callable[[str], str]) -> list[_Figure]:
    if not isinstance(row, dict):
        raise InputError("must be an object with a question, an answer and its shares.")
    rest = dict(row)
    question, answer = fields.exchange(rest)
    question, answer = fields.question(question), fields.needed(answer, columns.ANSWER, MAX_ANSWER_CHARS)
    if (shares := fields.take(rest, SHARES)) not in (None, ""):
        given = [(label, support_of(value)) for label, value in _by_culture(shares).items()]
    else:
        given = [(fields.take(rest, columns.CULTURE), take_support(rest))]
    figures = [
        _Figure(question, answer, name_of(fields.as_text(label, "culture", MAX_CULTURE_CHARS)), support)
        for label, support in given
        if support
    ]
    if not figures:
        raise InputError("has no 'shares' by country, and no 'share', 'percent' or 'count'. Fill one in.")
    return figures


def _by_culture(shares: Any) -> dict[str, Any]:
    try:
        shares = json.loads(shares) if isinstance(shares, str) else shares  # a table's cell
    except (ValueError, RecursionError):
        shares = None
    if not isinstance(shares, dict):
        raise InputError('the shares must be an object such as {"Japan": 0.62, "Mexico": 0.35}.')
    return shares


def _percentages(figures: Sequence[_Figure]) -> list[float]:
    counts: dict[tuple[str, str], list[float]] = defaultdict(list)
    for figure in figures:
        if figure.support.unit == "count":
            counts[figure.culture, figure.question].append(figure.support.number)
    scale = _scale([figure for figure in figures if figure.support.unit == "unmarked"])

    def percent(figure: _Figure) -> float:
        number, _, unit = figure.support
        if unit != "count":
            return number * (100 if unit == "percent" else scale)
        if len(every := counts[figure.culture, figure.question]) < 2 or not sum(every):
            raise InputError(
                f"{figure.place}: a count gives no share unless {figure.culture}'s other answers to the "
                "question are counted too. Add them, or give percentages."
            )
        return 100 * (number / sum(every))

    return [percent(figure) for figure in figures]


def _scale(unmarked: Sequence[_Figure]) -> int:
    """Shares without a unit are fractions, unless one is over 1. One slip must not rescale all the rest."""
    if not (large := next((figure for figure in unmarked if figure.support.number > 1), None)):
        return 100
    by_question = defaultdict(list)
    for figure in unmarked:
        by_question[figure.question].append(figure)
    for same in by_question.values():
        if 2 * len(small := [figure for figure in same if 0 < figure.support.number < 1]) > len(same):
            raise InputError(
                f"{small[0].place}: {small[0].support.shown} looks like a fraction, but "
                f"{large.support.shown} ({large.place}) is over 1. Give only fractions, or write every "
                "percentage with a % sign."
            )
    return 1
