"""Which slot of the attention cache holds which token, with equal prefixes stored once."""

from collections.abc import Iterable, Sequence

import numpy as np


class PrefixTree:
    """A tree of tokens over a fixed number of slots. A sequence is a path of slots from the root."""

    def __init__(self, size: int) -> None:
        self.free = list(range(size - 1, -1, -1))
        self._children: dict[tuple[int, int], int] = {}
        self._used = np.zeros(size, dtype=np.int64)
        self._clock = 0

    def extend(self, path: list[int], tokens: Sequence[int]) -> int:
        """Add the slots of `tokens` to `path`; return how many at its end are new."""
        new = 0
        for token in tokens:
            key = (path[-1] if path else -1, token)
            if key not in self._children:
                self._children[key] = self.free.pop()
                new += 1
            path.append(self._children[key])
        self._touch(path)
        return new

    def make_room(self, wanted: int, in_use: Iterable[list[int]]) -> None:
        """Forget the least recently used tokens until `wanted` slots are free. The rest must fit."""
        if len(self.free) >= wanted:
            return
        self._touch([slot for path in in_use for slot in path])
        # A token is touched with all its ancestors, so a cut by age never orphans a branch.
        cut = np.partition(self._used, wanted - 1)[wanted - 1]
        for key, slot in list(self._children.items()):
            if self._used[slot] <= cut:
                del self._children[key]
                self._used[slot] = 0
                self.free.append(slot)

    def _touch(self, slots: list[int]) -> None:
        self._clock += 1
        self._used[slots] = self._clock
