"""Pairs of answers that people of two cultures gave to one question, from BLEnD (Myung et al.) or a file."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from caredio_graph.cultures import Culture
from caredio_graph.cultures.spelling import fold
from caredio_graph.evaluate import cells, hub
from caredio_graph.evaluate.items import MAX_ROWS
from caredio_graph.files.reading import read
from caredio_graph.records import InputError, digest

_log = logging.getLogger("caredio_graph")

_FIELDS = ("question", "culture", "answer", "other_culture", "other_answer")
_SUFFIX = "_data.json"
_LEAST_VOTES = 2
# The name of each country's file, under the hub's folder that holds it.
_FILES = {
    "data": {
        "us": "US",
        "cn": "China",
        "gb": "UK",
        "az": "Azerbaijan",
        "dz": "Algeria",
        "es": "Spain",
        "et": "Ethiopia",
        "gr": "Greece",
        "id": "Indonesia",
        "in": "Assam",
        "ir": "Iran",
        "kp": "North_Korea",
        "kr": "South_Korea",
        "mx": "Mexico",
        "ng": "Northern_Nigeria",
    },
    "data_SemEval": {
        "au": "English_Australia",
        "bg": "Bulgarian_Bulgaria",
        "ec": "Spanish_Ecuador",
        "eg": "Arabic_Egypt",
        "fr": "French_France",
        "ie": "Irish_Ireland",
        "jp": "Japanese_Japan",
        "lk": "Tamil_SriLanka",
        "ma": "Arabic_Morocco",
        "ph": "Tagalog_Philippines",
        "sa": "Arabic_SaudiArabia",
        "se": "Swedish_Sweden",
        "sg": "Mandarin_Singapore",
        "tw": "Mandarin_Taiwan",
    },
}
_PLACES = {key: (folder, name + _SUFFIX) for folder, names in _FILES.items() for key, name in names.items()}
# Where those who answered are only a part of the country.
_POPULATIONS = {
    "ie": "Irish speakers in Ireland",
    "in": "Assamese speakers in Assam, not all of India",
    "lk": "Tamil speakers in Sri Lanka",
    "ng": "Hausa speakers in Northern Nigeria, not all of Nigeria",
    "ph": "Tagalog speakers in the Philippines",
    "sg": "Mandarin speakers in Singapore",
}


class NoAnswers(InputError):
    """There are no people's answers to test a culture on."""


@dataclass(frozen=True)
class Rivals:
    id: str
    """The question's."""
    question: str
    culture: str
    answer: str
    other_culture: str
    other_answer: str


class _Answers(NamedTuple):
    question: str
    top: str
    """Empty unless enough people agreed on it."""
    given: set[str]


def _rivals(row: Any) -> Rivals:
    texts = [cells.text(row, name) for name in _FIELDS]
    return Rivals(str(cells.optional(row, "id") or digest(texts[0])), *texts)


def read_rivals(path: Path) -> list[Rivals]:
    return read(path, "pairs", _rivals, cells.needs(*_FIELDS), MAX_ROWS)


def _answers(entry: Any) -> _Answers:
    votes = []
    for annotation in cells.listed(cells.value(entry, "annotations"), "annotations"):
        spellings = [
            str(text).strip() for text in cells.listed(cells.value(annotation, "en_answers"), "answers")
        ]
        if type(count := cells.value(annotation, "count")) is not int:
            raise InputError("a count must be a whole number.")
        votes += [(count, text) for text in spellings if text]
    count, top = max(votes, key=lambda vote: vote[0], default=(0, ""))
    given = {text.casefold() for _, text in votes}
    return _Answers(cells.text(entry, "en_question"), top if count >= _LEAST_VOTES else "", given)


def _read_blend(path: Path) -> dict[str, _Answers]:
    """The hub's files are lists of questions with an ID, and GitHub's are one object keyed by it."""

    def entries(row: Any) -> dict[str, _Answers]:
        own_id = cells.optional(row, "id")
        by_id = cells.mapping(row, "row") if own_id is None else {str(own_id): row}
        return {name: _answers(entry) for name, entry in by_id.items()}

    rows = read(path, "questions", entries, cells.needs("annotations"), MAX_ROWS)
    return {name: answers for row in rows for name, answers in row.items()}


def _from_blend(
    folder: Path | None, cultures: Sequence[Culture], named: bool, find: Callable[[str], Culture | None]
) -> list[Rivals]:
    """Questions where neither culture's top answer was given by anyone of the other."""
    keys = [key for key, (_, name) in _PLACES.items() if folder is None or (folder / name).exists()]
    culture, where = cultures[0], f"{folder} has no BLEnD file" if folder else "BLEnD has no answers"
    if culture.key not in keys:
        raise NoAnswers(f"{where} for {culture.name}. Give people's answers with --data.")
    anyone = [] if named else [other for key in keys if key != culture.key and (other := find(key))]
    if not (other := next((c for c in (*cultures[1:], *anyone) if c.key in keys), None)):
        raise NoAnswers(f"{where} for a contrast of {culture.name}. Name another with --contrast.")
    own, others = (
        _read_blend(folder / name if folder else hub.download("uilab/BLEnD", f"{top}/annotations_hf/{name}"))
        for top, name in (_PLACES[culture.key], _PLACES[other.key])
    )
    return [
        Rivals(name, ours.question, culture.name, ours.top, other.name, theirs.top)
        for name, ours in own.items()
        if (theirs := others.get(name))
        and ours.top
        and theirs.top
        and ours.top.casefold() not in theirs.given
        and theirs.top.casefold() not in ours.given
    ]


def _from_file(
    path: Path, cultures: Sequence[Culture], named: bool, find: Callable[[str], Culture | None]
) -> list[Rivals]:
    """A row serves either of its two cultures."""
    keys, found = [culture.key for culture in cultures], []
    rows, given = read_rivals(path), {fold(culture.name): culture for culture in cultures}
    # A profile's contrast may be a plain name, which nothing else knows.
    labels = {label for row in rows for label in (row.culture, row.other_culture)}
    known = {label: find(label) or given.get(fold(label)) for label in labels}
    if unknown := sorted(label for label in labels if not known[label]):
        _log.warning("%s names unknown cultures, whose rows are left out: %s.", path, ", ".join(unknown[:10]))
    for row in rows:
        sides = [(known[row.culture], row.answer), (known[row.other_culture], row.other_answer)]
        for (own, answer), (other, other_answer) in (sides, sides[::-1]):
            if own and other and own.key == keys[0] != other.key and (other.key in keys or not named):
                found.append(Rivals(row.id, row.question, own.name, answer, other.name, other_answer))
    return found


def rivals_for(
    data: Path | None, cultures: Sequence[Culture], named: bool, find: Callable[[str], Culture | None]
) -> tuple[list[Rivals], str]:
    """The first culture's pairs, and who answered. `named` says that the user chose the contrasts."""
    culture = cultures[0]
    if data and not data.exists():
        raise InputError(f"{data} does not exist. Check the path.")
    if data and not data.is_dir() and not data.name.endswith(_SUFFIX):
        rivals, population = _from_file(data, cultures, named, find), f"whoever answered in {data.name}"
    else:
        rivals = _from_blend(data and (data if data.is_dir() else data.parent), cultures, named, find)
        population = f"{_POPULATIONS.get(culture.key, culture.people)} (BLEnD, about five to a question)"
    if not rivals:
        raise NoAnswers(f"{data or 'BLEnD'} has no question on which {culture.name} and a contrast differ.")
    return rivals, population
