"""Reading what people bring to the store: notes, approved answers and survey results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from caredio_graph.files import columns, fields
from caredio_graph.files.columns import Names, describe
from caredio_graph.files.flat import unflattened
from caredio_graph.files.reading import Check, placed
from caredio_graph.files.support import SHARES, take_support
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_CULTURE_CHARS,
    MAX_EVIDENCE_CHARS,
    MAX_QUESTION_CHARS,
    MAX_TOPIC_CHARS,
    InputError,
    Sample,
)
from caredio_graph.settings import MAX_PAIRS

_PAIR_CHARS = MAX_QUESTION_CHARS + MAX_ANSWER_CHARS + 1
NOTE: Names = ("note", "notes", "evidence", "fact", "facts", "text")


@dataclass(frozen=True)
class Entry:
    """One row: a note, or an answer to a question."""

    question: str = ""
    answer: str = ""
    note: str = ""
    support: float | None = None
    """How many people gave the answer, if it comes from a survey."""
    shown_support: str = ""
    culture: str = ""
    language: str = ""
    topic: str = ""
    source: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)
    """The rest of a sample that a model wrote."""
    place: str = ""
    """Its file and line, or its row."""


def entry(row: Any) -> Entry:
    rest = unflattened(row) if isinstance(row, Mapping) else {"note": row}

    def text(names: Names, limit: int) -> str:
        return fields.as_text(fields.take(rest, names), names[0], limit)

    question, answer = fields.exchange(rest)
    model = text(("model",), MAX_TOPIC_CHARS)
    # Beside an answer, such a column holds remarks or citations, and not the people's word.
    note = "" if answer not in (None, "") else text(NOTE, _PAIR_CHARS if question else MAX_EVIDENCE_CHARS)
    if not note:
        if question is None and answer is None:
            raise InputError(f"needs a {describe(NOTE)}, or a question with an answer.")
        answer = fields.needed(answer, columns.ANSWER, MAX_ANSWER_CHARS)
        question = fields.question(question)
    support = take_support(rest)
    # Otherwise a view that few hold would be stored as an approved answer.
    if answer and not (support or model) and fields.take(rest, SHARES):
        raise InputError(
            "has 'shares' for several cultures. Give each a row, with its 'culture' and 'share'."
        )
    kept = {name: value for name, value in rest.items() if name in Sample.model_fields}
    return Entry(
        question=fields.question(question) if question else "",
        answer=answer or "",
        note=note,
        support=support.number if support and answer and not model else None,
        shown_support=support.shown if support else "",
        culture=text(columns.CULTURE, MAX_CULTURE_CHARS),
        language=text(("language",), MAX_CULTURE_CHARS),
        topic=text(("topic",), MAX_TOPIC_CHARS),
        source=text(("source",), MAX_TOPIC_CHARS),
        provenance={**(kept if isinstance(kept.get("scores"), dict) else {}), "model": model},
    )


def entries_of(rows: Iterable[Any]) -> list[Entry]:
    if len(rows := list(islice(rows, MAX_PAIRS + 1))) > MAX_PAIRS:
        raise InputError(f"The limit is {MAX_PAIRS:,} rows at a time. Add them in parts.")
    entries = []
    for number, row in enumerate(rows, 1):
        try:
            entries.append(replace(entry(row), place=f"Row {number}"))
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
    return entries


def read_material(path: Path, check: Check = bool) -> list[Entry]:
    """A row that names no source gets the file's name."""
    needs = [columns.QUESTION + columns.MESSAGES + NOTE]
    entries = placed(path, "rows", entry, needs, MAX_PAIRS, lambda each: check(vars(each)))
    return [replace(each, source=each.source or path.name, place=place) for place, each in entries]
