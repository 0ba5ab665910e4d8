"""Data goes to stdout or to a file, as UTF-8 JSON Lines."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from caredio_graph.records import InputError
from caredio_graph.workspace import replace_file


def check(out: Path | None, *others: Path | None) -> None:
    """Refuse an output file that cannot be written, or that would replace another, before any work."""
    if out is None:
        return
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as {out / 'data.jsonl'}.")
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"The output is JSON Lines. Name it {out.with_suffix('.jsonl')}.")
    if any(other and other.resolve() == out.resolve() for other in others):
        raise InputError(f"Writing to {out} would replace another file of this command. Name a new file.")
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"Cannot write to {out}. Choose another place.")


def write(records: Sequence[BaseModel], out: Path | None, *, even_if_empty: bool = False) -> None:
    """With no records, an existing file stays as it is, unless an empty list is itself the finding."""
    lines = [record.model_dump_json() for record in records]
    if out is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    elif out.exists() and not out.is_file():  # a pipe or a device
        out.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    elif lines or (even_if_empty and out.exists()):
        replace_file(out.resolve(), lines)
