"""Telling a file's format, and reading it into rows."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from caredio_graph.files import delimited, documents
from caredio_graph.files.columns import PLAIN_WORDS, Names, has
from caredio_graph.files.rows import Row
from caredio_graph.files.text import decode, load
from caredio_graph.records import InputError

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".tab")
_TEXT = (".txt", ".md", "")
_WORKBOOKS = (".xlsx", ".xlsm")
STRUCTURED = (*_JSON, *_TABLES, *_WORKBOOKS)
_OPENS_AS_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')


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
    if suffix in _JSON or _OPENS_AS_JSON.match(text):
        return documents.read(text, needs)
    if suffix in _TABLES or len(needs) > 1 or _opens_with_header(text, needs):
        return delimited.read(text, needs)
    return (Row(f"line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _opens_with_header(text: str, needs: Sequence[Names]) -> bool:
    """Spreadsheets save tables as .txt too."""
    line = text.lstrip().partition("\n")[0]
    cells = [cell.strip('" ') for cell in re.split("[\t,;]", line)]
    return has([cell for cell in cells if "\t" in line or cell.casefold() not in PLAIN_WORDS], needs)
