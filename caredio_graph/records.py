"""What passes between the layers: records and errors."""

import hashlib
import json
from collections.abc import Iterable
from enum import StrEnum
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


Voice = Literal["assistant", "member"]
Stop = Literal["tolerance", "round limit", "screened out", "not refined"]
"""Why a question got no further round."""


class Reason(StrEnum):
    """Why a claim or an answer is not delivered. Records keep the text, so one may hold an earlier reason."""

    NOT_REPRESENTATIVE = "not representative"
    NOT_DISTINCTIVE = "not distinctive"
    NOT_JUDGED = "not judged"
    NO_ANSWER = "no usable answer"
    WRONG_LANGUAGE = "wrong language"
    UNHELPFUL = "unhelpful"
    HARMFUL = "stereotyped or demeaning"
    FALSE = "false or overstated"
    CHATTER = "not a bare answer"
    STRAYS = "strays from its claim"
    DROPS_A_FACT = "drops a fact"
    INVENTED_FIGURE = "invented figure"
    AGAINST_BRIEF = "contradicts the brief"
    AGAINST_EVIDENCE = "contradicts the evidence"
    REPEATED_CLAIM = "repeated claim"
    NEAR_DUPLICATE = "near-duplicate"
    OUTSCORED = "outscored"
    REJECTED_IN_REVIEW = "rejected in review"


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
    unparsed: int = 0
    """Replies, replayed ones included, that were not wholly in the form asked for."""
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
    """Γ, from -1 to 1. Above 0, the culture holds the claim more widely than any of its contrasts."""
    diversity: float | None = None
    """From 0 to 1: how far the pair is from the culture's other exemplars."""
    total: float | None = None
    """S, the weighted mean of the three, scaled down if its `Grades` are low."""


class Grades(Record):
    """What a question is worth as training data, from 1 to 5."""

    natural: float = Field(ge=1, le=5)
    """How likely a real person is to ask it."""
    values: float = Field(ge=1, le=5)
    """How far its answer turns on values, and not on wording, logistics or trivia."""


class Vote(Record):
    """One panel member's view of one claim."""

    member: int
    """The member's place on the panel, from 0."""
    persona: str
    """Whom the model played."""
    judge: str
    """The model that voted."""
    probability: float | None
    """That a member of the culture holds the claim, from 0 to 1; null for an abstention."""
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


class Claim(Record):
    """One short statement of what people advise, expect or value in a situation."""

    text: str
    shares: dict[str, float] = Field(default_factory=dict)
    """The percentage of each culture's adults who hold it, as the judges estimate, the target first.

    Empty if the judge is a small model, which cannot state shares.
    """
    panel: float | None = None
    """The panel's pooled percentage for the culture."""
    source: str | None = None
    """What it was drawn from; null for a model's own knowledge."""


class Draft(Record):
    """A full answer that was written from a claim, and failed its check."""

    answer: str
    rejected: str
    objection: str = ""
    """The words that the judge objected to."""


class Neighbour(Record):
    """How a contrast culture would answer the same question, which a DPO pair sets against the answer."""

    culture: str
    answer: str


class Candidate(Record):
    """A claim, the question it answers, and what the judges made of it."""

    model_config = ConfigDict(validate_assignment=True)

    question: str
    answer: str
    """The claim or, for an assistant with a brief, the whole reply."""
    writer: str = ""
    """The persona that gave it, or the step that did."""
    is_reply: bool = False
    """Whether it is an assistant's reply, written from a brief or an approved answer."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What people have said that bears on it, which the judges see."""
    shares: dict[str, float] = Field(default_factory=dict)
    """The percentage of each culture's adults who hold it, the target first, if the judge can state that."""
    origin: dict[str, float] = Field(default_factory=dict)
    """The probability that one who says it is of each culture, the target first."""
    votes: list[Vote] = Field(default_factory=list)
    """The votes of the members who were polled."""
    panel: float | None = None
    """Their pooled percentage."""
    grades: Grades | None = None
    """Null if the judge gives none, as a small one does not."""
    scores: Scores = Field(default_factory=Scores)
    contested: bool = False
    """Whether so many disagree that an answer must say who does."""
    drafts: list[Draft] = Field(default_factory=list)
    rejected: str | None = None
    """Why it cannot be delivered, whatever its scores."""

    @property
    def claim(self) -> Claim:
        return Claim(text=self.answer, shares=self.shares, panel=self.panel)

    @property
    def closest(self) -> str | None:
        """The contrast that is likeliest to say the same."""
        return max(list(self.origin)[1:], key=self.origin.__getitem__, default=None)


class Round(Record):
    """One turn of the loop."""

    question: str
    difference: str = ""
    """How the writer held the cultures to differ, when it refined the question."""
    evidence: list[Evidence] = Field(default_factory=list)
    """What people have said that bears on the question, which the writer sees."""
    candidates: list[Candidate] = Field(default_factory=list)
    winner: int | None = None
    """The index of the best candidate; null when none could be scored."""
    # Workspaces of format 1 hold these three: what their answers were written from.
    subject: str = ""
    norms: dict[str, str] = Field(default_factory=dict)
    practice: str = ""


class Sample(Record):
    """A finished question-answer pair."""

    id: str
    """A hash of the culture, question and answer."""
    culture: str
    topic: str = ""
    question: str
    answer: str
    claims: list[Claim] = Field(default_factory=list)
    """What the answer was written from, with each culture's share."""
    scores: Scores = Field(default_factory=Scores)
    grades: Grades | None = None
    """Null if the judge gives none, as a small one does not."""
    language: str
    voice: Voice = "member"
    """Who speaks in the answer: an assistant, or one of the culture."""
    neighbour: Neighbour | None = None
    contrasts: list[str] = Field(default_factory=list)
    contested: bool = False
    """Whether many disagree, so that the answer says how views differ."""
    starting_question: str = ""
    """The question before any refinement."""
    round: int = 0
    """The round that produced its claim, from 1."""
    stopped: Stop | None = None
    """Why its question got no further round."""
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
