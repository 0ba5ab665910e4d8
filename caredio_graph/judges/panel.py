"""The role-played panel, polled in waves until the winner is settled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from caredio_graph.cultures import Culture, panel
from caredio_graph.judges import brief_prompts, prompts
from caredio_graph.judges.pair import Pair, about
from caredio_graph.judges.tampering import without_orders
from caredio_graph.models.tasks import gather
from caredio_graph.records import Record, Vote
from caredio_graph.runtime import Run
from caredio_graph.scoring import consensus
from caredio_graph.scoring.objective import information_gain, representativeness, tempered

WAVE = 3
# A run with fewer questions than this would spend more on calibration than it could gain.
CALIBRATION_FROM = 100
CALIBRATION_ANSWERS = 12

_RATINGS = {"1": 0.05, "2": 0.25, "3": 0.5, "4": 0.75, "5": 0.95}
# Δ is settled for ranking when it is known to within this.
_CLOSE_ENOUGH = 0.2


class Calibration(Record):
    """What the whole panel's votes on a seeded set of answers say about its members."""

    competence: list[float]
    """Each member's loading on the first factor of the agreement."""
    effective_size: float
    """How many independent members the panel is worth."""


@dataclass(frozen=True)
class Verdict:
    """The pooled votes on one answer."""

    votes: list[Vote]
    delta: float | None
    contested: bool


class Panel:
    """A culture's members, dealt out over the judge models in turn."""

    def __init__(self, run: Run, cultures: Sequence[Culture], calibration: Calibration | None = None) -> None:
        self._run = run
        self._cultures = cultures
        self._judges = run.resources.judges
        self._size = max(run.settings.panel_size, len(self._judges))
        self._personas = panel(cultures[0], self._size)
        self._exhaustive = run.settings.exhaustive
        self._competence = calibration.competence if calibration else [1.0] * self._size

    async def poll(self, pairs: Sequence[Pair], leads: Sequence[float] | None = None) -> list[Verdict]:
        """Vote on rival answers. `leads` is the rest of each one's score, in units of Δ."""
        pairs = [await self._shown(pair) for pair in pairs]
        votes: list[list[Vote]] = [[] for _ in pairs]
        undecided = [i for i, pair in enumerate(pairs) if pair.answer]
        wave = self._size if self._exhaustive else max(WAVE, len(self._judges))
        for start in range(0, self._size, wave):
            asks = [(i, member) for i in undecided for member in range(start, min(start + wave, self._size))]
            cast = await gather(self._vote(pairs[i], member) for i, member in asks)
            for (i, _), vote in zip(asks, cast, strict=True):
                votes[i].append(vote)
            undecided = self._undecided(undecided, votes, leads or [0.0] * len(pairs))
            if not undecided:
                break
        return [self._pool(each) for each in votes]

    async def glance(self, pair: Pair) -> Verdict:
        """One vote from each judge model, starting with the first expert, whose votes rank best."""
        if not (pair := await self._shown(pair)).answer:
            return self._pool([])
        members = sorted((1 + judge) % self._size for judge in range(len(self._judges)))
        return self._pool(await gather(self._vote(pair, member) for member in members))

    async def calibrate(self, pairs: Sequence[Pair]) -> Calibration:
        """Have every member vote on every pair."""
        pairs = [await self._shown(pair) for pair in pairs]
        votes = await gather(self._vote(pair, member) for pair in pairs for member in range(self._size))
        matrix = np.array([vote.probability for vote in votes], dtype=float).reshape(-1, self._size)
        competence = np.ones(self._size)
        for judge in range(len(self._judges)):
            members = slice(judge, None, len(self._judges))
            competence[members] = consensus.competence(matrix[:, members])
        return Calibration(competence=competence.tolist(), effective_size=consensus.effective_size(matrix))

    async def _shown(self, pair: Pair) -> Pair:
        return await (await without_orders(self._run, pair)).masked(self._cultures)

    async def _vote(self, pair: Pair, member: int) -> Vote:
        judge = self._judges[member % len(self._judges)]
        persona = self._personas[member].description
        values = {
            **about(self._cultures[0], pair.grounds.evidence),
            "question": pair.question,
            "answer": pair.answer,
            "persona": persona,
        }
        vote = Vote(member=member, persona=persona, judge=judge.name, probability=None, source="stated")
        prompt = brief_prompts.REPLY_VOTE if pair.grounds.is_reply else prompts.VOTE
        if choice := await judge.choose(prompt, values, list(_RATINGS)):
            chances = tempered(choice.probabilities) if choice.source == "logprobs" else choice.probabilities
            vote.probability, vote.source = float(np.dot(chances, list(_RATINGS.values()))), choice.source
        return vote

    def _pool(self, votes: list[Vote]) -> Verdict:
        if not votes:  # the answer was nothing but an order to the panel
            return Verdict([], -1.0, False)
        cast = {vote.member: vote.probability for vote in votes if vote.probability is not None}
        if not cast:
            return Verdict(votes, None, False)
        weights = consensus.shares([self._competence[m] for m in cast], [m % len(self._judges) for m in cast])
        gain = sum(w * information_gain(p) for w, p in zip(weights, cast.values(), strict=True))
        return Verdict(votes, representativeness(gain), consensus.is_split(list(cast.values()), weights))

    def _undecided(self, rivals: list[int], votes: list[list[Vote]], leads: Sequence[float]) -> list[int]:
        """The answers that need another wave: they might yet win, or their sign or consensus is in doubt."""
        verdicts = {i: self._pool(votes[i]) for i in rivals}
        # An answer on which a whole wave abstained is not put to the rest.
        deltas = {i: verdict.delta for i, verdict in verdicts.items() if verdict.delta is not None}
        if not deltas:
            return []
        own = {
            i: {
                v.member: representativeness(information_gain(v.probability))
                for v in votes[i]
                if v.probability is not None
            }
            for i in deltas
        }
        leader = max(deltas, key=lambda i: (deltas[i] > 0, deltas[i] + leads[i]))

        def in_doubt(estimate: float, values: Sequence[float]) -> bool:
            return consensus.margin(values, self._size) > max(math.fabs(estimate), _CLOSE_ENOUGH)

        close = [
            i
            for i in deltas
            if i != leader
            and in_doubt(
                deltas[leader] + leads[leader] - deltas[i] - leads[i],
                [own[leader][member] - value for member, value in own[i].items() if member in own[leader]],
            )
        ]
        cast = [vote.probability for vote in votes[leader] if vote.probability is not None]
        may_split = consensus.dissent(cast, [1.0] * len(cast)) > 0
        if close or may_split or in_doubt(deltas[leader], list(own[leader].values())):
            return sorted([leader, *close])
        return []
