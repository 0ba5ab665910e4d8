"""The steps of a round. Each updates a group of questions in place; `optimize` has a group of one."""

import math
from collections.abc import Sequence
from itertools import chain

from caredio_graph.judges.facts import wrong_figure
from caredio_graph.judges.jury import Case
from caredio_graph.knowledge.library import EVIDENCE_SHOWN
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import prompts
from caredio_graph.optimize.method import Method
from caredio_graph.optimize.ranking import best, converged, promise, standing, why_nothing
from caredio_graph.optimize.state import Inquiry
from caredio_graph.optimize.writer import is_neutral, reworded
from caredio_graph.records import Candidate, Evidence, Reason, Round
from caredio_graph.runtime import in_language
from caredio_graph.scoring.objective import combine, information_gain, representativeness


def _open(inquiries: Sequence[Inquiry]) -> list[tuple[Inquiry, Round]]:
    return [(inquiry, inquiry.current) for inquiry in inquiries if inquiry.current]


def _case(method: Method, inquiry: Inquiry, candidate: Candidate) -> Case:
    return Case(candidate, method.job.grounds(inquiry, candidate.evidence))


async def _translate(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Put starting questions into the language of the data, if they may change."""
    job = method.job
    starting = [inquiry for inquiry in inquiries if not (inquiry.rounds or job.keep_question)]
    foreign = [i for i in starting if not await in_language(i.question, job.cultures[0].language)]
    questions = await reworded(prompts.LOCALISE, method.run, job, [i.question for i in foreign])
    for inquiry, question in zip(foreign, questions, strict=True):
        inquiry.question = question


async def _evidence(method: Method, text: str, known: Sequence[Evidence] = ()) -> list[Evidence]:
    job = method.job
    found = await method.run.resources.library.evidence_for(job.cultures[0], job.evidence_as_of, text)
    return list({each.id: each for each in (*known, *found)}.values())[: EVIDENCE_SHOWN + 1]


async def _start_round(inquiry: Inquiry, method: Method) -> None:
    """A round that refinement began is kept, unless its question has been edited since."""
    if not inquiry.current or inquiry.current.question != inquiry.question:
        inquiry.current = Round(question=inquiry.question)
    current = inquiry.current
    current.evidence = await _evidence(method, inquiry.question)
    if inquiry.rounds and not current.evidence:  # a note is more like a question's answers than like itself
        last = inquiry.rounds[-1]
        cited = chain(last.evidence, *(candidate.evidence for candidate in last.candidates))
        current.evidence = list({each.id: each for each in cited}.values())[:EVIDENCE_SHOWN]


async def _admit(inquiry: Inquiry, current: Round, method: Method) -> None:
    """Give each new candidate its evidence. A reply is delivered as it is, so its plain faults count now."""
    current.candidates = list({candidate.answer: candidate for candidate in current.candidates}.values())
    for candidate in current.candidates:
        candidate.evidence = await _evidence(method, candidate.answer, current.evidence)
        if candidate.is_reply and not await in_language(candidate.answer, method.job.cultures[0].language):
            candidate.rejected = Reason.WRONG_LANGUAGE
        elif candidate.is_reply and method.run.settings.gate:
            candidate.rejected = wrong_figure(_case(method, inquiry, candidate).pair)


async def generate(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Look up the evidence, and have varied personas give short claims."""
    going = [inquiry for inquiry in inquiries if not inquiry.stopped]
    await _translate(going, method)
    await gather(_start_round(inquiry, method) for inquiry in going)
    if empty := [(inquiry, current) for inquiry, current in _open(going) if not current.candidates]:
        proposed = await method.writer.propose(method.run, method.job, [inquiry for inquiry, _ in empty])
        for (_, current), candidates in zip(empty, proposed, strict=True):
            current.candidates = candidates
    await gather(_admit(inquiry, current, method) for inquiry, current in _open(going))


async def classify_divergence(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Get each claim's share in the culture and in every contrast, and its diversity."""
    cases = [_case(method, i, c) for i, now in _open(inquiries) for c in now.candidates if not c.rejected]
    novelties = await method.jury.diversity(method.job.as_of, [case.pair for case in cases])
    for case, novelty in zip(cases, novelties, strict=True):
        case.candidate.scores.diversity = novelty
    await method.jury.classify(cases)


async def panel_vote(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Put each question's most promising claims to the panel."""
    schedule, weights, own = method.schedule, method.run.settings.weights, method.job.cultures[0].name

    def expected(candidate: Candidate) -> float:
        """S, if the panel should agree with the classifier's share."""
        delta = representativeness(information_gain(candidate.shares.get(own, 50) / 100))
        scores = candidate.scores
        return combine(delta, scores.distinctiveness, scores.diversity or 0, weights).total or 0

    def shortlisted(current: Round) -> list[Candidate]:
        placed = [c for c in current.candidates if c.scores.distinctiveness is not None]
        if schedule.shortlist is None:
            return placed
        return sorted((c for c in placed if not c.rejected), key=expected, reverse=True)[: schedule.shortlist]

    cases = [_case(method, inquiry, c) for inquiry, current in _open(inquiries) for c in shortlisted(current)]
    await method.jury.poll(cases, schedule.members)


async def select(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Name each round's winner, and stop the questions whose score has converged."""
    settings = method.run.settings
    for inquiry, current in _open(inquiries):
        scored = [row for row, c in enumerate(current.candidates) if c.scores.total is not None]
        current.winner = max(scored, key=lambda row: standing(current.candidates[row]), default=None)
        inquiry.rounds, inquiry.current = [*inquiry.rounds, current], None
        inquiry.reason = None if best(inquiry.rounds) else why_nothing(inquiry.rounds)
        if converged(inquiry.rounds, settings.tolerance):
            inquiry.stopped = "tolerance"
        elif len(inquiry.rounds) >= settings.rounds:
            inquiry.stopped = "round limit"
    order = sorted(inquiries, key=lambda inquiry: -promise(inquiry.rounds))
    # A first round says little about a question's last, so every question has two.
    for inquiry in order[math.ceil(method.schedule.going_on * len(order)) :]:
        if not inquiry.stopped and len(inquiry.rounds) > 1:
            inquiry.stopped = "screened out"


async def refine_question(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Move each question, within its topic, to a situation in which the cultures act differently."""
    job, going = method.job, [inquiry for inquiry in inquiries if not inquiry.stopped]
    if job.keep_question:
        return
    for inquiry, refined in zip(going, await method.writer.refine(method.run, job, going), strict=True):
        source = f"{inquiry.seed.text} {inquiry.seed.topic} {job.brief}"
        if refined and (
            refined.question == inquiry.question or await is_neutral(refined.question, job.cultures, source)
        ):
            inquiry.question, inquiry.current = refined.question, refined
        else:
            inquiry.stopped = "not refined"
