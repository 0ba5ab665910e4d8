"""Taking a build's questions through the loop in groups, and having answers written for the best claims."""

import math
import zlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

from caredio_graph.build.state import Option, Progress, Question
from caredio_graph.judges.pair import Pair
from caredio_graph.models.lists import in_parts
from caredio_graph.models.spending import noting_filtered
from caredio_graph.models.tasks import each, gather
from caredio_graph.optimize.method import OwnParts, method_of
from caredio_graph.optimize.ranking import flaw, ranked
from caredio_graph.optimize.state import GROUP, Assignment, GroupOutput, Inquiry, Seed
from caredio_graph.records import Reason, Usage, digest
from caredio_graph.runtime import Run
from caredio_graph.scoring.selection import joined, near_pairs, pick

Loop = Callable[[Assignment], Awaitable[GroupOutput]]
"""Does one assignment, here or on a worker."""

# How often answers are written. Each pass is two waves of calls, and a build has sixteen in all.
PASSES = 2
# Above any cosine similarity, so that nothing counts as a duplicate.
NO_THRESHOLD = 2.0
# Answers written in the first pass for each sample, since a few fail their check.
SPARE = 1.1

_BALLOTS_KEPT = 100
_REPEATED = Reason.REPEATED_CLAIM.value


def unpacked(trace: bytes) -> Inquiry:
    return Inquiry.model_validate_json(zlib.decompress(trace))


def _options(inquiry: Inquiry) -> list[Option]:
    by_round: dict[int, Option] = {}
    for index, c in ranked(inquiry.rounds):
        if not flaw(c):
            by_round.setdefault(index, Option(question=c.question, claim=c.answer, total=c.scores.total or 0))
    return list(by_round.values())


def _standing(p: Progress, was: Question, inquiry: Inquiry, trace: str) -> Question:
    options = [] if inquiry.sample else _options(inquiry)
    if was.options and _has_claims(p):  # only the chosen claim is known to repeat no other question's
        options = [option for option in options[:1] if option.claim == was.options[0].claim]
    standing = {"trace": trace, "stopped": inquiry.stopped, "options": options, "reason": inquiry.reason}
    return was.model_copy(update=standing | {"tried": bool(was.trace), "passed": bool(inquiry.sample)})


def _resumed(question: Question, trace: bytes) -> Inquiry:
    """Any claim that is better than the chosen one was passed over as a repeat."""
    inquiry, chosen = unpacked(trace), question.options[0]
    for _, candidate in ranked(inquiry.rounds):
        if (candidate.question, candidate.answer) == (chosen.question, chosen.claim):
            break
        candidate.rejected = candidate.rejected or Reason.REPEATED_CLAIM
    return inquiry


def _has_claims(p: Progress) -> bool:
    """Whether no two samples may say the same. Kept questions, and a brief's, may well share an answer."""
    return not (p.keep_questions or p.brief)


async def _take(
    loop: Loop,
    run: Run,
    todo: Sequence[tuple[Progress, Sequence[int]]],
    part: Literal["rounds", "finish"],
    count: int,
) -> Usage:
    """Do one part of the loop for these rows of each culture's questions, and update its progress."""
    journal = run.resources.journal
    groups = [
        (p, group)
        for p, rows in todo
        for approved in (False, True)
        for group in in_parts([row for row in rows if bool(p.asked[row].approved) == approved], GROUP)
    ]
    stage = "optimising" if part == "rounds" else "writing"
    tick = run.counter(stage, sum(len(rows) for _, rows in groups))
    finished: dict[int, list[Inquiry]] = {}

    async def one(place: int) -> Usage:
        p, rows = groups[place]
        questions = [p.asked[row] for row in rows]
        known = await journal.get(*(q.trace for q in questions if q.trace))
        inquiries = [
            _resumed(q, known[q.trace])
            if q.trace
            else Inquiry.of(Seed(text=q.text, topic=q.topic, approved=q.approved))
            for q in questions
        ]
        job = p.job(is_reply=bool(questions[0].approved), wanted=min(count / len(p.asked), 1))
        with noting_filtered(p.note_filtered):
            output = await loop(Assignment(job=job, inquiries=inquiries, part=part))
        traces = [inquiry.model_dump_json() for inquiry in output.inquiries]
        await journal.put({digest(trace): zlib.compress(trace.encode()) for trace in traces})
        for row, inquiry, trace in zip(rows, output.inquiries, traces, strict=True):
            p.asked[row] = _standing(p, p.asked[row], inquiry, digest(trace))
        finished[place] = [inquiry for inquiry in output.inquiries if inquiry.sample]
        tick(len(rows))
        return output.usage

    try:
        return sum(await each(range(len(groups)), one, run.settings.groups_at_once), Usage())
    finally:  # a build that stops keeps what it has finished
        for place, inquiries in sorted(finished.items()):
            _keep(groups[place][0], inquiries)


def _keep(p: Progress, inquiries: Sequence[Inquiry]) -> None:
    p.passed += [inquiry.sample for inquiry in inquiries if inquiry.sample]
    votes = (max((c.votes for each in i.rounds for c in each.candidates), key=len) for i in inquiries)
    p.ballots = [*p.ballots, *([vote.probability for vote in cast] for cast in votes)][:_BALLOTS_KEPT]


async def run_rounds(loop: Loop, run: Run, progress: Sequence[Progress], count: int) -> Usage:
    """Each group runs until its questions have converged, without waiting for the others."""
    return await _take(loop, run, [(p, range(len(p.asked))) for p in progress], "rounds", count)


async def _customs(run: Run, p: Progress, own: OwnParts, claims: Sequence[str]) -> list[int]:
    """A label for each claim, which claims share if they rest on one custom."""
    if len(claims) < 2 or not _has_claims(p):
        return list(range(len(claims)))
    with noting_filtered(p.note_filtered):
        groups = await method_of(run, p.job(), own).jury.assessor.repeats(run, claims)
    # Nearly the same words need no judge, who may have abstained.
    groups += near_pairs(await run.resources.embedder.embed(claims), run.settings.duplicate_similarity)
    return joined(len(claims), groups)


async def drop_repeats(run: Run, p: Progress, own: OwnParts) -> None:
    """Give each custom to the question with the best claim on it, and each question one custom.

    Refinement leads many questions to the same few customs. Those that lose one fall back on another round.
    """
    offered = [(row, option) for row, q in enumerate(p.asked) for option in q.options]
    if not _has_claims(p):
        return
    offered.sort(key=lambda offer: -offer[1].total)
    customs = await _customs(run, p, own, [option.claim for _, option in offered])
    chosen: dict[int, Option] = {}
    taken = set()
    for (row, option), custom in zip(offered, customs, strict=True):
        if row not in chosen and custom not in taken:
            chosen[row] = option
            taken.add(custom)
    for row in {row for row, _ in offered}:
        left = {"options": [chosen[row]]} if row in chosen else {"options": [], "reason": _REPEATED}
        p.asked[row] = p.asked[row].model_copy(update=left)


async def _finalists(run: Run, p: Progress, wanted: int) -> list[int]:
    """The questions with the best claims, unlike each other, and with topics in balance."""
    options = {row: question.options[0] for row, question in enumerate(p.asked) if question.options}
    rows, weights = sorted(options, key=lambda row: -options[row].total), run.settings.weights
    picks = pick(
        [options[row].total for row in rows],
        [0] * len(rows),
        await run.resources.embedder.embed([Pair(options[r].question, options[r].claim).text for r in rows]),
        [p.asked[row].topic for row in rows],
        count=wanted,
        diversity_weight=weights[2] / sum(weights),
        threshold=NO_THRESHOLD,
    )
    return [rows[place] for place, _ in picks]


def _wanted(p: Progress, count: int) -> int:
    """The second pass is the last, so it allows for twice the losses of the first."""
    if not (tried := sum(question.tried for question in p.asked)):
        return math.ceil(SPARE * count)
    return 2 + math.ceil(2 * (count - len(p.picked)) * tried / max(len(p.picked), 1))


def _one_for_each_custom(p: Progress, claims: dict[int, str], customs: Sequence[int]) -> None:
    """Of the samples on one custom, keep the first."""
    taken, repeated = set(), set()
    for row, custom in zip(claims, customs, strict=True):
        if p.asked[row].passed and custom in taken:
            repeated.add(p.asked[row].text)
            p.asked[row] = p.asked[row].model_copy(update={"passed": False, "reason": _REPEATED})
        elif p.asked[row].passed:
            taken.add(custom)
    p.passed = [sample for sample in p.passed if sample.starting_question not in repeated]


async def write_answers(
    loop: Loop, run: Run, progress: Sequence[Progress], count: int, own: OwnParts
) -> Usage:
    """One pass: have answers written and checked for enough claims to make up `count` samples.

    Meanwhile the judge compares just these claims and the samples', since it misses repeats in a long list.
    """
    todo = [(p, await _finalists(run, p, _wanted(p, count))) for p in progress]
    if not (todo := [(p, rows) for p, rows in todo if rows]):
        return Usage()
    usage = Usage()
    compared: list[tuple[Progress, dict[int, str], list[int]]] = []

    async def write() -> None:
        nonlocal usage
        usage = await _take(loop, run, todo, "finish", count)

    async def compare(p: Progress, claims: dict[int, str]) -> None:
        compared.append((p, claims, await _customs(run, p, own, list(claims.values()))))

    await gather([write(), *(compare(p, _claims_of(p, rows)) for p, rows in todo)])
    for p, claims, customs in compared:
        _one_for_each_custom(p, claims, customs)
    return usage


def _claims_of(p: Progress, finalists: Sequence[int]) -> dict[int, str]:
    """By the question's place: the claims of the samples so far, and then the finalists'."""
    written = {sample.starting_question: sample.claims[0].text for sample in p.passed}
    earlier = {row: written[question.text] for row, question in enumerate(p.asked) if question.passed}
    return earlier | {row: p.asked[row].options[0].claim for row in finalists}
