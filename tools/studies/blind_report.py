"""The blind test's results: tables of means, and every text with its marks."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from tools.studies.blind_marks import Marks
from tools.studies.blind_sheet import Arms, Text

Key = TypeVar("Key")

# Each mark, and the decimals to show it with.
_COLUMNS = {"endorsed": 1, "contrast": 1, "gap": 1, "natural": 2, "values": 2, "target": 2, "false": 2}


def standard_error(values: Mapping[Key, float], less: Mapping[Key, float] | None = None) -> float:
    """Of a mean, or of its difference from the mean of `less`. NaN if either has a single value.

    A text that is in both moves both means alike, so its two contributions are offset before squaring.
    """
    contributions: defaultdict[Key, float] = defaultdict(float)
    for sign, arm in ((1, values), (-1, less)):
        if arm is None:
            continue
        if len(arm) < 2:
            return math.nan
        mean, scale = fmean(arm.values()), math.sqrt(len(arm) * (len(arm) - 1))
        for key, value in arm.items():
            contributions[key] += sign * (value - mean) / scale
    return math.hypot(*contributions.values())


def _averaged(texts: Sequence[Text], marks: Marks, column: str) -> dict[Text, float]:
    """The judges are averaged first, since their marks for one text are not independent."""
    return {text: fmean(getattr(mark, column) for mark in marks[text].values()) for text in texts}


def _cells(texts: Sequence[Text], marks: Marks, first: Sequence[Text] = ()) -> Iterator[str]:
    for column, decimals in _COLUMNS.items():
        own, less = _averaged(texts, marks, column), _averaged(first, marks, column) or None
        mean, error = fmean(own.values()) - (fmean(less.values()) if less else 0), standard_error(own, less)
        shown = f"{mean:{'+' if less or column == 'gap' else ''}z.{decimals}f}"
        yield shown if math.isnan(error) else f"{shown} ± {error:.{decimals}f}"


def _table(title: str, arms: Arms, marks: Marks) -> str:
    rows = [[title, "n", "Words", *map(str.capitalize, _COLUMNS), "Any false"]]
    for name, texts in arms.items():
        if texts:
            words = fmean(len(text.answer.split()) for text in texts)
            any_false = sum(any(mark.false for mark in marks[text].values()) for text in texts)
            rows.append([name, str(len(texts)), f"{words:.0f}", *_cells(texts, marks), str(any_false)])
    (first_name, first), *others = arms.items()
    for name, texts in others:
        if texts and first:
            rows.append([f"{name} − {first_name}", "", "", *_cells(texts, marks, first), ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def tables(arms: Arms, marks: Marks) -> str:
    """Markdown: all cultures together, and then each by itself."""
    cultures = {
        culture: {name: [text for text in texts if text.culture == culture] for name, texts in arms.items()}
        for culture in sorted({text.culture for texts in arms.values() for text in texts})
    }
    groups = {"All cultures": arms} | cultures if len(cultures) > 1 else cultures
    parts = [_table(title, group, marks) for title, group in groups.items()]
    parts.append('The ± is a standard error. "Any false" counts the texts that any judge marked.')
    mixes = {tuple(len(group[name]) / len(arms[name]) for group in cultures.values()) for name in arms}
    if len(mixes) > 1:
        parts.append("The arms hold the cultures in different proportions, so compare them within a culture.")
    return "\n\n".join(parts) + "\n"


def rows(arms: Arms, marks: Marks) -> Iterator[str]:
    """JSON Lines: each arm's texts, with each judge's marks."""
    for name, texts in arms.items():
        for text in texts:
            given = {judge: mark.model_dump() | {"gap": mark.gap} for judge, mark in marks[text].items()}
            yield json.dumps({"arm": name, **text.model_dump(), "marks": given}, ensure_ascii=False) + "\n"


def reading_copy(arms: Arms, marks: Marks) -> Iterator[str]:
    """Markdown: the same, for a person to read."""
    for name, texts in arms.items():
        yield f"# {name}\n\n"
        for text in texts:
            yield f"## {text.culture}: {text.question}\n\n{text.answer}\n\n"
            for judge, mark in marks[text].items():
                given = ", ".join(f"{column} {getattr(mark, column):g}" for column in _COLUMNS)
                yield f"- {judge}: {given}" + (f" (“{mark.quote}”)\n" if mark.quote else "\n")
            yield "\n"
