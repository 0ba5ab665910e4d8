"""JSON and JSON Lines. Both are read as a run of JSON values, so either may carry the other's extension."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import ConfigDict, model_validator

from caredio_graph.files.columns import ANSWER, MESSAGES, QUESTION, Names, fold, has
from caredio_graph.files.rows import MAX_NESTING, Row, Unreadable
from caredio_graph.records import InputError, Record

_NEXT_VALUE = re.compile(r"[^\s\ufeff,]")
_NEXT_MEMBER = re.compile(r"[^\s,:]")
_SURROGATE = re.compile("[\ud800-\udfff]")
TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep. Flatten it."


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(members)) < len(members):
        [(key, _)] = Counter(key for key, _ in members).most_common(1)
        raise InputError(f"has the key {key!r} twice in one object. Remove one.")
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_object)
# Finds where values end. What is wrong inside one is reported later, with that row's line.
_SKIMMER = json.JSONDecoder(parse_int=str)


def read(text: str, needs: Sequence[Names]) -> Iterator[Row]:
    line, counted = 1, 0
    for start in _row_starts(text, needs):
        line, counted = line + text.count("\n", counted, start), start
        yield Row(f"line {line}", _decode(_DECODER, text, start)[0])


def strict(value: Any, depth: int = 1) -> Any:
    """The value as strict JSON can hold it: NaN and infinity become null."""
    if isinstance(value, str) and _SURROGATE.search(value):
        raise InputError("holds half of a character, such as an emoji that was cut in two. Remove it.")
    if isinstance(value, dict | list) and depth > MAX_NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(value, dict):
        return {strict(key): strict(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class OpenRecord(Record):
    """A row whose other fields pass through. They must be fit to write, before any work is paid for."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _can_be_written(self) -> Self:
        strict(self.model_extra)
        return self


def _row_starts(text: str, needs: Sequence[Names]) -> Iterator[int]:
    """Where each row begins: at each value, or inside a list or wrapper that is the file's only value."""
    position = 0
    while found := _NEXT_VALUE.search(text, position):
        value, end = _decode(_SKIMMER, text, found.start())
        alone = position == 0 and not _NEXT_VALUE.search(text, end)
        if alone and isinstance(value, list):
            yield from _members(text, found.start())
        elif alone and isinstance(value, dict) and _is_wrapper(value, needs):
            lists = [start for start in _members(text, found.start()) if text[start] == "["]
            if len(lists) > 1:
                keys = ", ".join(repr(key) for key, item in value.items() if isinstance(item, list))
                raise InputError(f"holds several lists that could be meant ({keys}). Keep one.")
            yield from _members(text, lists[0])
        else:
            yield found.start()
        position = end


def _is_wrapper(document: dict[str, Any], needs: Sequence[Names]) -> bool:
    """Whether an object holds the list of rows, rather than being the one row of a JSON Lines file."""
    lists = {key: item for key, item in document.items() if isinstance(item, list)}
    if any(fold(key) in MESSAGES or _is_chat(item) for key, item in lists.items()):
        return False
    # A sample's `claims` and `evidence` would pass for lists of notes.
    if has([key for key, item in document.items() if isinstance(item, str)], [QUESTION, ANSWER]):
        return False
    # Beside a list called "topics", a "name" is the list's own.
    is_row = any(has(document, [names]) for names in needs)
    return bool(lists) and (has(lists, needs[:1]) or not is_row or _holds_rows(lists, needs))


def _is_chat(items: list[Any]) -> bool:
    return any(isinstance(item, dict) and has(item, [("role",), ("content",)]) for item in items[:1])


def _holds_rows(lists: dict[str, list[Any]], needs: Sequence[Names]) -> bool:
    return any(items and isinstance(items[0], dict) and has(items[0], needs) for items in lists.values())


def _members(text: str, start: int) -> Iterator[int]:
    """Where each item of a valid list begins, or each key and value of a valid object."""
    position = start + 1
    while (found := _NEXT_MEMBER.search(text, position)) and found[0] not in "]}":
        yield found.start()
        position = _decode(_SKIMMER, text, found.start())[1]


def _decode(decoder: json.JSONDecoder, text: str, start: int) -> tuple[Any, int]:
    try:
        return decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # A row that is not closed only fails on the next line, which is not the one to mend.
        unclosed = (
            text[start] == "{" and error.colno == 1 and text[start : error.pos].strip().count("\n") == 0
        )
        where = "" if unclosed and error.pos > start else f", column {error.colno}"
        start = error.pos if where else start
        problem = f"is not valid JSON ({error.msg.removesuffix(' at')}{where})."
    except RecursionError:
        problem = TOO_DEEP
    except InputError as error:
        problem = str(error)
    except ValueError:
        problem = "holds a number with too many digits. Put it in quotes."
    line = text.count("\n", 0, start) + 1
    raise Unreadable(f"line {line}", problem)
