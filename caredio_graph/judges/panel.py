"""The role-played panel: who sits on it, and how their votes are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from caredio_graph.cultures import Culture, panel
from caredio_graph.models.gateway import Gateway
from caredio_graph.records import Vote
from caredio_graph.runtime import Run
from caredio_graph.scoring import consensus

# With fewer claims, or fewer members to a judge model, their agreement says nothing of their competence.
_LEAST_CLAIMS, _LEAST_MEMBERS = 6, 5
# Under this share, an answer says who would differ.
_NEARLY_ALL = 0.75


@dataclass(frozen=True)
class Member:
    """A persona, and the model that plays it."""

    number: int
    persona: str
    judge: Gateway

    @classmethod
    def of(cls, run: Run, culture: Culture, number: int) -> "Member":
        """Members are dealt out over the judge models in turn."""
        judges = run.resources.judges
        return cls(number, panel(culture, number + 1)[number].description, judges[number % len(judges)])

    def casts(self, probability: float | None, source: Literal["logprobs", "stated"] = "stated") -> Vote:
        return Vote(
            member=self.number,
            persona=self.persona,
            judge=self.judge.name,
            probability=probability,
            source=source,
        )


@dataclass(frozen=True)
class Consensus:
    """The pooled votes on one claim."""

    share: float
    contested: bool


def panel_size(run: Run) -> int:
    return max(run.settings.panel_size, len(run.resources.judges))


def _competence(votes: consensus.Matrix, judges: int) -> list[float]:
    competence = np.ones(votes.shape[1])
    if len(votes) >= _LEAST_CLAIMS and votes.shape[1] >= _LEAST_MEMBERS * judges:
        for judge in range(judges):
            competence[judge::judges] = consensus.competence(votes[:, judge::judges])
    return [float(value) for value in competence]


def pooled(ballots: Sequence[Sequence[Vote]], judges: int) -> list[Consensus | None]:
    """For each claim, from the same members' votes on all of them. None where all abstained."""
    if not ballots:
        return []
    competence = _competence(np.array([[v.probability for v in votes] for votes in ballots], float), judges)

    def pool(votes: Sequence[Vote]) -> Consensus | None:
        if not (cast := {v.member: v.probability for v in votes if v.probability is not None}):
            return None
        weights = consensus.shares([competence[m] for m in cast], [m % judges for m in cast])
        share = round(float(np.dot(weights, list(cast.values()))), 6)
        return Consensus(share, share < _NEARLY_ALL or consensus.is_split(list(cast.values()), weights))

    return [pool(votes) for votes in ballots]
