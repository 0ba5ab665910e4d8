"""Telling a file's format, and reading it into rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from caredio_graph.files import delimited, documents
from caredio_graph.files.columns import PLAIN_WORDS, Names, has
from caredio_graph.files.rows import Row
from caredio_graph.files.tables import HEADER_WITHIN
from caredio_graph.files.text import decode, load
from caredio_graph.records import InputError

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".tab")
_TEXT = (".txt", ".md", "")
_WORKBOOKS = (".xlsx", ".xlsm")
STRUCTURED = (*_JSON, *_TABLES, *_WORKBOOKS)
_OPENS_AS_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n) *```\s*", re.DOTALL)
_FILLED_LINE = re.compile(r"\S.*")
# A heading or a rule, whole, or what marks an item of a list.
_MARKDOWN = re.compile(r"^ *(#+ .*|[-=*_]{3,} *$|([-*+]|\d+[.)]) )", re.MULTILINE)


def read_rows(path: Path, needs: Sequence[Names]) -> Iterator[Row]:
    """Each row as a dict of fields, or as a bare value if the file is a plain list."""
    data, suffix = load(path), path.suffix.lower()
    if suffix not in (*STRUCTURED, *_TEXT):
        raise InputError(
            f"{suffix} files cannot be read. Save it as .jsonl, .json, .csv, .tsv, .xlsx or .txt."
        )
    if suffix in _WORKBOOKS or data.startswith(b"PK\x03\x04"):
        from caredio_graph.files import workbooks  # openpyxl is slow to import

        return workbooks.read(data, needs)
    text = decode(data, path)
    if fenced := _FENCED.fullmatch(text):  # pasted from a chat
        text = fenced[1] + fenced[2]
    if suffix in _JSON or _OPENS_AS_JSON.match(text):
        return documents.read(text, needs)
    if suffix in _TABLES or len(needs) > 1 or _has_header(text, needs):
        return delimited.read(text, needs)
    if suffix == ".md":
        text = _MARKDOWN.sub("", text)
    return (Row(f"line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _has_header(text: str, needs: Sequence[Names]) -> bool:
    """Spreadsheets save tables as .txt too. Only tabs show a header that is under a title."""
    top = (found[0] for found in islice(_FILLED_LINE.finditer(text), HEADER_WITHIN))
    for number, line in enumerate(top):
        cells = [cell.strip('" ') for cell in re.split("[\t,;]", line)]
        if "\t" not in line:
            is_sentence = line.rstrip().endswith((".", "?", "!"))
            cells = [] if number or is_sentence else [c for c in cells if c.casefold() not in PLAIN_WORDS]
        if has(cells, needs):
            return True
    return False
