"""The score graph's input, state and output."""

from pydantic import ConfigDict, Field

from caredio_graph.cultures import Culture
from caredio_graph.files.documents import OpenRecord
from caredio_graph.records import (
    MAX_BRIEF_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    AnswerText,
    Claim,
    Grades,
    QuestionText,
    Record,
    Scores,
    Usage,
    Vote,
)
from caredio_graph.runtime import Input, Tally
from caredio_graph.settings import MAX_PAIRS


class GivenPair(OpenRecord):
    """A pair to score. Fields of your own pass through to the result."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: QuestionText
    answer: AnswerText
    culture: str | None = Field(None, max_length=MAX_CULTURE_CHARS)
    """Its culture, if the request names none."""
    language: str | None = Field(None, max_length=MAX_CULTURE_CHARS)
    """Its language, if the culture names none. Diversity is measured within a language."""
    contrasts: list[str] | None = Field(None, max_length=MAX_CONTRASTS)
    """Its contrasts, if the request names none."""


class ScoredPair(GivenPair):
    """A pair with its scores."""

    id: str | int
    """Your own id, or else a hash of the culture, question and answer."""
    topic: str = ""
    claims: list[Claim]
    """What the answer says, the main claim first, with each culture's share."""
    scores: Scores
    """Γ is the main claim's, and Δ that of the claim which is held least widely."""
    grades: Grades | None = None
    """Null if the judge gives none, as a small one does not."""
    rejected: str | None
    """Why a build would not deliver it; null if it would."""
    objection: str = ""
    """The words that the check objected to, if it names any."""
    origin: dict[str, float]
    """The probability that one who makes the main claim is of each culture, the target first."""
    votes: list[Vote]
    """On the claim that gave Δ."""
    contested: bool
    """Whether many disagree with that claim."""


class ScoreInput(Record):
    """Pairs to score, and for which culture."""

    pairs: Input[list[GivenPair]] = Field(min_length=1, max_length=MAX_PAIRS)
    """The questions and answers."""
    culture: Input[str | None] = Field(None, max_length=MAX_CULTURE_CHARS)
    """The culture to score every pair for. Default: each pair's own."""
    contrasts: Input[list[str]] = Field(default=[], max_length=MAX_CONTRASTS)
    """The cultures to tell it from. Default: each pair's own, or the culture's near neighbours."""
    brief: Input[str] = Field("", max_length=MAX_BRIEF_CHARS)
    """Your assistant's role, product and fixed facts. With it, the answers are scored as its replies."""
    top: Input[int | None] = Field(None, ge=1)
    """Return only this many, best first. Default: all, in the order given."""


class ScoreOutput(Record):
    """The pairs, with their scores."""

    scored: list[ScoredPair] = Field(default=[])
    """The pairs in the order given, or the best first if `top` is set."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Group(Record):
    """The pairs that have one culture and one list of contrasts."""

    cultures: list[Culture]
    rows: list[int]
    evidence_as_of: float = 0
    is_reply: bool = False


class Job(Record):
    pairs: list[GivenPair]
    top: int | None
    as_of: float
    brief: str = ""


class ScoreState(ScoreOutput):
    job: Job
    groups: list[Group]
