"""The curate graph's input, state and output."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from caredio_graph.cultures.taxonomy import Kind, Taxonomy
from caredio_graph.files.documents import OpenRecord
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.judges.gate import Verdict
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_CULTURE_CHARS,
    MAX_TOPIC_CHARS,
    QuestionText,
    Record,
    Scores,
    Usage,
)
from caredio_graph.runtime import Input, Tally
from caredio_graph.scoring.likeness import DISTANCE

MAX_PER_DOMAIN = 1_000

Split = Literal["train", "validation", "test"]


class GivenPrompt(OpenRecord):
    """A prompt. Fields of your own pass through to the result."""

    id: str | int | None = None
    """Default: a hash of the culture, question and answer."""
    culture: str = Field("", max_length=MAX_CULTURE_CHARS)
    """The culture that it is asked about, if the question does not say."""
    topic: str = Field("", max_length=MAX_TOPIC_CHARS)
    """Default: its first subdomain."""
    question: QuestionText
    answer: str = Field("", max_length=MAX_ANSWER_CHARS)
    """An answer that you have is judged first, and replaced only if it fails."""

    @classmethod
    def of(cls, given: "str | GivenPrompt") -> "GivenPrompt":
        return cls(question=given) if isinstance(given, str) else given


class Attempt(Verdict):
    """An answer that the gate rejected."""

    answer: str


class CuratedRow(GivenPrompt):
    """A row of the dataset."""

    scores: JsonValue = Scores().model_dump()
    """Yours, if it had any. Curation gives none."""
    domains: list[str]
    """The likeliest first."""
    subdomains: list[str]
    """The nearest in each domain."""
    tangibility: Kind | None
    """Of the first subdomain."""
    split: Split
    generated: bool
    """Whether the prompt was written to fill a thin domain."""
    answered_by: str
    """The model that wrote the answer; empty if it is yours, or there is none."""
    passed_by: list[str]
    """The judges whose gate the answer passed."""
    rejected_answers: list[Attempt]


class Dropped(Record):
    """A prompt that is not in the dataset."""

    row: int | None
    """Its place among your prompts, from 1; null if it was generated."""
    id: str | int | None
    question: str
    reason: str
    duplicate_of: str | None
    """The earlier question that it copies."""
    domains: list[str]
    """A duplicate has its original's."""
    rejected_answers: list[Attempt]


class Funnel(Record):
    """What became of some prompts: given and generated, less those dropped, are the three splits."""

    given: int
    generated: int
    dropped: dict[str, int]
    """By reason."""
    train: int
    validation: int
    test: int


class Report(Record):
    """A row counts once in the total, and once in each of its domains."""

    total: Funnel
    domains: dict[str, Funnel]
    min_per_domain: int
    pairs_checked: int
    """Every pair of rows in two different splits."""
    leaks: int
    """Those pairs that are alike, whatever cultures they name."""


class Choices(Record):
    """How to curate."""

    taxonomy: Input[Taxonomy | None] = None
    """Default: UNESCO's nine domains."""
    threshold: Input[float] = Field(0.5, gt=0, le=1)
    """A prompt gets every domain of at least this probability, and always its likeliest."""
    min_per_domain: Input[int | None] = Field(None, ge=0, le=MAX_PER_DOMAIN)
    """Write prompts for domains with fewer; 0 for none. Default: one for 15 prompts given, up to 100."""
    language: Input[str] = Field("en", max_length=MAX_CULTURE_CHARS)
    """The language to write new prompts in."""
    distance: Input[int] = Field(DISTANCE, ge=0, le=20)
    """Prompts are alike if their SimHash fingerprints differ in fewer bits than this."""
    similarity: Input[float] = Field(0.95, ge=0.5, le=1)
    """Or if their embeddings have at least this cosine. From 0.9 up, they still share a split."""
    responses: Input[int] = Field(3, ge=0, le=8)
    """The most answers to draw for a prompt in one round; 0 stops after the prompts."""
    redraws: Input[int] = Field(2, ge=0, le=4)
    """Further rounds, with the judge's feedback, for a prompt whose answers all failed."""
    shares: Input[list[float]] = Field(default=[80, 10, 10], min_length=3, max_length=3)
    """Of train, validation and test."""

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if min(self.shares) < 0 or not sum(self.shares):
            raise ValueError("no share may be negative, and one must be above 0")
        return self


class CurateInput(Choices):
    """Prompts to curate, and how."""

    prompts: Input[list[QuestionText | GivenPrompt]] = Field(min_length=1, max_length=MAX_PROMPTS)
    """Questions, or objects with a `question`."""


class CurateOutput(Record):
    """The dataset, and what became of every prompt."""

    dataset: list[CuratedRow] = Field(default=[])
    """In the order given, with generated prompts last."""
    dropped: list[Dropped] = Field(default=[])
    report: Report | None = None
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Item(Record):
    """A prompt on its way."""

    prompt: GivenPrompt
    generated: bool = False
    reason: str | None = None
    """Why it was dropped."""
    original: int | None = None
    """The earlier item that it copies."""
    labels: dict[str, str] = Field(default={})
    """Its domains, the likeliest first, each with a subdomain."""
    written: str = ""
    """The model's answer, if that is the one that passed."""
    attempts: list[Attempt] = Field(default=[])


class Job(Choices):
    taxonomy: Taxonomy
    min_per_domain: int = Field(ge=0, le=MAX_PER_DOMAIN)


class CurateState(CurateOutput):
    job: Job
    items: list[Item]
