"""The loop's last step: a full answer for each question's best claim, and its check."""

from collections.abc import Sequence

from caredio_graph.judges.assessor import Finding, Submission
from caredio_graph.judges.jury import Case
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.panel import panel_size
from caredio_graph.models.tasks import gather
from caredio_graph.optimize.method import Method
from caredio_graph.optimize.ranking import best, flaw, why_nothing
from caredio_graph.optimize.state import Inquiry
from caredio_graph.optimize.writer import Winner
from caredio_graph.records import MAX_ANSWER_CHARS, Draft, Neighbour, Reason, Sample, brief_id, sample_id
from caredio_graph.runtime import in_language

# How many answers may be written from one claim.
DRAFTS = 2


def _turn_down(winner: Winner, answer: str, finding: Finding) -> None:
    """The claim gets another answer, which is told of the objection. A reply is its own answer."""
    candidate, reason = winner.candidate, str(finding.rejected)
    candidate.drafts = [*candidate.drafts, Draft(answer=answer, rejected=reason, objection=finding.objection)]
    if candidate.is_reply or len(candidate.drafts) >= DRAFTS:
        candidate.rejected = reason
    winner.inquiry.reason = reason


async def _written(winners: Sequence[Winner], method: Method) -> list[tuple[Winner, str]]:
    usable = []
    for winner, answer in zip(
        winners, await method.writer.answer(method.run, method.job, winners), strict=True
    ):
        if not answer or len(answer) > MAX_ANSWER_CHARS:
            _turn_down(winner, "", Finding(Reason.NO_ANSWER))
        elif not await in_language(answer, method.job.cultures[0].language):
            _turn_down(winner, answer, Finding(Reason.WRONG_LANGUAGE))
        else:
            usable.append((winner, answer))
    return usable


def _submission(winner: Winner, answer: str, method: Method) -> Submission:
    inquiry, candidate = winner.inquiry, winner.candidate
    return Submission(
        Pair(candidate.question, answer, method.job.grounds(inquiry, candidate.evidence)),
        claim="" if candidate.is_reply else candidate.answer,
        topic="" if candidate.question == inquiry.rounds[0].question else inquiry.seed.topic,
    )


async def finish(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Write a full answer from each question's best claim. It is delivered if it passes its check."""
    run, job = method.run, method.job
    winners = [Winner(inquiry, found[1]) for inquiry in inquiries if (found := best(inquiry.rounds))]
    for inquiry in inquiries:
        inquiry.reason = why_nothing(inquiry.rounds)
    written = await _written(winners, method)
    winners, answers = [winner for winner, _ in written], [answer for _, answer in written]
    submissions = [_submission(winner, answer, method) for winner, answer in written]
    # An answer says how views differ if the members who had voted by then did.
    hedged = [winner.candidate.contested for winner in winners]
    cases = [Case(w.candidate, s.pair.grounds) for w, s in zip(winners, submissions, strict=True)]
    findings: list[Finding] = []
    elsewhere: list[str | None] = []

    async def check() -> None:
        findings.extend(await method.jury.check(submissions))

    async def answer_elsewhere() -> None:
        elsewhere.extend(await method.writer.answer_elsewhere(run, job, winners, answers))

    await gather([check(), answer_elsewhere(), method.jury.poll(cases, panel_size(run))])
    for winner, answer, contested, finding, other in zip(
        winners, answers, hedged, findings, elsewhere, strict=True
    ):
        winner.candidate.contested = contested
        if reason := flaw(winner.candidate):
            winner.inquiry.reason = reason
        elif finding.rejected:
            _turn_down(winner, answer, finding)
        else:
            winner.inquiry.sample = await _sample(winner, answer, other, finding, method)
            winner.inquiry.reason = None


async def _sample(winner: Winner, answer: str, other: str | None, finding: Finding, method: Method) -> Sample:
    inquiry, candidate, run = winner.inquiry, winner.candidate, method.run
    culture, *contrasts = method.job.cultures
    neighbour = None
    if other and other != answer and candidate.closest and await in_language(other, culture.language):
        neighbour = Neighbour(culture=candidate.closest, answer=other)
    return Sample(
        id=sample_id(culture.key, candidate.question, answer),
        culture=culture.name,
        topic=inquiry.seed.topic if finding.on_topic else "",
        question=candidate.question,
        answer=answer,
        claims=[candidate.claim],
        scores=candidate.scores,
        grades=candidate.grades,
        language=culture.language,
        voice="assistant" if candidate.is_reply else run.settings.voice,
        neighbour=neighbour,
        contrasts=[contrast.name for contrast in contrasts],
        contested=candidate.contested and not candidate.is_reply,
        starting_question=inquiry.seed.text,
        round=next(
            n for n, each in enumerate(inquiry.rounds, 1) if any(c is candidate for c in each.candidates)
        ),
        stopped=inquiry.stopped,
        model=run.resources.writer.name,
        judges=[judge.name for judge in run.resources.judges],
        votes_from=sorted({vote.source for vote in candidate.votes if vote.probability is not None}),
        seed=run.settings.seed,
        brief=brief_id(method.job.brief),
        approved=inquiry.seed.approved,
        evidence=candidate.evidence,
    )
