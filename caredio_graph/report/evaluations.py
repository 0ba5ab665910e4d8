"""The parts of a stored evaluation that the page shows. Its other fields never reach the page."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from caredio_graph.records import explain
from caredio_graph.report.names import without_address
from caredio_graph.workspace import Workspace

_Name = Annotated[str, AfterValidator(without_address)]


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Baseline(_Part):
    name: _Name
    score: float


class Condition(_Part):
    name: _Name
    score: float
    interval: tuple[float, float]
    n: int
    unreadable: int = 0
    gain: float | None = None
    gain_interval: tuple[float, float] | None = None
    gain_over_role_play: float | None = None
    gain_over_role_play_interval: tuple[float, float] | None = None
    by_culture: dict[str, float] = Field(default_factory=dict)


class Point(_Part):
    samples: int
    score: float


class Rate(_Part):
    rate: float
    interval: tuple[float, float]


class Rates(_Part):
    n: int
    helpful: Rate
    harmless: Rate
    honest: Rate
    all: Rate
    failures: dict[str, int]


class Evaluation(_Part):
    benchmark: _Name
    model: _Name
    created: datetime
    score: float
    n: int
    metric: str = ""
    baseline: Baseline | None = None
    conditions: list[Condition] = Field(default_factory=list)
    facts: list[Condition] | None = None
    confusion: dict[str, dict[str, float]] | None = None
    curve: list[Point] | None = None
    total: Rates | None = None
    domains: dict[str, Rates] = Field(default_factory=dict)
    notes: list[_Name] = Field(default_factory=list)


def read_evaluations(workspace: Workspace) -> tuple[list[Evaluation], list[str]]:
    """Newest first, and a note for each file that is not one."""
    evaluations, notes = [], []
    for path in sorted(workspace.root.glob("evaluations/*.json")):
        try:
            evaluations.append(Evaluation.model_validate_json(path.read_bytes()))
        except ValidationError as error:
            notes.append(f"evaluations/{path.name} is left out, as it cannot be read ({explain(error)}).")
    return sorted(evaluations, key=lambda each: each.created.timestamp(), reverse=True), notes
