"""CulturalBench (Chiu et al.): Easy has four options, and Hard a true or false for each of them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from caredio_graph.evaluate import cells, hub
from caredio_graph.evaluate.items import MAX_ROWS, Item
from caredio_graph.files.reading import read
from caredio_graph.records import InputError

_REPOSITORY = "kellycyy/CulturalBench"
_LETTERS = ("a", "b", "c", "d")
_TRUTH = {"true": 1.0, "false": 0.0}


def _easy(row: Any) -> Item:
    if cells.optional(row, "prompt_option") is not None:
        raise InputError("is from CulturalBench-Hard. Run `caredio eval culturalbench-hard`.")
    # "None of the above" must keep its meaning once it is no longer last.
    options = [
        cells.text(row, f"prompt_option_{x}").replace("of the above", "of the others") for x in _LETTERS
    ]
    if (answer := cells.text(row, "answer").lower()) not in _LETTERS:
        raise InputError(f"the answer is {answer[:20]!r}, and must be A, B, C or D.")
    truth = tuple(float(letter == answer) for letter in _LETTERS)
    return Item(cells.text(row, "country"), cells.text(row, "prompt_question"), tuple(options), truth)


def load_easy(data: Path | None) -> list[Item]:
    path = data or hub.download(_REPOSITORY, "CulturalBench-Easy.csv")
    return read(path, "questions", _easy, cells.needs("prompt_question", "answer", "country"), MAX_ROWS)


def _hard(row: Any) -> tuple[str, Item]:
    if cells.optional(row, "prompt_option_a") is not None:
        raise InputError("is from CulturalBench-Easy. Run `caredio eval culturalbench`.")
    if (answer := cells.text(row, "answer").lower()) not in _TRUTH:
        raise InputError(f"the answer is {answer[:20]!r}, and must be True or False.")
    question, option = cells.text(row, "prompt_question"), cells.text(row, "prompt_option")
    item = Item(cells.text(row, "country"), question, (option,), (_TRUTH[answer],))
    return cells.text(row, "question_idx"), item


def load_hard(data: Path | None) -> list[Item]:
    path = data or hub.download(_REPOSITORY, "CulturalBench-Hard.csv")
    questions: dict[str, list[Item]] = defaultdict(list)
    for index, row in read(
        path, "rows", _hard, cells.needs("prompt_question", "answer", "country"), MAX_ROWS
    ):
        questions[index].append(row)
    return [
        replace(
            rows[0],
            options=tuple(row.options[0] for row in rows),
            truth=tuple(row.truth[0] for row in rows),
            unusable="" if len(rows) == len(_LETTERS) else "the question does not have four rows",
        )
        for rows in questions.values()
    ]
