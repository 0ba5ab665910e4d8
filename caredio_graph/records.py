"""What passes between the layers: records and errors."""

import hashlib
import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

MAX_QUESTION_CHARS = 4_000
MAX_ANSWER_CHARS = 20_000
MAX_TOPIC_CHARS = 500
MAX_CULTURE_CHARS = 200
MAX_CONTRASTS = 8
MAX_BRIEF_CHARS = 8_000
MAX_EVIDENCE_CHARS = 4_000

QuestionText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARS)
]
AnswerText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ANSWER_CHARS)
]


class CaredioError(Exception):
    """A problem that the user can mend. The message names the cause and the fix."""


class InputError(CaredioError, ValueError):
    """A culture, question, file or setting that cannot be used."""


class ModelError(CaredioError):
    """A model that cannot be loaded or reached."""


class BudgetError(CaredioError):
    """A run that reached its cap on tokens or cost."""


def explain(error: ValidationError) -> str:
    """Say what is wrong with each field, without repeating values, which may be secret."""
    problems = [
        (".".join(map(str, e["loc"])), "must not be empty" if e["type"] == "string_too_short" else e["msg"])
        for e in error.errors()[:5]
    ]
    return "; ".join(
        f"{field}: {text}".removeprefix(": ").replace("Value error, ", "") for field, text in problems
    )


def digest(*parts: Any) -> str:
    """A stable hash, for ids, journal keys and seeded orders."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def sample_id(culture_key: str, question: str, answer: str) -> str:
    return digest(culture_key, question, answer)[:16]


def brief_id(brief: str) -> str:
    return brief and digest(brief)[:8]


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Usage(Record):
    """What a run spent."""

    calls: int = 0
    """Chat calls that a model answered."""
    replayed: int = 0
    """Calls answered from the journal, at no cost."""
    input_tokens: int = 0
    """Prompt tokens of the calls that a model answered."""
    output_tokens: int = 0
    """Reply tokens of the calls that a model answered."""
    abstentions: int = 0
    """Requests whose reply was filtered, empty, cut off or unreadable, even after a retry."""
    embedding_tokens: int = 0
    """An estimate of the tokens sent to a remote embedding model."""
    cost: float | None = 0
    """In US dollars, without discounts; null if a model's price is not known."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.embedding_tokens

    @staticmethod
    def add_costs(first: float | None, second: float | None) -> float | None:
        """Rounded, so that the order of the calls does not show."""
        return None if first is None or second is None else round(first + second, 9)

    def share(self, fraction: float) -> Self:
        counts = {name: round(count * fraction) for name, count in self if name != "cost"}
        return type(self)(**counts, cost=self.cost and self.cost * fraction)

    def __add__(self, other: Self) -> Self:
        counts = {name: count + getattr(other, name) for name, count in self if name != "cost"}
        return type(self)(**counts, cost=self.add_costs(self.cost, other.cost))


class Scores(Record):
    """How good a pair is. A score is null when no judge gave it."""

    representativeness: float | None = None
    """Δ, the panel's information gain, from -1 to 1. Above 0, the answer is typical of the culture."""
    distinctiveness: float | None = None
    """Γ, up to 1. Above 0, the answer points to the culture rather than to its contrasts."""
    diversity: float | None = None
    """From 0 to 1: how far the pair is from the culture's other exemplars."""
    total: float | None = None
    """S, the weighted mean of the three."""


class Vote(Record):
    """One panel member's view of one answer."""

    member: int
    """The member's place on the panel, from 0."""
    persona: str
    """Whom the model played."""
    judge: str
    """The model that voted."""
    probability: float | None
    """That the culture's members would answer so; null for an abstention."""
    source: Literal["logprobs", "stated"]
    """Whether it was read from log-probabilities or from the reply's text."""


class Evidence(Record):
    """What people have said about their culture: a note, an approved answer or a survey result."""

    id: str
    """A hash of the culture, the question, and the text or a survey's source."""
    text: str
    source: str = ""
    """Who said it, or the file that it came from."""
    question: str = ""
    """What was asked, if anything. It is then found by this, and not by its text."""

    @property
    def embedded(self) -> str:
        return self.question or self.text


class Review(Record):
    """A person's verdict on a sample."""

    verdict: Literal["accept", "edit", "reject"]
    original: str
    """The id of the sample as it was built."""
    consensus: int | None = Field(None, ge=1, le=5)
    """How widely the culture shares it, from 1 to 5."""
    salience: int | None = Field(None, ge=1, le=5)
    """How much it sets the culture apart, from 1 to 5."""
    comment: str = ""
    reviewer: str = ""


class Candidate(Record):
    """An answer, the question it answered, and what the judges made of it."""

    question: str
    answer: str
    writer: str = ""
    """The persona that wrote it, or the kind of rewrite."""
    is_reply: bool = False
    """Whether it is an assistant's reply, written from a brief or an approved answer."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What people have said that bears on it, which the judges see."""
    origin: dict[str, float] = Field(default_factory=dict)
    """The classifier's probability for each culture, the target first."""
    votes: list[Vote] = Field(default_factory=list)
    """The votes of the members who were polled."""
    scores: Scores = Field(default_factory=Scores)
    contested: bool = False
    """Whether the panel split."""
    rejected: str | None = None
    """Why it cannot be delivered, whatever its scores."""


class Round(Record):
    """One turn of the loop."""

    question: str
    subject: str
    """What the cultures were asked about."""
    norms: dict[str, str]
    """What the model holds to be the practice in the culture, and in the contrasts that were asked."""
    practice: str = ""
    """The sentence of the norm that the question was written to draw out, if any."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What people have said that bears on the question, which the writers see."""
    candidates: list[Candidate]
    winner: int | None = None
    """The index of the best candidate; null when none could be scored."""


class Sample(Record):
    """A finished question-answer pair."""

    id: str
    """A hash of the culture, question and answer."""
    culture: str
    topic: str = ""
    question: str
    answer: str
    scores: Scores = Field(default_factory=Scores)
    language: str
    contrasts: list[str] = Field(default_factory=list)
    contested: bool = False
    """Whether the panel split, so that the answer says how views differ."""
    starting_question: str = ""
    """The question before any refinement."""
    round: int = 0
    """The round that produced it, from 1."""
    model: str = ""
    """The model that wrote it; empty if a person did."""
    judges: list[str] = Field(default_factory=list)
    votes_from: list[str] = Field(default_factory=list)
    """How its votes were read: logprobs, stated or both."""
    seed: int = 0
    source: str = ""
    """Who wrote it or the file that it came from, if it was imported."""
    brief: str = ""
    """A hash of the brief, if it is an assistant's reply."""
    approved: str = ""
    """The answer of your own that it localises, if any."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What people had said that it was written from or judged by."""
    review: Review | None = None
    """A person's verdict, if there is one. After an edit, the scores are still the original's."""

    @property
    def original_id(self) -> str:
        """Its id as it was built, before any edit."""
        return self.review.original if self.review else self.id

    @property
    def rejected(self) -> bool:
        return self.review is not None and self.review.verdict == "reject"

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.answer}"

    @property
    def embedded(self) -> str:
        return self.text


def by_either_id(reviews: Iterable[Sample]) -> dict[str, Sample]:
    """Each reviewed sample under its own id, and under the one that it was built with."""
    return {id_: s for s in reviews if s.review for id_ in (s.id, s.review.original)}
