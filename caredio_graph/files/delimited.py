"""CSV and TSV, with whichever separator the header uses."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from caredio_graph.files import tables
from caredio_graph.files.columns import Names
from caredio_graph.files.rows import Row, Unreadable

_DECLARED = re.compile(r'"?sep=([^"\n ])"?[,;\t]*(?=\n)', re.IGNORECASE)
# The first never occurs in text, and wins a tie: in a file of one column, a comma is part of the item.
_SEPARATORS = "\0\t,;|"
_LINE = re.compile(r".*\n|.+")
_PROBED_CHARS = 65_536
# Text after a cell's closing quote. It shows a TSV file that quotes nothing, as Google Sheets saves it.
_UNQUOTED = re.compile(r'(?:^|\t)"[^"\t\n]+" *[^"\s]', re.MULTILINE)


def read(text: str, needs: Sequence[Names]) -> Iterator[Row]:
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _header_width(text, separator, needs))
        if not _header_width(text, separator, needs) and text.strip():
            raise tables.no_header(needs)
    return tables.named(_grid(text, separator, strict=True), needs, separated=True)


def _header_width(text: str, separator: str, needs: Sequence[Names]) -> int:
    grid = _grid(text[:_PROBED_CHARS], separator, strict=False)
    top = list(islice(tables.filled(grid), tables.HEADER_WITHIN))
    index = tables.header_index(top, needs)
    return 0 if index is None else len(top[index].value)


def _grid(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    lines = (found[0] for found in _LINE.finditer(text))  # a StringIO would take four bytes a character
    quote = None if separator == "\t" and _UNQUOTED.search(text) else '"'
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield Row(f"line {line}", [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        problem = (
            "a quote is not closed at the end of its cell. Close it, and double any quote inside a cell."
        )
        if "limit" in str(error):
            problem = f"a cell is over {csv.field_size_limit():,} characters. Shorten it, or close its quote."
        raise Unreadable(f"line {line}", problem) from None
