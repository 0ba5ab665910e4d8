"""From a workspace or a file to a dataset in another tool's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from caredio_graph.files import exports
from caredio_graph.files.card import card
from caredio_graph.files.examples import Example
from caredio_graph.records import InputError
from caredio_graph.settings import Settings
from caredio_graph.train.data import Data, Selection
from caredio_graph.train.sources import settings_of
from caredio_graph.workspace import replace_file


@dataclass(frozen=True)
class Export:
    rows: list[dict[str, Any]]
    """What the file holds."""
    card: Path | None
    notes: list[str]
    """What was left out, and what to look out for."""


def export_dataset(
    data: str | Path | None = None,
    *,
    out: str | Path | None = None,
    format: str | None = None,
    cultures: Sequence[str] = (),
    role_play: bool = False,
    system: str = "",
    brief: str = "",
    split: str | None = None,
    **settings: Any,
) -> Export:
    """Turn a file, or else the workspace's datasets, into rows. With `out`, write them and a dataset card.

    The formats are sft, dpo, openai, openai-dpo, csv and parquet. Other keywords are fields of `Settings`.
    """
    selection, given = Selection.of(data, cultures, role_play, system, brief), Settings.read(**settings)
    path = Path(out).expanduser() if out else None
    form = exports.format_for(format, path)
    if path:
        _check(path.resolve(), selection.data, given.workspace.expanduser().resolve())
    found = Data(selection, given)
    examples = found.examples if form in exports.TABLES and not split else _part(found, split)
    examples = found.preferences(examples) if form in exports.PREFERENCES else found.answers(examples)
    rows = [exports.FORMATS[form](example) for example in examples]
    if path is None:
        return Export(rows, None, found.notes)
    ids, datasets = {example.sample.id for example in examples}, found.sources.datasets
    used = (file for file, samples in datasets.items() if any(sample.id in ids for sample in samples))
    text = card(path.name, form, examples, {file.stem: own for file in used if (own := settings_of(file))})
    path.parent.mkdir(parents=True, exist_ok=True)
    exports.write_rows(path, rows)
    replace_file(beside := path.with_name(f"{path.name}.card.md"), [text])
    return Export(rows, beside, found.notes)


def _check(out: Path, data: Path | None, workspace: Path) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file in it.")
    if (data and out == data.resolve()) or out.parent == workspace / "datasets":
        raise InputError(
            f"Writing to {out} could replace the data that is being exported. Name another file."
        )


def _part(found: Data, split: str | None) -> list[Example]:
    """A curated dataset's held-out rows never reach a training file unless they are asked for."""
    if not (part := [e for e in found.examples if (e.split or "train") == (split or "train")]):
        there = ", ".join(sorted({example.split or "train" for example in found.examples}))
        raise InputError(f"No row is in the split {split or 'train'!r}. Give --split with one of: {there}.")
    if not split and (others := len(found.examples) - len(part)):
        found.notes.append(f"Left out {others:,} rows outside the train split. Export those with --split.")
    return part
