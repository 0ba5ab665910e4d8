"""A benchmark's items, and the choice of those to ask."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from caredio_graph.cultures import Culture, resolve_culture
from caredio_graph.records import InputError, digest

MAX_ROWS = 200_000
MAX_OPTIONS = 26

# Pew's and the World Values Survey's spellings.
_SPELLINGS = {
    "Czech Rep.": "Czechia",
    "Macau SAR": "MO",
    "Palest. ter.": "PS",
    "S. Africa": "South Africa",
    "S. Korea": "South Korea",
    "Taiwan ROC": "Taiwan",
}
_NATIONAL = re.compile(r" \((?:Current|Old) national sample\)$")


@dataclass(frozen=True)
class Item:
    label: str
    """The culture, as the file names it."""
    question: str
    options: tuple[str, ...] = ()
    truth: tuple[float, ...] = ()
    """For each option, 1 if it is right and 0 if not, or the share of people who chose it."""
    reference: str = ""
    """An answer that people wrote."""
    unusable: str = ""
    """Why it cannot be scored."""


Asked = tuple[Culture, Item]


def beside(data: Path, *names: str) -> list[Path]:
    """The files of a data set that has several, given their folder or any one of them."""
    folder = data if data.is_dir() else data.parent
    if not data.exists():
        raise InputError(f"{data} does not exist. Check the path.")
    if (missing := [name for name in names if not (folder / name).exists()]) or not (
        data.is_dir() or data.name in names
    ):
        problem = f"{folder} has no {missing[0]}" if missing else f"{data.name} is not one of its files"
        raise InputError(f"This data set is {' and '.join(names)}, in one folder, but {problem}.")
    return [folder / name for name in names]


def culture_finder(profiles: Sequence[Culture]) -> Callable[[str], Culture | None]:
    @cache
    def find(label: str) -> Culture | None:
        name = _NATIONAL.sub("", label)
        try:
            return resolve_culture(_SPELLINGS.get(name, name), profiles)
        except InputError:
            return None

    return find


def select(
    items: Iterable[Item],
    wanted: Sequence[Culture],
    profiles: Sequence[Culture],
    limit: int | None,
    seed: int,
) -> tuple[list[Asked], dict[str, int]]:
    """The wanted cultures' items, or everyone's, and how many rows cannot be used, by reason.

    A limit takes each culture's first in a seeded order, so a larger one asks the same items and more.
    """
    find, cultures = culture_finder(profiles), {culture.key: culture for culture in wanted}
    by_key: dict[str, list[Item]] = defaultdict(list)
    skipped: Counter[str] = Counter()
    present = set()
    for item in items:
        if not (culture := find(item.label)):
            skipped[f"{item.label} is not a known culture"] += not wanted
        elif wanted and culture.key not in cultures:
            present.add(culture.name)
        elif item.unusable:
            skipped[item.unusable] += 1
        else:
            by_key[cultures.setdefault(culture.key, culture).key].append(item)
    if absent := [culture.name for culture in wanted if culture.key not in by_key]:
        others = f" It has {', '.join(sorted(present))}." if present else ""
        raise InputError(f"The data has nothing to score for {' or '.join(absent)}.{others}")
    if not by_key:
        raise InputError(f"The data has nothing to score: {'; '.join(list(skipped)[:3])}.")
    asked = [
        (culture, item)
        for key, culture in cultures.items()
        for item in sorted(by_key[key], key=lambda item: digest(seed, item.question))[:limit]
    ]
    return asked, dict(+skipped)
