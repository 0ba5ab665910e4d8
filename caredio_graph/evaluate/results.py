"""What an evaluation finds, and its file in the workspace."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from caredio_graph.records import Record, Usage, digest
from caredio_graph.runtime import Tally
from caredio_graph.scoring.statistics import Interval
from caredio_graph.workspace import Workspace, replace_file


class Baseline(Record):
    """What takes no knowledge of any culture to score."""

    name: str
    score: float


class Condition(Record):
    """One way of answering, on the same items as the others. Intervals are 95%."""

    name: str
    score: float
    interval: Interval
    n: int
    unreadable: int = 0
    """Replies, the model's or a judge's, that could not be read. They stay in the score."""
    gain: float | None = None
    """Over the first condition."""
    gain_interval: Interval | None = None
    gain_over_role_play: float | None = None
    gain_over_role_play_interval: Interval | None = None
    by_culture: dict[str, float] = Field(default={})
    measures: dict[str, float] = Field(default={})
    """The means of the benchmark's other figures, such as `modal_agreement`."""


class Point(Record):
    samples: int
    score: float


class Answer(Record):
    """How one condition did on one item."""

    condition: str
    culture: str
    question: str
    reply: str
    score: float
    unreadable: int = 0
    measures: dict[str, float] = Field(default={})
    fault: str | None = None
    """Why the reply does not keep the facts."""


class Evaluation(Record):
    """A comparison of conditions."""

    benchmark: str
    model: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    score: float
    """The last condition's, from 0 to 1."""
    n: int
    """Items scored."""
    unreadable: int = 0
    """The last condition's."""
    metric: str = ""
    baseline: Baseline | None = None
    conditions: list[Condition]
    facts: list[Condition] | None = None
    """For an assistant: the share of replies that keep the facts, where any were given."""
    confusion: dict[str, dict[str, float]] | None = None
    """The score when aligned to the row's culture, on the items of the column's."""
    curve: list[Point] | None = None
    """The score with only each culture's best so many exemplars."""
    judges: list[str] = Field(default=[])
    seed: int = 0
    skipped: dict[str, int] = Field(default={})
    """Rows of the data that cannot be scored, by reason."""
    notes: list[str] = Field(default=[])


class EvaluationOutput(Record):
    """An evaluation, and every answer behind it."""

    evaluation: Evaluation | None = None
    answers: list[Answer] = Field(default=[])
    file: str = ""
    """The evaluation's file within the workspace. Beside it, an .answers.jsonl file has the answers."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


def save_evaluation(
    workspace: Workspace, record: BaseModel | Mapping[str, Any], answers: Sequence[BaseModel] = ()
) -> str:
    """Write any record that has a `benchmark`, and return its place in the workspace. It blocks.

    The name comes from the findings, so a repeated evaluation replaces its own file.
    """
    fields = record.model_dump(mode="json") if isinstance(record, BaseModel) else dict(record)
    findings = {key: value for key, value in fields.items() if key not in ("created", "usage")}
    name = "-".join([*re.findall("[a-z0-9]+", fields["benchmark"].lower()), digest(findings)[:8]])
    if answers:
        lines = (answer.model_dump_json() for answer in answers)
        replace_file(workspace.path("evaluations", f"{name}.answers.jsonl"), lines)
    text = json.dumps(fields, ensure_ascii=False, allow_nan=False, indent=2)
    replace_file(workspace.path("evaluations", f"{name}.json"), [text])
    return f"evaluations/{name}.json"
