"""Scoring claims and checking answers, by the one set of rules that the loop and `score` share."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from caredio_graph.cultures import Culture
from caredio_graph.judges.assessor import Assessor, Finding, Placing, Submission
from caredio_graph.judges.facts import wrong_figure
from caredio_graph.judges.norms import by_embeddings
from caredio_graph.judges.origin import OriginAssessor
from caredio_graph.judges.pair import Grounds, Pair
from caredio_graph.judges.panel import pooled
from caredio_graph.judges.shares import ShareAssessor
from caredio_graph.models.tasks import gather
from caredio_graph.records import Candidate
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import (
    combine,
    diversity,
    information_gain,
    representativeness,
    shortfall,
)

Classifier = Callable[[Run, Sequence[Culture], Sequence[Pair]], Awaitable[list[Placing | None]]]


@dataclass(frozen=True)
class Case:
    """A candidate, with what it must agree with."""

    candidate: Candidate
    grounds: Grounds

    @property
    def pair(self) -> Pair:
        return Pair(self.candidate.question, self.candidate.answer, self.grounds)


@dataclass(frozen=True)
class Jury:
    """An assessor at work for one culture. It writes its findings into the candidates."""

    run: Run
    cultures: Sequence[Culture]
    assessor: Assessor
    classifiers: Sequence[Classifier]

    @classmethod
    def of(cls, run: Run, cultures: Sequence[Culture], own: Assessor | None, *, tone: bool) -> "Jury":
        built_in = OriginAssessor if run.settings.small_judge else ShareAssessor
        assessor: Assessor = own or built_in(tone=tone)
        classifiers: dict[str, list[Classifier]] = {
            "model": [assessor.classify],
            "embeddings": [by_embeddings],
            "both": [assessor.classify, by_embeddings],
        }
        return cls(run, cultures, assessor, classifiers[run.settings.classifier])

    async def classify(self, cases: Sequence[Case]) -> None:
        """Give each claim its shares and its Γ."""

        async def view(classifier: Classifier) -> list[Placing | None]:
            return await classifier(self.run, self.cultures, [case.pair for case in cases])

        for case, *placings in zip(cases, *await gather(map(view, self.classifiers)), strict=True):
            if given := [placing for placing in placings if placing]:
                candidate = case.candidate
                candidate.shares, candidate.grades = given[0].shares, given[0].grades
                candidate.origin = {name: fmean(p.origin[name] for p in given) for name in given[0].origin}
                candidate.scores.distinctiveness = fmean(placing.gamma for placing in given)
                self._total(candidate)

    async def poll(self, cases: Sequence[Case], members: int) -> None:
        """Give each claim its Δ, by the panel's first members. Those who have voted are not asked again."""
        heard = min((len(case.candidate.votes) for case in cases), default=members)
        claims = [case.pair for case in cases]
        cast = await gather(
            self.assessor.vote(self.run, self.cultures, claims, m) for m in range(heard, members)
        )
        ballots = [
            case.candidate.votes[:heard] + [votes[row] for votes in cast] for row, case in enumerate(cases)
        ]
        found = pooled(ballots, len(self.run.resources.judges))
        for case, votes, consensus in zip(cases, ballots, found, strict=True):
            candidate = case.candidate
            candidate.votes = votes
            if consensus:
                candidate.panel, candidate.contested = round(100 * consensus.share, 1), consensus.contested
                candidate.scores.representativeness = representativeness(information_gain(consensus.share))
                self._total(candidate)

    async def check(self, answers: Sequence[Submission]) -> list[Finding]:
        """The gate. A reply's figures are compared first, since that takes no model."""
        if not self.run.settings.gate:
            return [Finding()] * len(answers)
        faults = [wrong_figure(each.pair) if each.pair.grounds.is_reply else None for each in answers]
        sound = [answer for answer, fault in zip(answers, faults, strict=True) if not fault]
        findings = iter(await self.assessor.check(self.run, self.cultures[0], sound))
        return [Finding(fault) if fault else next(findings) for fault in faults]

    async def diversity(self, as_of: float, pairs: Sequence[Pair], ids: Sequence[str] = ()) -> list[float]:
        """Each pair's distance from the exemplars, apart from the one with its own id."""
        exemplars = await self.run.resources.library.exemplars(self.cultures[0], as_of)
        if not exemplars:
            return [diversity(0)] * len(pairs)
        vectors = await self.run.resources.embedder.embed([pair.text for pair in pairs])
        own = ids or [""] * len(pairs)
        return [diversity(exemplars.nearest(vector, id_)) for vector, id_ in zip(vectors, own, strict=True)]

    def _total(self, candidate: Candidate) -> None:
        settings, was = self.run.settings, candidate.scores
        scores = combine(
            was.representativeness,
            was.distinctiveness,
            was.diversity or 0,
            settings.weights,
            candidate.grades,
        )
        candidate.scores = scores
        # Until both scores are in, a claim is only waiting, and has not fallen short.
        waiting = scores.model_copy(update={"total": 0})
        candidate.rejected = shortfall(waiting, settings.min_distinctiveness, is_reply=candidate.is_reply)
