"""Reading the prompts to curate, or to check for leakage."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from caredio_graph.files import columns, fields
from caredio_graph.files.fields import Fields
from caredio_graph.files.reading import Check, read
from caredio_graph.records import MAX_ANSWER_CHARS, MAX_CULTURE_CHARS, MAX_QUESTION_CHARS, MAX_TOPIC_CHARS

MAX_PROMPTS = 300_000

# As CulturalBench and PRISM call it.
_OTHER_QUESTION = ("prompt_question", "opening_prompt")
_NEEDS = [columns.QUESTION + columns.MESSAGES + _OTHER_QUESTION]


def _prompt(row: Any, answered: bool) -> Fields:
    rest = dict(row) if isinstance(row, dict) else {"question": row}
    question, answer = fields.exchange(rest)
    own_id = fields.take(rest, ("id",))
    known = {
        "question": fields.question(fields.take(rest, _OTHER_QUESTION) if question is None else question),
        "answer": fields.as_text(answer, "answer", MAX_ANSWER_CHARS) if answered else "",
        "id": own_id if type(own_id) is int else fields.as_text(own_id, "id", MAX_QUESTION_CHARS),
        "culture": fields.as_text(fields.take(rest, columns.CULTURE), "culture", MAX_CULTURE_CHARS),
        "topic": fields.as_text(fields.take(rest, ("topic",)), "topic", MAX_TOPIC_CHARS),
        "split": fields.as_text(fields.take(rest, ("split",)), "split", MAX_TOPIC_CHARS),
    }
    return {**rest, **{name: value for name, value in known.items() if value != ""}}


def _is_blank(item: Fields) -> bool:
    return str(fields.exchange(dict(item))[0]).strip() == ""


def _converter(answered: bool) -> Callable[[Any], list[Fields]]:
    def convert(row: Any) -> list[Fields]:
        items = row.values() if isinstance(row, dict) else ()
        if items and all(isinstance(item, dict) and columns.has(item, _NEEDS) for item in items):
            # BLEnD's form: one object of items by id, of which a few were left untranslated and blank.
            keyed = [{"id": key, **item} for key, item in row.items()]
            return [_prompt(item, answered) for item in keyed if answered or not _is_blank(item)]
        return [_prompt(row, answered)]

    return convert


def read_prompts(path: str | Path, *, answers: bool = True, check: Check = bool) -> list[Fields]:
    """Each row's question, any answer, id, culture, topic and split, and its other columns."""
    found = read(path, "prompts", _converter(answers), _NEEDS, MAX_PROMPTS, lambda rows: [*map(check, rows)])
    return [row for rows in found for row in rows]
