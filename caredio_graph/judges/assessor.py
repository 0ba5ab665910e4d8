"""What the loop and `score` ask of the judges."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from caredio_graph.cultures import Culture
from caredio_graph.judges.pair import Pair
from caredio_graph.records import Grades, Vote
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import distinctiveness


@dataclass(frozen=True)
class Placing:
    """Where a claim stands among the cultures. Each mapping is by name, with the target first."""

    gamma: float
    origin: dict[str, float]
    shares: dict[str, float] = field(default_factory=dict)
    grades: Grades | None = None

    @classmethod
    def of_origin(cls, cultures: Sequence[Culture], chances: Sequence[float]) -> "Placing":
        origin = {culture.name: chance for culture, chance in zip(cultures, chances, strict=True)}
        return cls(distinctiveness(chances[0], chances[1:]), origin)

    @classmethod
    def of_shares(
        cls, cultures: Sequence[Culture], percents: Sequence[float], grades: Grades | None = None
    ) -> "Placing":
        """The origin follows by Bayes' rule, with every culture as likely beforehand."""
        shares = {culture.name: percent for culture, percent in zip(cultures, percents, strict=True)}
        total = sum(percents)
        origin = {name: share / total if total else 1 / len(shares) for name, share in shares.items()}
        return cls(
            distinctiveness(percents[0] / 100, [p / 100 for p in percents[1:]]), origin, shares, grades
        )


@dataclass(frozen=True)
class Submission:
    """A full answer that is up for its check."""

    pair: Pair
    claim: str = ""
    """What it was written from, if anything."""
    topic: str = ""
    """What its question should still be about, if that is in doubt."""


@dataclass(frozen=True)
class Finding:
    """What the check made of an answer."""

    rejected: str | None = None
    objection: str = ""
    """The words at fault."""
    on_topic: bool = True


class Assessor(Protocol):
    """How claims get their Δ and Γ. Each method gives one result for each input, in order.

    `cultures` is the culture, and then its contrasts. The pairs of one call are all replies, or none is.
    """

    async def split(self, run: Run, cultures: Sequence[Culture], pairs: Sequence[Pair]) -> list[list[str]]:
        """Each answer's claims in plain English, the main one first; none if it cannot be read."""

    async def classify(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair]
    ) -> list[Placing | None]:
        """Each claim's place among the cultures. None is an abstention."""

    async def vote(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair], member: int
    ) -> list[Vote]:
        """One panel member's vote on each claim."""

    async def check(self, run: Run, culture: Culture, answers: Sequence[Submission]) -> list[Finding]:
        """Whether each answer is helpful, harmless, true, and faithful to its grounds."""

    async def repeats(self, run: Run, claims: Sequence[str]) -> list[list[int]]:
        """The indices of claims that rest on the same custom, a list for each custom that has several."""
