"""Scoring a few given pairs together, by the rules of a build."""

from collections.abc import Sequence

from caredio_graph.judges.assessor import Finding, Submission
from caredio_graph.judges.jury import Case, Jury
from caredio_graph.judges.pair import Grounds, Pair
from caredio_graph.judges.panel import panel_size
from caredio_graph.models.tasks import gather
from caredio_graph.records import Candidate, Evidence, Reason, sample_id
from caredio_graph.runtime import in_language
from caredio_graph.score.state import GivenPair, Group, Job, ScoredPair
from caredio_graph.scoring.objective import combine, shortfall


def approved_of(pair: GivenPair) -> str:
    """The answer that a built reply localises."""
    approved = getattr(pair, "approved", "")
    return approved if isinstance(approved, str) else ""


async def score_pairs(jury: Jury, job: Job, group: Group, given: Sequence[GivenPair]) -> list[ScoredPair]:
    run, culture = jury.run, group.cultures[0]
    library = run.resources.library
    evidence = [await library.evidence_for(culture, group.evidence_as_of, each.question) for each in given]
    pairs = [
        Pair(g.question, g.answer, Grounds(tuple(e.text for e in found), job.brief, approved_of(g)))
        for g, found in zip(given, evidence, strict=True)
    ]
    # A reply's substance is given, so it is judged whole, for its tone.
    texts = (
        [[p.answer] for p in pairs]
        if group.is_reply
        else await jury.assessor.split(run, group.cultures, pairs)
    )
    claims = [
        [
            Case(Candidate(question=p.question, answer=text, is_reply=group.is_reply), p.grounds)
            for text in own
        ]
        for p, own in zip(pairs, texts, strict=True)
    ]
    cases = [case for own in claims for case in own]
    findings: list[Finding] = []

    async def check() -> None:
        findings.extend(await jury.check([Submission(pair) for pair in pairs]))

    await gather([check(), jury.classify(cases), jury.poll(cases, panel_size(run))])
    ids = [sample_id(culture.key, pair.question, pair.answer) for pair in pairs]
    novelties = await jury.diversity(job.as_of, pairs, ids)
    return [
        await _scored(jury, *row)
        for row in zip(given, ids, claims, findings, novelties, evidence, strict=True)
    ]


async def _scored(
    jury: Jury,
    given: GivenPair,
    own_id: str,
    claims: Sequence[Case],
    finding: Finding,
    novelty: float,
    evidence: Sequence[Evidence],
) -> ScoredPair:
    """An answer is only as representative as its weakest claim, so padding it gains nothing."""
    settings, (culture, *contrasts) = jury.run.settings, jury.cultures
    candidates = [case.candidate for case in claims] or [Candidate(question=given.question, answer="")]
    main, weakest = candidates[0], min(candidates, key=lambda candidate: candidate.panel or -1)
    scores = combine(
        weakest.scores.representativeness,
        main.scores.distinctiveness,
        novelty,
        settings.weights,
        main.grades,
    )
    rejected = shortfall(scores, settings.min_distinctiveness, is_reply=main.is_reply) or finding.rejected
    # English is also what a culture's name alone stands for, which asks for no language.
    if not rejected and (given.language or culture.language != "en"):
        rejected = None if await in_language(given.answer, culture.language) else Reason.WRONG_LANGUAGE
    fields = given.model_dump()
    return ScoredPair.model_validate(
        {
            **fields,
            "id": fields["id"] if isinstance(fields.get("id"), str | int) else own_id,
            "topic": str(fields.get("topic") or ""),
            "culture": culture.name,
            "language": culture.language,
            "contrasts": [contrast.name for contrast in contrasts],
            "claims": [case.candidate.claim for case in claims],
            "scores": scores,
            "grades": main.grades,
            "rejected": rejected and str(rejected),
            "objection": finding.objection,
            "origin": main.origin,
            "votes": weakest.votes,
            "contested": weakest.contested,
            **({"evidence": [each.model_dump() for each in evidence]} if evidence else {}),
        }
    )
