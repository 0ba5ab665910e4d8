"""Writing examples in the formats that trainers and analysts read."""

import importlib.util
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from caredio_graph.files.examples import Example, reply
from caredio_graph.files.flat import Row, cell, flattened
from caredio_graph.files.sheets import write_sheet
from caredio_graph.records import InputError, Scores
from caredio_graph.workspace import replace_bytes, replace_file


def _chat(example: Example) -> Row:
    return {"messages": example.prompt + reply(example.sample.answer)}


def _preference(example: Example) -> Row:
    return {
        "prompt": example.prompt,
        "chosen": reply(example.sample.answer),
        "rejected": reply(example.worse),
    }


def _openai_preference(example: Example) -> Row:
    return {
        "input": {"messages": example.prompt},
        "preferred_output": reply(example.sample.answer),
        "non_preferred_output": reply(example.worse),
    }


def _flat(example: Example) -> Row:
    sample, other = example.sample, dict(example.other)
    row: Row = flattened(sample) | {
        "system": example.system,
        "verdict": sample.review.verdict if sample.review else "",
        "split": example.split,
    }
    # A scored pair is no sample, so its findings are among its other columns.
    if isinstance(given := other.get("scores"), dict) and given.keys() == Scores.model_fields.keys():
        row |= {k: v if isinstance(v, int | float) else None for k, v in other.pop("scores").items()}
    row["contested"] |= other.pop("contested", None) is True
    return row | {name: cell(value) for name, value in other.items() if row.get(name, "") == ""}


FORMATS: dict[str, Callable[[Example], Row]] = {
    "sft": _chat,
    "dpo": _preference,
    "openai": _chat,
    "openai-dpo": _openai_preference,
    "csv": _flat,
    "parquet": _flat,
}
PREFERENCES = ("dpo", "openai-dpo")
TABLES = ("csv", "parquet")


def format_for(name: str | None, out: Path | None) -> str:
    """The format named, or else the one that the file's name implies. It must suit the file."""
    suffix = out.suffix.lower() if out else ".jsonl"
    name = name or (suffix[1:] if suffix[1:] in TABLES else "sft")
    if name not in FORMATS:
        raise InputError(f"There is no format called {name!r}. There are: {', '.join(FORMATS)}.")
    suits = (f".{name}",) if name in TABLES else (".jsonl",) if "openai" in name else (".jsonl", ".parquet")
    if suffix not in suits:
        raise InputError(f"The {name} format needs --out with a name that ends in {' or '.join(suits)}.")
    if suffix == ".parquet" and not importlib.util.find_spec("pyarrow"):
        raise InputError("Parquet needs the 'parquet' extra: pip install 'caredio-graph[parquet]'.")
    return name


def lines(rows: Iterable[Row]) -> Iterable[str]:
    return (json.dumps(row, ensure_ascii=False) for row in rows)


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    """As JSON Lines, CSV or Parquet, by the file's name."""
    header = list(dict.fromkeys(name for row in rows for name in row))
    if path.suffix.lower() == ".jsonl":
        replace_file(path, lines(rows))
    elif path.suffix.lower() == ".csv":
        write_sheet(path, header, [[cell(row.get(name)) for name in header] for row in rows])
    else:
        import pyarrow
        import pyarrow.parquet

        numbers = dict.fromkeys(Scores.model_fields, pyarrow.float64())
        table = {name: pyarrow.array([row.get(name) for row in rows], numbers.get(name)) for name in header}
        data = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(pyarrow.table(table), data)
        replace_bytes(path, [data.getvalue().to_pybytes()])
