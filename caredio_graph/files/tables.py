"""From a grid of cells to named fields: finding the header, and matching each row to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from caredio_graph.files.columns import PLAIN_WORDS, Names, describe, fold, has
from caredio_graph.files.rows import MAX_COLUMNS, Row, Unreadable
from caredio_graph.records import InputError

HEADER_WITHIN = 20


def filled(grid: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold something."""
    return (row for row in grid if any(cell != "" for cell in row.value))


def header_index(top: Sequence[Row], needs: Sequence[Names]) -> int | None:
    """The first row that names the needed columns. One with a lone cell may be a title, so it comes last."""
    lone = None
    for index, row in enumerate(top):
        if has(row.value, needs):
            names = [fold(cell) for cell in row.value if cell != ""]
            if len(names) > 1:
                return index
            if lone is None and (index == 0 or names[0] not in PLAIN_WORDS):
                lone = index
    return lone


def no_header(needs: Sequence[Names]) -> InputError:
    columns = " and ".join(map(describe, needs))
    return InputError(f"has no header with {columns} in its first {HEADER_WITHIN} rows. Name the columns.")


def named(grid: Iterable[Row], needs: Sequence[Names], *, separated: bool) -> Iterator[Row]:
    """Each row under the header, as a dict. Where cells are `separated`, one past the header is misplaced."""
    rows = filled(grid)
    top = list(islice(rows, HEADER_WITHIN))
    if not top:
        return
    if (index := header_index(top, needs)) is None:
        raise no_header(needs)
    header = top[index]
    names = [str(cell).replace("\ufeff", "").strip() for cell in header.value]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise Unreadable(header.place, f"two columns are called '{twice[0]}'. Rename one.")
    width, folded = len(names), list(_plain(names))
    while not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise Unreadable(header.place, f"has more than the limit of {MAX_COLUMNS:,} columns. Remove some.")
    for place, cells in chain(top[index + 1 :], rows):
        if _is_header(cells, folded):  # files joined end to end
            continue
        if separated and any(cell != "" for cell in cells[width:]):
            raise Unreadable(
                place,
                f"has more cells than the header's {width}. "
                "Put quotes round text that holds the separator, or name the extra column.",
            )
        fields = {}
        for number, (name, cell) in enumerate(zip_longest(names, cells, fillvalue=""), 1):
            if name or cell != "":
                fields[name or f"column {number}"] = cell
        yield Row(place, fields)


def _is_header(cells: Iterable[object], folded: Sequence[str]) -> bool:
    return all(cell == name for cell, name in zip_longest(_plain(cells), folded))


def _plain(cells: Iterable[object]) -> Iterator[str]:
    return filter(None, (str(cell).strip("\ufeff ").casefold() for cell in cells))
