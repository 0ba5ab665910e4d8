"""From one row's fields to a pair, a question or a topic."""

import json
import re
from typing import Any

from caredio_graph.files import columns
from caredio_graph.files.chats import turns
from caredio_graph.files.columns import Names, describe, fold
from caredio_graph.files.documents import strict
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_QUESTION_CHARS,
    MAX_TOPIC_CHARS,
    InputError,
)

Fields = dict[str, Any]


def exchange(fields: Fields) -> tuple[Any, Any]:
    """Take a row's question and answer, from their columns or a chat. Either may be None."""
    question, answer = _question(fields), take(fields, columns.ANSWER)
    if question is None or answer is None:
        said = _chat(fields)
        question = said.get("user") if question is None else question
        answer = said.get("assistant") if answer is None else answer
    return question, turns(answer).get("assistant") if is_objects(answer) else answer


def pair(row: Any) -> Fields:
    if not isinstance(row, dict):
        raise InputError("must be an object with a question and an answer.")
    fields = dict(row)
    question, answer = exchange(fields)
    result = {
        "question": needed(question, columns.QUESTION, MAX_QUESTION_CHARS),
        "answer": needed(answer, columns.ANSWER, MAX_ANSWER_CHARS),
    }
    own_id = take(fields, ("id",))
    optional = {
        "id": own_id if type(own_id) is int else as_text(own_id, "id", MAX_QUESTION_CHARS),
        "culture": as_text(take(fields, columns.CULTURE), "culture", MAX_CULTURE_CHARS),
        "language": as_text(take(fields, ("language",)), "language", MAX_CULTURE_CHARS),
        "contrasts": _contrasts(take(fields, columns.CONTRASTS)),
        "topic": as_text(take(fields, ("topic",)), "topic", MAX_TOPIC_CHARS),
    }
    return {**result, **{name: value for name, value in optional.items() if value not in ("", [])}, **fields}


def question(row: Any) -> str:
    if isinstance(row, dict):
        fields = dict(row)
        if (row := _question(fields)) is None:
            row = _chat(fields).get("user")
    return needed(row, columns.QUESTION, MAX_QUESTION_CHARS)


def kept_question(row: Any) -> Fields:
    """A question, with its approved answer and its topic if it has them."""
    fields = dict(row) if isinstance(row, dict) else {"question": row}
    text, answer = exchange(fields)
    return {
        "question": question(text),
        "answer": as_text(answer, "answer", MAX_ANSWER_CHARS),
        "topic": as_text(take(fields, ("topic",)), "topic", MAX_TOPIC_CHARS),
    }


def topic(row: Any) -> str:
    value = take(dict(row), columns.TOPIC) if isinstance(row, dict) else row
    return needed(value, columns.TOPIC, MAX_TOPIC_CHARS)


def key_of(fields: Fields, names: Names) -> str | None:
    """The row's own spelling of the first of these names that it has."""
    found = [(names.index(name), key) for key in fields if (name := fold(key)) in names]
    keys = [key for rank, key in found if rank == min(found)[0]]
    if len(keys) > 1:
        raise InputError(f"has both {keys[0]!r} and {keys[1]!r}. Rename one.")
    return keys[0] if keys else None


def take(fields: Fields, names: Names) -> Any:
    """Remove a column and return its value. What is never taken passes through."""
    key = key_of(fields, names)
    return None if key is None else fields.pop(key)


def _question(fields: Fields) -> Any:
    alpaca = fold(key_of(fields, columns.QUESTION)) == "instruction"
    value = take(fields, columns.QUESTION)
    if is_objects(value):
        return turns(value).get("user")
    if alpaca:
        parts = (value, take(fields, ("input",)))
        return "\n\n".join(as_text(part, "question", MAX_QUESTION_CHARS) for part in parts)
    return value


def _chat(fields: Fields) -> dict[str, str]:
    messages = take(fields, columns.MESSAGES)
    return strict(turns(messages)) if messages else {}


def is_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def as_list(value: Any, what: str) -> list[Any]:
    """A list, or the items of one that was written into a cell."""
    if isinstance(value, list):
        return value
    # Brackets and quotes are what is left of a list that a program wrote.
    parts = re.split("[,;\n、，；]", as_text(value, what, MAX_ANSWER_CHARS))
    return [item for part in parts if (item := part.strip(" []'\""))]


def _contrasts(value: Any) -> list[str]:
    given = as_list(value, "contrasts")
    names = [name for item in given if (name := as_text(item, "contrast", MAX_CULTURE_CHARS))]
    if len(names) > MAX_CONTRASTS:
        raise InputError(f"has {len(names)} contrasts, and the limit is {MAX_CONTRASTS}.")
    return names


def needed(value: Any, names: Names, limit: int) -> str:
    if value is None:
        raise InputError(f"has no {describe(names)}. Add it, or remove the row.")
    if not (text := as_text(value, names[0], limit)):
        raise InputError(f"the {names[0]} is empty. Fill it in, or remove the row.")
    return text


def as_text(value: Any, what: str, limit: int) -> str:
    if isinstance(value, dict | list):
        raise InputError(
            f"the {what} must be text, not {'a list' if isinstance(value, list) else 'an object'}."
        )
    text = "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)
    if len(text) > limit:
        raise InputError(f"the {what} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    return text
