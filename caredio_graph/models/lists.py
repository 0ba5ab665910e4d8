"""Asking about many items in one call."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import ValidationError, create_model

from caredio_graph.models.gateway import Gateway, next_cap
from caredio_graph.models.shapes import Shape
from caredio_graph.models.spending import count, note_filtered
from caredio_graph.models.tasks import gather

T = TypeVar("T")
Item = Mapping[str, Any]

_FRAME_TOKENS = 40


class Entry(Shape):
    """The reply about one item."""

    id: int


E = TypeVar("E", bound=Entry)


class _Unchecked(Shape):
    items: list[Any]


@cache
def _list_of(entry: type[Entry]) -> type[Shape]:
    return create_model("Items", __base__=Shape, items=(list[entry], ...))  # type: ignore[valid-type]


def in_parts(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """The fewest runs of at most this length, as even as they can be."""
    parts = math.ceil(len(items) / most)
    return [items[len(items) * part // parts : len(items) * (part + 1) // parts] for part in range(parts)]


def listed(items: Sequence[Item]) -> str:
    """One JSON object a line, numbered from 1, so that no text can pass for another item or for an order."""
    rows = ({"id": id_, **{k: v for k, v in item.items() if v}} for id_, item in enumerate(items, 1))
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


@dataclass(frozen=True)
class Form(Generic[E]):
    """A prompt with an `items` field, which asks for `{"items": [...]}` with an entry for each."""

    prompt: str
    entry: type[E]
    at_once: int = 8
    temperature: float = 0

    async def ask(
        self,
        model: Gateway,
        values: Mapping[str, object],
        items: Sequence[Item],
        *,
        tokens: Callable[[Item], int],
        fits: Callable[[Item, E], bool] = lambda *_: True,
        draw: Sequence[object] = (),
    ) -> list[E | None]:
        """Each item's entry, of at most about `tokens`, or None for an abstention.

        An item without an entry that `fits` is asked about again alone, so that it costs no other its reply.
        """

        async def attempt(part: Sequence[Item], number: int, spare: int) -> list[E | None]:
            cap = _FRAME_TOKENS + sum(map(tokens, part)) + spare
            fields, shape = {**values, "items": listed(part)}, _list_of(self.entry)
            reply = await model.attempt(self.prompt, fields, number, cap, self.temperature, draw, shape)
            given = {} if reply.filtered else self._entries(reply.text)
            found = [
                e if (e := given.get(id_)) and fits(item, e) else None for id_, item in enumerate(part, 1)
            ]
            missing = [row for row, entry in enumerate(found) if entry is None]
            count(unparsed=bool(missing) and not reply.filtered)
            if number or (reply.filtered and len(part) == 1):
                count(abstentions=len(missing))
                if reply.filtered:
                    note_filtered()
                return found
            again = await gather(attempt([part[row]], 1, next_cap(reply, cap) - cap) for row in missing)
            for row, [entry] in zip(missing, again, strict=True):
                found[row] = entry
            return found

        parts = await gather(attempt(part, 0, 0) for part in in_parts(items, self.at_once))
        return [entry for part in parts for entry in part]

    def _entries(self, text: str) -> dict[int, E]:
        """By id. Where two entries have one id, there is no telling which is meant."""
        entries = []
        for each in whole.items if (whole := _Unchecked.read(text)) else ():
            with suppress(ValidationError):
                entries.append(self.entry.model_validate(each))
        ids = Counter(entry.id for entry in entries)
        return {entry.id: entry for entry in entries if ids[entry.id] == 1}
