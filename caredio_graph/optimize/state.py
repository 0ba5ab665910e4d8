"""The optimize graph's input, state and output."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.judges.pair import Grounds, Pair
from caredio_graph.judges.panel import Calibration
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_BRIEF_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_TOPIC_CHARS,
    Candidate,
    Evidence,
    QuestionText,
    Record,
    Round,
    Sample,
    Usage,
)
from caredio_graph.runtime import Input, Tally

Part = Literal["all", "round", "finish"]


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
    brief: Input[str] = Field("", max_length=MAX_BRIEF_CHARS)
    """Your assistant's role, product and fixed facts. With it, the answer is that assistant's reply."""
    approved: Input[str] = Field("", max_length=MAX_ANSWER_CHARS)
    """An answer of your own, to be localised with its facts intact. The question is then kept."""
    keep_question: Input[bool] = False
    """Whether to leave the question as it is, and refine only the answer."""
    save: Input[bool] = False
    """Whether to store the result as an exemplar."""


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
    save: bool = False
    as_of: float
    """The moment whose exemplars count for diversity."""
    evidence_as_of: float = 0
    """The moment whose evidence is drawn on."""
    brief: str = ""
    approved: str = ""
    keep_question: bool = False
    calibration: Calibration | None = None
    part: Part = "all"
    """The whole loop; one round, judged at a glance; or the finish of rounds that were."""
    candidates: int | None = None
    """For a single round, in place of the setting."""
    alone: bool = False
    """Whether the loop heeds reviews itself, with no build to do so."""

    def grounds(self, evidence: Sequence[Evidence] = ()) -> Grounds:
        return Grounds(tuple(each.text for each in evidence), self.brief, self.approved)

    def pair_of(self, candidate: Candidate) -> Pair:
        return Pair(candidate.question, candidate.answer, self.grounds(candidate.evidence))


class Assignment(Record):
    """Work from a build: a question to start, or its rounds so far."""

    job: Job
    rounds: list[Round] = Field(default=[])


class OptimizeState(OptimizeOutput):
    job: Job
    next_question: str | None = None
    """What the next round asks; null before the first, and once the loop has ended."""
    practice: str = ""
    """The recalled practice that the next question was written for, if any."""
    contested: Candidate | None = None
    """An answer on which the panel split, which the next round rewrites."""
    current: Round | None = None
    """The round in progress."""
