"""The optimize graph's input, state and output."""

from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.judges.panel import Calibration
from caredio_graph.judges.run import Input, Tally
from caredio_graph.records import (
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_TOPIC_CHARS,
    Candidate,
    QuestionText,
    Record,
    Round,
    Sample,
    Usage,
)


class OptimizeInput(Record):
    """One question to optimise for one culture."""

    culture: Input[str] = Field(max_length=MAX_CULTURE_CHARS)
    """A country by name or code, or a profile's name. Add a language as in 'Japan:ja'."""
    question: Input[QuestionText]
    """The starting question."""
    contrasts: Input[list[str]] = Field(default=[], max_length=MAX_CONTRASTS)
    """The cultures to tell it from. Default: its near neighbours."""
    topic: Input[str] = Field("", max_length=MAX_TOPIC_CHARS)
    """A label for the sample."""
    save: Input[bool] = False
    """Whether to store the result as an exemplar."""


class Assignment(OptimizeInput):
    """A question from a build, with what the build fixed at its start."""

    as_of: Input[float]
    """The moment whose exemplars count for diversity."""
    calibration: Input[Calibration | None] = None
    """The panel's weights."""


class OptimizeOutput(Record):
    """The best sample, and every round that led to it."""

    sample: Sample | None = None
    """The best pair of all rounds; null if none was good enough."""
    reason: str | None = None
    """Why there is no sample."""
    rounds: list[Round] = Field(default=[])
    """Each round's candidates, votes and scores."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Job(Record):
    """What stays fixed through the loop."""

    cultures: list[Culture]
    """The culture, and then its contrasts."""
    question: str
    topic: str
    save: bool
    as_of: float
    calibration: Calibration | None


class OptimizeState(OptimizeOutput):
    job: Job
    next_question: str | None
    """What the next round asks; null once the loop has ended."""
    practice: str
    """The recalled practice that the next question was written for, if any."""
    earlier: Candidate | None
    """The best answer so far, which the next round revises."""
    current: Round | None
    """The round in progress."""
