"""A sample as one row of a table, and back."""

import json
from collections.abc import Mapping
from typing import Any

from caredio_graph.records import InputError, Sample, Scores

Row = dict[str, Any]

_AS_TEXT = ("model", "brief", "approved", "starting_question", "stopped")
_AS_NAMES = ("contrasts", "judges")
# Under these names, no reader takes a model's estimates for a survey's shares.
_AS_JSON = ("claims", "grades", "neighbour")


def cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def flattened(sample: Sample) -> Row:
    fields = sample.model_dump()
    return {
        **{name: fields[name] for name in ("id", "culture", "language", "topic", "question", "answer")},
        **fields["scores"],
        **{name: fields[name] for name in ("contested", "voice")},
        **{name: ", ".join(fields[name]) for name in _AS_NAMES},
        **{name: cell(fields[name] or None) for name in (*_AS_JSON, *_AS_TEXT)},
    }


def unflattened(row: Mapping[str, Any]) -> Row:
    """A built sample's row with its fields as JSON has them. Any other row stays as it is."""
    names = (*Scores.model_fields, *_AS_NAMES, *_AS_JSON, "contested", "starting_question")
    if not (all(isinstance(row.get(name), str) for name in names) and row["starting_question"]):
        return dict(row)
    fields = {name: value for name, value in row.items() if value != "" or name not in Sample.model_fields}
    fields["scores"] = {name: fields.pop(name) or None for name in Scores.model_fields}
    fields |= {name: row[name].split(", ") for name in _AS_NAMES if row[name]}
    for name in _AS_JSON & fields.keys():
        try:
            fields[name] = json.loads(row[name])
        except (ValueError, RecursionError):
            raise InputError(f"its '{name}' is not the JSON that was exported. Empty the cell.") from None
    return fields
