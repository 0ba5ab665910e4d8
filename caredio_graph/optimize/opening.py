"""What a round is written from: its question, the cultures' norms, and the evidence."""

from collections.abc import Sequence
from itertools import chain

from caredio_graph.cultures import Culture
from caredio_graph.judges.norms import manners, recall, subjects_of
from caredio_graph.knowledge.library import EVIDENCE_SHOWN
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import writing
from caredio_graph.optimize.state import Job, OptimizeState
from caredio_graph.records import Candidate, Round
from caredio_graph.runtime import Run


def _consulted(state: OptimizeState, run: Run) -> list[Culture]:
    """The cultures whose norms this round reads."""
    if run.settings.classifier != "model":
        return state.job.cultures
    screening = state.job.part == "round" and not state.rounds and run.settings.rounds > 1
    return state.job.cultures[: 1 if screening or state.job.grounds().is_reply else writing.SHOWN]


async def _norms(
    run: Run, job: Job, cultures: Sequence[Culture], question: str
) -> tuple[str, dict[str, str]]:
    """The subject, and each culture's norm on it. Only the culture itself is asked about a second one."""
    if job.grounds().is_reply:
        return "manners", await manners(run, cultures)
    subjects = await subjects_of(run, question)
    first, *more = await gather(
        recall(run, [each for each in cultures if each is job.cultures[0] or not place], subject)
        for place, subject in enumerate(subjects)
    )
    norms = {name: " ".join([norm, *(m[name] for m in more if name in m)]) for name, norm in first.items()}
    return "; ".join(subjects), norms


async def new_round(state: OptimizeState, run: Run) -> Round:
    """A refined question keeps to its subject, so each norm is recalled once."""
    job, last = state.job, state.rounds[-1] if state.rounds else None
    question = state.next_question or await writing.first_question(run, job)
    subject, norms = (last.subject, last.norms) if last else ("", {})
    if missing := [each for each in _consulted(state, run) if each.name not in norms]:
        subject, found = await _norms(run, job, missing, state.rounds[0].question if last else question)
        norms = {**norms, **found}
    evidence = await run.resources.library.evidence_for(job.cultures[0], job.evidence_as_of, question)
    if last and not evidence:  # a note is more like the answers to a question than like the question
        cited = chain(last.evidence, *(candidate.evidence for candidate in last.candidates))
        evidence = list({each.id: each for each in cited}.values())[:EVIDENCE_SHOWN]
    return Round(
        question=question,
        subject=subject,
        norms=norms,
        practice=state.practice,
        evidence=evidence,
        candidates=[],
    )


async def cite(run: Run, job: Job, current: Round) -> None:
    """Give each candidate the round's evidence, and any more that bears on what it goes on to say."""

    async def add(candidate: Candidate) -> None:
        own = await run.resources.library.evidence_for(job.cultures[0], job.evidence_as_of, candidate.answer)
        candidate.evidence = list({e.id: e for e in (*current.evidence, *own)}.values())[: EVIDENCE_SHOWN + 1]

    if job.evidence_as_of:
        await gather(add(candidate) for candidate in current.candidates)
