"""Writing a table that people open in a spreadsheet, where every cell must stay text."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from caredio_graph.records import InputError
from caredio_graph.workspace import replace_bytes

# A spreadsheet takes such a cell of a CSV file for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"\A(?!-\d+(?:\.\d+)?(?:e-?\d+)?\Z)(?='*\s*[=+\-@])")
_GUARDED = re.compile(r"\A'(?='*\s*[=+\-@])")
# What XML cannot hold.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_WIDEST = 70


def unguarded(text: str) -> str:
    """A cell without the apostrophe that `write_sheet` put before it."""
    return _GUARDED.sub("", text)


def same_text(first: str, second: str) -> bool:
    """Whether two texts differ only in what a spreadsheet changes by itself."""
    return _CONTROL.sub(" ", unguarded(first)).split() == _CONTROL.sub(" ", unguarded(second)).split()


def write_sheet(path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """As xlsx, CSV or TSV, by the file's name."""
    table, suffix = (
        [[_CONTROL.sub(" ", cell) for cell in row] for row in (header, *rows)],
        path.suffix.lower(),
    )
    if suffix == ".xlsx":
        replace_bytes(path, [_workbook(table)])
    elif suffix in _SEPARATORS:
        text = io.StringIO()
        csv.writer(text, delimiter=_SEPARATORS[suffix], quoting=csv.QUOTE_ALL).writerows(
            [_FORMULA.sub("'", cell) for cell in row] for row in table
        )
        replace_bytes(path, [text.getvalue().encode("utf-8-sig")])  # Excel needs the mark to read UTF-8
    else:
        raise InputError(f"Name the sheet {path.with_suffix('.xlsx')} or {path.with_suffix('.csv')}.")


def _workbook(table: Sequence[Sequence[str]]) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book, data, wrapped = openpyxl.Workbook(), io.BytesIO(), Alignment(wrap_text=True, vertical="top")
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    for column, texts in enumerate(zip(*table, strict=True), 1):
        sheet.column_dimensions[get_column_letter(column)].width = min(max(map(len, texts)) + 3, _WIDEST)
        for row, text in enumerate(texts, 1):
            if text:
                cell = sheet.cell(row, column, text)
                cell.data_type, cell.alignment = "s", wrapped
    book.save(data)
    return data.getvalue()
