"""What every format is read into, and the limits that they share."""

from typing import Any, NamedTuple

from caredio_graph.records import InputError

MEGABYTE = 2**20
MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * MEGABYTE
MAX_COLUMNS = 1_000
MAX_NESTING = 32


class Row(NamedTuple):
    place: str
    """Where it starts, as its author would look for it: "line 3"."""
    value: Any


class Unreadable(InputError):
    """A fault at one place in a file. The reader adds the file's name."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
