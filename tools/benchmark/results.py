"""Measurements as rows: their ratios, their table and their file."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

Row = dict[str, Any]


def ratios(row: Row, other: Row, names: Iterable[str], *, to: str) -> Row:
    return {f"{n}_to_{to}": row[n] / other[n] for n in names if row[n] is not None and other[n]}


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value or "")


def report(rows: Sequence[Row], out: Path | None) -> None:
    """Print a column for each row, headed by its first value, and append the rows to a file."""
    heading, *names = dict.fromkeys(n for row in rows for n, v in row.items() if not isinstance(v, dict))
    columns = (Column(_cell(row[heading]), justify="right") for row in rows)
    table = Table(heading, *columns, title="Simulated", box=box.SIMPLE_HEAD)
    for name in names:
        table.add_row(name.replace("_", " "), *(_cell(row.get(name)) for row in rows))
    Console().print(table)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("a", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)
