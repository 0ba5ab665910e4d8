"""Reading a whole file, with every fault named by its file and line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from caredio_graph.files import fields
from caredio_graph.files.columns import ANSWER, MESSAGES, QUESTION, Names
from caredio_graph.files.documents import strict
from caredio_graph.files.formats import read_rows
from caredio_graph.files.rows import Unreadable
from caredio_graph.files.text import decode, load
from caredio_graph.records import MAX_BRIEF_CHARS, InputError
from caredio_graph.settings import MAX_PAIRS, MAX_POOL

T = TypeVar("T")
Check = Callable[[Mapping[str, Any]], object]
"""Sees each row's fields as they were read, and raises InputError for a row that cannot be used."""


def read_pairs(path: str | Path, check: Check | None = None) -> list[dict[str, Any]]:
    """Each row's question and answer, any id, culture, language, contrasts and topic, and other columns."""
    return read(path, "pairs", fields.pair, [QUESTION + MESSAGES, ANSWER + MESSAGES], MAX_PAIRS, check)


def read_questions(path: str | Path) -> list[str]:
    """The question in each row or line, in order."""
    return read(path, "questions", fields.question, [QUESTION + MESSAGES], MAX_POOL)


def read_kept_questions(path: str | Path) -> list[dict[str, Any]]:
    """Each row's question, and any approved answer and topic."""
    return read(path, "questions", fields.kept_question, [QUESTION + MESSAGES], MAX_POOL)


def read_brief(path: str | Path) -> str:
    """A text file, whole."""
    path = Path(path)
    with naming(path):
        if (data := load(path)).startswith((b"PK\x03\x04", b"%PDF")):
            raise InputError("is not plain text. Save it as .txt or .md.")
        if not (text := fields.as_text(decode(data, path), "brief", MAX_BRIEF_CHARS)):
            raise InputError("is empty. Describe the assistant's role, product and fixed facts.")
    return text


def read(
    path: str | Path,
    what: str,
    convert: Callable[[Any], T],
    needs: Sequence[Names],
    most: int,
    check: Callable[[T], object] | None = None,
) -> list[T]:
    """Convert each row of a file that has the columns needed. `convert` raises InputError for a bad row."""
    return [item for _, item in placed(Path(path), what, convert, needs, most, check)]


def placed(
    path: Path,
    what: str,
    convert: Callable[[Any], T],
    needs: Sequence[Names],
    most: int,
    check: Callable[[T], object] | None = None,
) -> Iterator[tuple[str, T]]:
    """As `read`, with each row's file and line, for a fault that shows only beside other rows."""
    count = 0
    with naming(path):
        for count, (place, value) in enumerate(read_rows(path, needs), 1):
            if count > most:
                raise InputError(f"has more than the limit of {most:,} {what}. Split it.")
            try:
                item = convert(strict(value))
                if check:
                    check(item)
            except InputError as error:
                raise Unreadable(place, str(error)) from None
            yield f"{path}, {place}", item
        if not count:
            raise InputError(f"holds no {what}.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before what is wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{',' if isinstance(error, Unreadable) else ':'} {error}") from None
