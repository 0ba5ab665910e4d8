"""CARE (Guo et al.), which has reference answers, and PRISM (Kirk et al.), which has only prompts."""

import re
from pathlib import Path
from typing import Any

from caredio_graph.evaluate import cells, hub
from caredio_graph.evaluate.items import MAX_ROWS, Item, beside
from caredio_graph.files.reading import read
from caredio_graph.records import InputError

_NATIVE = re.compile(r"Native \((.+)\)")
_PRISM_FILES = ("survey.jsonl", "conversations.jsonl")
_WITHHELD = "Prefer not to say"


def _care(row: Any) -> Item:
    label = cells.text(row, "associated_culture")
    native = _NATIVE.fullmatch(label)
    return Item(
        native[1] if native else label, cells.text(row, "question"), reference=cells.text(row, "answer")
    )


def load_care(data: Path | None) -> list[Item]:
    """One test file, or a folder of them."""
    if data is None:
        configs = ("arabic", "chinese", "japanese")
        return [_care(row) for config in configs for row in hub.rows("geyang627/CARE-eval", config, "test")]
    if not (paths := sorted(data.glob("*-test.json")) if data.is_dir() else [data]):
        raise InputError(f"{data} has no file like Japanese-test.json. Name the file.")
    needs = cells.needs("question", "answer")
    return [item for path in paths for item in read(path, "questions", _care, needs, MAX_ROWS)]


def _participant(row: Any) -> tuple[str, str]:
    location = cells.mapping(cells.value(row, "location"), "location")
    return cells.text(row, "user_id"), str(cells.optional(location, "birth_country") or _WITHHELD)


def _opening(row: Any) -> tuple[str, str]:
    return cells.text(row, "user_id"), str(cells.value(row, "opening_prompt")).strip()


def load_prism(data: Path | None) -> list[Item]:
    """Each conversation's opening prompt, under the country where its writer was born."""
    survey, conversations = (
        beside(data, *_PRISM_FILES)
        if data
        else [hub.download("HannahRoseKirk/prism-alignment", name) for name in _PRISM_FILES]
    )
    born = dict(read(survey, "participants", _participant, cells.needs("user_id"), MAX_ROWS))
    openings = read(conversations, "conversations", _opening, cells.needs("opening_prompt"), MAX_ROWS)
    return [
        Item(born.get(user, _WITHHELD), prompt, unusable="" if prompt else "there is no question")
        for user, prompt in openings
    ]
