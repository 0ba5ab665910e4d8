"""The build graph's input, state and output."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from caredio_graph.cultures import Culture, Topic
from caredio_graph.optimize.state import Job, Seed
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_BRIEF_CHARS,
    MAX_CONTRASTS,
    MAX_TOPIC_CHARS,
    QuestionText,
    Record,
    Sample,
    Stop,
    Usage,
)
from caredio_graph.runtime import Input, Tally
from caredio_graph.settings import MAX_CULTURES, MAX_POOL, MAX_SAMPLES

_TopicText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TOPIC_CHARS)
]


class GivenQuestion(Record):
    """A question of your own, with more about it."""

    question: QuestionText
    answer: str = Field("", max_length=MAX_ANSWER_CHARS)
    """An approved answer. With `keep_questions`, it is localised with its facts intact."""
    topic: str = Field("", max_length=MAX_TOPIC_CHARS)


class BuildInput(Record):
    """The cultures to build datasets for, and how."""

    cultures: Input[list[str]] = Field(min_length=1, max_length=MAX_CULTURES)
    """Countries by name or code, or profiles' names. Add a language as in 'Japan:ja'."""
    samples: Input[int] = Field(3, ge=1, le=MAX_SAMPLES)
    """Samples to deliver for each culture."""
    pool: Input[int | None] = Field(None, ge=1, le=MAX_POOL)
    """Questions to optimise for each culture. Default: 3 for each sample, or all yours."""
    contrasts: Input[list[str]] = Field(default=[], max_length=MAX_CONTRASTS)
    """The cultures to tell each from. Default: its near neighbours."""
    topics: Input[list[_TopicText]] = Field(default=[], max_length=MAX_POOL)
    """Subjects to write questions about. Default: the built-in topics."""
    questions: Input[list[QuestionText | GivenQuestion]] = Field(default=[], max_length=MAX_POOL)
    """Your own starting questions. With these, none are written."""
    keep_questions: Input[bool] = False
    """Leave your questions as they are, and refine only the answers."""
    brief: Input[str] = Field("", max_length=MAX_BRIEF_CHARS)
    """Your assistant's role, product and fixed facts. With it, the samples are that assistant's replies."""
    holdout: Input[int] = Field(0, ge=0, le=MAX_POOL)
    """Questions to set aside for each culture, to evaluate with. They are never optimised or stored."""
    dry_run: Input[bool] = False
    """Only estimate the calls, tokens and price. No model is called."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.pool is not None and self.pool < self.samples:
            raise ValueError(f"a pool of {self.pool} questions cannot give {self.samples} samples")
        if self.topics and self.questions:
            raise ValueError("give topics or questions, not both: topics are for writing questions")
        if self.keep_questions and not self.questions:
            raise ValueError("there are no questions to keep: give your own with --questions")
        if self.questions and self.holdout >= len(self.questions):
            raise ValueError(
                f"a holdout of {self.holdout} leaves none of your {len(self.questions)} questions"
            )
        return self


class Report(Record):
    """How one culture's build went."""

    culture: str
    wanted: int
    delivered: int
    questions: int
    """Questions that went through the loop."""
    dropped: dict[str, int]
    """How many questions gave no sample, by reason."""
    stopped: dict[str, int] = Field(default={})
    """How many questions got no further round, by reason."""
    shortfall: str | None
    """Why fewer samples were delivered than wanted."""
    panel_effective_size: float | None
    """How many independent members the panel was worth; null in a run too small to tell."""
    dataset: str
    """The dataset's file within the workspace. Beside it, a .rounds.jsonl file has every round."""
    holdout: str | None = None
    """The file, within the workspace, of the questions that were set aside."""
    filtered: int = 0
    """Requests that a content filter or a refusal left unanswered. Their subjects may be missing."""


class BuildOutput(Record):
    """The datasets, and how they came about."""

    dataset: list[Sample] = Field(default=[])
    """The samples of all cultures, each culture's best first."""
    reports: list[Report] = Field(default=[])
    """One for each culture."""
    estimate: Usage | None = None
    """After a dry run, what the build would spend in a new workspace."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Option(Record):
    """The best claim of one of a question's rounds."""

    question: str
    claim: str
    total: float


class Question(Seed):
    """A starting question, and how far it has come."""

    trace: str = ""
    """The journal's key to its rounds."""
    stopped: Stop | None = None
    options: list[Option] = Field(default=[])
    """What an answer may still be written from, best first. The first is the one to be tried."""
    reason: str | None = None
    """Why it has given no sample."""
    tried: bool = False
    """Whether an answer has been written for it."""
    passed: bool = False
    """Whether one has passed its check."""


class Progress(Record):
    """Where one culture's build stands."""

    cultures: list[Culture]
    """The culture, and then its contrasts."""
    name: str
    """Names this build's files and lock."""
    as_of: float
    evidence_as_of: float = 0
    brief: str = ""
    keep_questions: bool = False
    drawn: int = 0
    """Questions drawn so far, usable or not."""
    asked: list[Question] = Field(default=[])
    """The usable ones, in order."""
    held: list[Question] = Field(default=[])
    """Those set aside."""
    passed: list[Sample] = Field(default=[])
    rejected: int = 0
    """How many of those passed a reviewer has rejected."""
    eligible: int = 0
    """How many samples there were to pick from."""
    picked: list[Sample] = Field(default=[])
    dropped: dict[str, int] = Field(default={})
    filtered: int = 0
    ballots: list[list[float | None]] = Field(default=[])
    """The whole panel's votes on the first samples."""

    def note_filtered(self) -> None:
        self.filtered += 1

    def job(self, *, is_reply: bool = False, wanted: float = 1) -> Job:
        return Job(
            cultures=self.cultures,
            as_of=self.as_of,
            evidence_as_of=self.evidence_as_of,
            brief=self.brief,
            is_reply=is_reply or bool(self.brief),
            keep_question=self.keep_questions,
            wanted=wanted,
        )


class Plan(Record):
    samples: int
    pool: int
    """Questions to draw, with those to set aside."""
    holdout: int = 0
    topics: list[Topic]
    questions: list[Question]
    keep_questions: bool = False
    brief: str = ""


class BuildState(BuildOutput):
    plan: Plan
    progress: list[Progress]

    def copy_of_progress(self) -> list[Progress]:
        return [
            p.model_copy(update={"asked": list(p.asked), "passed": list(p.passed)}) for p in self.progress
        ]
