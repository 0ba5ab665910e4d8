"""Checked values from a row of a benchmark's file."""

from typing import Any

from caredio_graph.files import fields
from caredio_graph.files.columns import Names
from caredio_graph.records import MAX_ANSWER_CHARS, InputError


def value(row: Any, *names: str) -> Any:
    if not isinstance(row, dict):
        raise InputError(f"must be an object with '{names[0]}'. Check that this is the benchmark's file.")
    if (found := optional(row, *names)) is None:
        raise InputError(f"has no '{names[0]}'. Check that this is the benchmark's file.")
    return found


def optional(row: Any, *names: str) -> Any:
    return fields.take(dict(row), names) if isinstance(row, dict) else None


def text(row: Any, *names: str) -> str:
    return fields.needed(value(row, *names), names, MAX_ANSWER_CHARS)


def listed(found: Any, what: str) -> list[Any]:
    if not isinstance(found, list):
        raise InputError(f"the {what} must be a list.")
    return found


def mapping(found: Any, what: str) -> dict[Any, Any]:
    if not isinstance(found, dict):
        raise InputError(f"the {what} must be an object.")
    return found


def needs(*names: str) -> list[Names]:
    return [(name,) for name in names]
