"""The review graph's input, state and output."""

from typing import Any, Literal

from pydantic import Field, model_validator

from caredio_graph.cultures import Culture
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_CULTURE_CHARS,
    MAX_QUESTION_CHARS,
    Record,
    Sample,
    Usage,
)
from caredio_graph.runtime import Input, Tally
from caredio_graph.settings import MAX_PAIRS

_MAX_NAME_CHARS = 200


class Verdict(Record):
    """What a reviewer says of one sample. A bare word serves for the verdict alone."""

    id: str = Field("", max_length=_MAX_NAME_CHARS)
    """The sample's id. The reply to an interrupt needs none."""
    verdict: Literal["accept", "edit", "reject", "skip", "stop"]
    """With skip it stays unreviewed, and stop ends the review."""
    question: str = Field("", max_length=MAX_QUESTION_CHARS)
    """With edit, the new question, if it changes."""
    answer: str = Field("", max_length=MAX_ANSWER_CHARS)
    """With edit, the new answer, if it changes."""
    consensus: int | None = Field(None, ge=1, le=5)
    """How widely the culture shares it, from 1 to 5."""
    salience: int | None = Field(None, ge=1, le=5)
    """How much it sets the culture apart, from 1 to 5."""
    comment: str = Field("", max_length=MAX_QUESTION_CHARS)

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, value: Any) -> Any:
        return {"verdict": value.strip().casefold()} if isinstance(value, str) else value


class ReviewInput(Record):
    """Whose samples to review."""

    culture: Input[str] = Field(max_length=MAX_CULTURE_CHARS)
    """A country by name or code, or a profile's name. With a language, as in 'Japan:ja', only that one's."""
    limit: Input[int] = Field(20, ge=0, le=MAX_PAIRS)
    """The most samples to ask about, one interrupt each."""
    verdicts: Input[list[Verdict] | None] = Field(None, max_length=MAX_PAIRS)
    """Verdicts that you already have, each with its sample's id. With these, nothing is asked."""
    reviewer: Input[str] = Field("", max_length=_MAX_NAME_CHARS)
    """A name to keep with the verdicts."""


class Correlation(Record):
    """Spearman's rank correlation between a score and a rating."""

    n: int
    value: float | None = None
    """Null with fewer than four ratings, or if all are the same."""
    interval: tuple[float, float] | None = None
    """95%, by Fisher's transformation."""


class Agreement(Record):
    """How the judges' scores stand against all of a culture's reviews so far."""

    accepted: int
    edited: int
    rejected: int
    auc: float | None
    """The chance that an accepted sample had a higher Δ than an edited or rejected one; 0.5 is chance."""
    consensus: Correlation
    """Of representativeness with the reviewers' consensus."""
    salience: Correlation
    """Of distinctiveness with the reviewers' salience."""


class ReviewOutput(Record):
    """What this run recorded, and how well the panel has agreed with the reviewers."""

    reviewed: list[Sample] = Field(default=[])
    """The samples as their reviewer left them."""
    waiting: int = 0
    """Samples that have no review yet."""
    agreement: Agreement | None = None
    """Over all of the culture's reviews."""
    usage: Tally = Usage()
    """The run's embedding tokens."""


class ReviewState(ReviewOutput):
    subject: Culture
    spec: str
    signed: str = ""
    queue: list[str] = Field(default=[])
    """The ids still to ask about."""


# The types that a checkpointer must be allowed to load.
CHECKPOINTED = (Agreement, Culture, Sample, Usage)
