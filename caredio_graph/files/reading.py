"""Reading a whole file, with every fault named by its file and line."""

import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from caredio_graph.cultures.taxonomy import Taxonomy, unesco
from caredio_graph.files import fields
from caredio_graph.files.columns import ANSWER, MESSAGES, QUESTION, TOPIC, Names
from caredio_graph.files.documents import strict
from caredio_graph.files.formats import read_rows
from caredio_graph.files.rows import Unreadable
from caredio_graph.files.text import decode, load
from caredio_graph.records import MAX_BRIEF_CHARS, InputError, explain
from caredio_graph.settings import MAX_PAIRS, MAX_POOL

T = TypeVar("T")


def read_pairs(path: Path) -> list[dict[str, Any]]:
    """Each row's question and answer, any id, culture, contrasts and topic, and its other columns."""
    return read(path, "pairs", fields.pair, [QUESTION + MESSAGES, ANSWER + MESSAGES], MAX_PAIRS)


def read_questions(path: Path) -> list[str]:
    """The question in each row or line, in order."""
    return read(path, "questions", fields.question, [QUESTION + MESSAGES], MAX_POOL)


def read_kept_questions(path: Path) -> list[dict[str, Any]]:
    """Each row's question, and any approved answer and topic."""
    return read(path, "questions", fields.kept_question, [QUESTION + MESSAGES], MAX_POOL)


def read_brief(path: Path) -> str:
    """A text file, whole."""
    try:
        if (data := load(path)).startswith((b"PK\x03\x04", b"%PDF")):
            raise InputError("is not plain text. Save it as .txt or .md.")
        if not (text := fields.as_text(decode(data), "brief", MAX_BRIEF_CHARS)):
            raise InputError("is empty. Describe the assistant's role, product and fixed facts.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return text


def read_topics(path: Path) -> list[str]:
    """The topic in each row or line, or a taxonomy's subdomains. `unesco` names the built-in taxonomy."""
    if str(path).casefold() == "unesco" and not path.is_file():
        return unesco().topics
    if path.suffix.lower() == ".toml":
        return read_taxonomy(path).topics
    return read(path, "topics", fields.topic, [TOPIC], MAX_POOL)


def read_taxonomy(path: Path) -> Taxonomy:
    """A TOML file of domains."""
    try:
        return Taxonomy.model_validate(tomllib.loads(decode(load(path))))
    except tomllib.TOMLDecodeError as error:
        problem = f"is not valid TOML: {error}."
    except ValidationError as error:
        problem = f"is not a taxonomy. {explain(error)}."
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    raise InputError(f"{path}: {problem} Start from the output of `caredio taxonomy`.")


def read(path: Path, what: str, convert: Callable[[Any], T], needs: Sequence[Names], most: int) -> list[T]:
    """Convert each row of a file that has the columns needed. `convert` raises InputError for a bad row."""
    items: list[T] = []
    try:
        for place, value in read_rows(path, needs, most):
            if len(items) == most:
                raise InputError(f"has more than the limit of {most:,} {what}. Split it.")
            try:
                items.append(convert(strict(value)))
            except InputError as error:
                raise Unreadable(place, str(error)) from None
    except InputError as error:
        raise InputError(f"{path}{',' if isinstance(error, Unreadable) else ':'} {error}") from None
    if not items:
        raise InputError(f"{path}: holds no {what}.")
    return items
