"""Excel workbooks."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from caredio_graph.files import tables
from caredio_graph.files.columns import Names
from caredio_graph.files.rows import MAX_BYTES, MAX_MEGABYTES, Row
from caredio_graph.records import InputError

_ROWS_AT_ONCE = 256


def read(data: bytes, needs: Sequence[Names]) -> Iterator[Row]:
    """The rows of the one visible sheet that has the needed columns."""
    with _reading():
        grid = _grid(_sheet(data, needs))

    def more() -> list[Row]:
        with _reading():
            return list(islice(grid, _ROWS_AT_ONCE))

    return tables.named(chain.from_iterable(iter(more, [])), needs, separated=False)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or cell layer, with no common type
        raise InputError("is damaged, or not an Excel workbook. Save it as .xlsx or CSV.") from error


def _sheet(data: bytes, needs: Sequence[Names]) -> Any:
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_MEGABYTES} MB once unpacked. Split it.")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = [
        sheet
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
        and tables.header_index(list(islice(_grid(sheet), tables.HEADER_WITHIN)), needs) is not None
    ]
    if not sheets:
        raise tables.no_header(needs)
    if len(sheets) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise InputError(f"has several sheets that could be meant ({titles}). Hide or remove all but one.")
    return sheets[0]


def _grid(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    rows = enumerate(sheet.iter_rows(), 1)
    return tables.filled(
        Row(f"sheet {sheet.title!r}, row {n}", list(map(_value, cells))) for n, cells in rows
    )


def _value(cell: Any) -> Any:
    """What the cell shows, as a JSON value. An error such as #N/A is no value."""
    match value := cell.value:
        case _ if value is None or cell.data_type == "e":
            return ""
        case str():
            return unescape(value).replace("\r\n", "\n").strip()
        case bool():
            return value
        case int() | float() if cell.number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        case int() | float():
            return int(value) if value == int(value) else float(f"{value:.15g}")
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
        case _:
            return str(value)
