"""Scoring a round's candidates: in full, or at a glance while a build is screening."""

from collections.abc import Mapping, Sequence

from caredio_graph.judges.classifier import classify
from caredio_graph.judges.panel import Panel, Verdict
from caredio_graph.judges.placing import gamma_of
from caredio_graph.optimize.ranking import flaw
from caredio_graph.optimize.state import Job
from caredio_graph.records import Candidate, Scores
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import combine

# A Δ that a single vote seldom passes.
_HIGH_DELTA = 0.9


def _with_delta(run: Run, candidate: Candidate, delta: float | None) -> Scores:
    scores = candidate.scores
    return combine(delta, scores.distinctiveness, scores.diversity or 0, run.settings.weights)


def _record(run: Run, candidate: Candidate, verdict: Verdict) -> None:
    candidate.votes, candidate.contested = verdict.votes, verdict.contested
    candidate.scores = _with_delta(run, candidate, verdict.delta)


async def place(run: Run, job: Job, candidate: Candidate, norms: Mapping[str, str]) -> None:
    """Give a candidate its origin and its Γ."""
    candidate.origin = await classify(
        run, job.cultures, job.pair_of(candidate), norms, glance=job.part == "round"
    )
    gamma = candidate.scores.distinctiveness = gamma_of(candidate.origin, job.cultures)
    if gamma is not None and gamma <= run.settings.min_distinctiveness and not candidate.is_reply:
        candidate.rejected = "not distinctive"


async def poll(run: Run, job: Job, queue: Sequence[Candidate]) -> None:
    """Put candidates to the panel, a shortlist at a time, until one is typical."""
    panel, weights = Panel(run, job.cultures, job.calibration), run.settings.weights
    size = max(len(queue), 1) if run.settings.exhaustive else run.settings.shortlist
    for start in range(0, len(queue), size):
        rivals = queue[start : start + size]
        leads = [(_with_delta(run, c, 0).total or 0) * sum(weights) / (weights[0] or 1e-9) for c in rivals]
        verdicts = await panel.poll([job.pair_of(c) for c in rivals], leads)
        for candidate, verdict in zip(rivals, verdicts, strict=True):
            _record(run, candidate, verdict)
        if any((verdict.delta or 0) > 0 for verdict in verdicts):
            return


async def glance(run: Run, job: Job, queue: Sequence[Candidate], best: Candidate | None) -> None:
    """Get one vote on each candidate that could still beat the best so far."""
    panel = Panel(run, job.cultures, job.calibration)
    totals = [best.scores.total or 0] if best and not flaw(best) else []
    for candidate in queue:
        if all((_with_delta(run, candidate, _HIGH_DELTA).total or 0) > total for total in totals):
            _record(run, candidate, await panel.glance(job.pair_of(candidate)))
            totals += [] if flaw(candidate) else [candidate.scores.total or 0]


async def confirm(run: Run, job: Job, candidate: Candidate, norms: Mapping[str, str]) -> None:
    """Judge in full a candidate that has had only a glance."""
    await place(run, job, candidate, norms)
    candidate.scores = _with_delta(run, candidate, candidate.scores.representativeness)
    if not flaw(candidate):
        await poll(run, job, [candidate])
