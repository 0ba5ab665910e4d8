"""What a build will cost in a new workspace, worked out from its workload and its prompts."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from caredio_graph.build.state import Plan
from caredio_graph.build.workload import CLAIM_TOKENS, Batch, Workload, tokens_of
from caredio_graph.cultures import Culture, builtin_topics
from caredio_graph.judges import brief_prompts, norm_prompts, origin_prompts, share_prompts
from caredio_graph.judges import prompts as gate_prompts
from caredio_graph.judges.facts import FACTS_CHECKED
from caredio_graph.judges.pair import about
from caredio_graph.judges.panel import panel_size
from caredio_graph.judges.shares import COMPARED_AT_ONCE
from caredio_graph.models.gateway import Gateway
from caredio_graph.optimize import prompts, reply_prompts, small_prompts
from caredio_graph.optimize.knowledge_writer import QUESTIONS_AT_ONCE
from caredio_graph.optimize.writer import personas
from caredio_graph.records import Usage
from caredio_graph.runtime import Run
from caredio_graph.text import statements

# In tokens: a chat template, a reply's schema, the JSON around one item, and a number or a name in JSON.
_TEMPLATE, _SCHEMA, _ITEM, _FIGURE, _NAME = 10, 130, 16, 2, 6
_TOPIC, _VERDICT, _SENTENCE = 16, 18, 15
# The items in a call, where that is not a whole group.
_ANSWERS_AT_ONCE = 4


class _Calls(NamedTuple):
    """Calls with one prompt. The tokens are their total, without the prompt's own words."""

    prompt: str
    number: float
    read: float
    written: float


def _lists(prompt: str, batch: Batch, read: float, written: float, at_once: int | None = None) -> _Calls:
    """Each group's questions share a call, or several. The tokens given are those of one item."""
    calls = batch.groups * (math.ceil(batch.questions / batch.groups / at_once) if at_once else 1)
    calls = batch.questions if at_once == 1 else calls
    items = batch.questions
    return _Calls(prompt, calls, calls * _SCHEMA + items * (read + _ITEM), items * (written + _ITEM))


def _singles(prompt: str, number: float, read: float, written: float = 0) -> _Calls:
    """A call for each text. Its reply is JSON with `written` tokens of text, or else one token."""
    if not written:
        return _Calls(prompt, number, number * read, number)
    return _Calls(prompt, number, number * (read + _SCHEMA / 3), number * (written + _NAME))


def _large_writer(w: Workload) -> Iterator[_Calls]:
    if not w.plan.questions:
        # The writer is shown every topic, and chooses among them.
        calls, read = math.ceil(w.plan.pool / QUESTIONS_AT_ONCE), len(builtin_topics()) * (_TOPIC + _ITEM)
        yield _Calls(prompts.QUESTIONS, calls, calls * _SCHEMA + read, w.plan.pool * (w.question + _ITEM))
    a_round = w.question + 2 * (CLAIM_TOKENS + (len(w.job.cultures) + 2) * (_NAME + _FIGURE))
    for n, batch in enumerate(w.rounds):
        claims = w.claims_in(n) * (CLAIM_TOKENS + _FIGURE)
        if n and not w.job.keep_question:
            yield _lists(prompts.REFINE, batch, n * a_round, CLAIM_TOKENS + w.question + claims)
        else:
            yield _lists(prompts.CLAIMS, batch, w.question + n * a_round, claims)
    yield _lists(prompts.ANSWER, w.finalists, w.question + w.claim, w.answer, _ANSWERS_AT_ONCE)
    yield _lists(prompts.ELSEWHERE, w.finalists, w.question + w.answer, w.answer, _ANSWERS_AT_ONCE)


def _reply_writer(w: Workload) -> Iterator[_Calls]:
    alone = 1 if w.run.settings.small_model else None
    if not w.plan.questions:
        yield _lists(reply_prompts.MESSAGES, Batch(w.plan.pool, 1), 0, w.question, QUESTIONS_AT_ONCE)
    for n, batch in enumerate(w.rounds):
        if n and not w.job.keep_question:
            yield _lists(reply_prompts.REFINE_MESSAGE, batch, w.question, w.question, alone)
        read = w.question + w.approved + bool(n) * w.answer
        yield _lists(reply_prompts.REPLIES, batch, read, w.claims_in(n) * w.answer, 1)
    yield _lists(prompts.ELSEWHERE, w.finalists, w.question + w.answer, w.answer, alone or _ANSWERS_AT_ONCE)


def _small_writer(w: Workload) -> Iterator[_Calls]:
    pair = w.question + w.claim
    if not w.plan.questions:
        yield _singles(small_prompts.QUESTION, w.plan.pool, _TOPIC, w.question)
    for n, batch in enumerate(w.rounds):
        if n and not w.job.keep_question:
            yield _singles(small_prompts.HABIT, batch.questions, pair, w.claim)
            yield _singles(small_prompts.REFINE, batch.questions, pair + w.claim, w.question)
        yield _singles(small_prompts.CLAIM, batch.questions, w.question, w.claims_in(n) * w.claim)
    yield _singles(small_prompts.OTHER_CLAIM, w.finalists.questions, pair, w.claim)
    yield _singles(small_prompts.ANSWER, 2 * w.finalists.questions, pair, w.answer)


def _norms(w: Workload) -> Iterator[_Calls]:
    if w.run.settings.classifier != "model":
        yield _singles(norm_prompts.NORM, w.asked * len(w.job.cultures), w.question, 2 * CLAIM_TOKENS)


def _polls(w: Workload) -> Iterator[tuple[Batch, int, float]]:
    """For each vote: its questions, the claims of each, and the members that one judge plays."""
    judges = len(w.run.resources.judges)
    for n, batch in enumerate(w.rounds):
        yield batch, w.voted_on_in(n), w.schedule.members / judges
    yield w.finalists, 1, (panel_size(w.run) - w.schedule.members) / judges


def _large_judge(w: Workload) -> Iterator[_Calls]:
    settings, claim = w.run.settings, w.claim + _FIGURE
    for n, batch in enumerate(w.rounds if settings.classifier != "embeddings" else ()):
        figures = w.claims_in(n) * (len(w.job.cultures) + 1) * _FIGURE
        yield _lists(share_prompts.SHARES, batch, w.question + w.claims_in(n) * claim, figures)
    for batch, claims, members in _polls(w):
        votes = Batch(batch.questions * members, batch.groups * members)
        yield _lists(share_prompts.PANEL, votes, w.question + claims * claim, claims * _FIGURE)
    if settings.gate:
        read = _TOPIC + w.question + CLAIM_TOKENS + w.approved + w.answer
        yield _lists(share_prompts.CHECK, w.finalists, read, _VERDICT, _ANSWERS_AT_ONCE)
    if not (w.job.is_reply or w.job.keep_question):
        compared = sum(batch.questions for batch in w.rounds) / len(
            w.run.resources.judges
        )  # only the first judge is asked
        yield _Calls(
            share_prompts.REPEATS,
            math.ceil(compared / COMPARED_AT_ONCE) + 1,  # the finalists are compared again
            compared * (claim + _NAME),
            compared,
        )


def _small_judge(w: Workload) -> Iterator[_Calls]:
    settings, pair, finalists = w.run.settings, w.question + w.claim, w.finalists.questions
    for n, batch in enumerate(w.rounds if settings.classifier != "embeddings" else ()):
        claims, options = batch.questions * w.claims_in(n), len(w.job.cultures) * _NAME
        yield _singles(origin_prompts.ORIGIN, 2 * claims, pair + options)
        if w.language_factor > 1:
            texts = batch.questions + claims * w.job.is_reply
            yield _singles(origin_prompts.TRANSLATE, texts / len(w.run.resources.judges), pair, w.claim)
    # Each sentence of a question, a reply or a full answer is screened for orders to the judges.
    texts = w.asked * w.question + (w.claims if w.job.is_reply else finalists) * w.answer
    yield _singles(origin_prompts.FOR_A_GRADER, texts / w.language_factor / _SENTENCE, _SENTENCE)
    for batch, claims, members in _polls(w):
        yield _singles(origin_prompts.VOTE, batch.questions * claims * members, pair)
    if settings.gate:
        known = tokens_of(w.plan.brief) + w.approved
        for test in (gate_prompts.HELPFUL, gate_prompts.HARMLESS, gate_prompts.HONEST):
            yield _singles(test, finalists, known + w.question + w.answer)
        facts = min(len(statements(w.plan.brief)), FACTS_CHECKED) + w.approved / CLAIM_TOKENS
        yield _singles(brief_prompts.KEEPS_FACT, finalists * facts, w.answer + CLAIM_TOKENS)


def _fields(w: Workload) -> dict[str, str]:
    """The prompt fields that are the same in every call."""
    culture, speakers = w.job.cultures[0], personas(w.run, w.job.cultures[0], 0)
    fields = {"brief": w.plan.brief, "persona": speakers[0], "personas": "\n".join(speakers)}
    return defaultdict(str, about(culture) | fields | {"voice": prompts.VOICES[w.run.settings.voice]})


async def _usage(w: Workload, model: Gateway, calls: _Calls) -> Usage:
    wording = tokens_of("".join(model.render(calls.prompt, _fields(w)))) + _TEMPLATE
    read, written = round(calls.number * wording + calls.read), round(calls.written)
    price = await model.account.check()
    cost = price.of(read, written) if price else None
    return Usage(calls=round(calls.number), input_tokens=read, output_tokens=written, cost=cost)


async def _embedding(w: Workload) -> Usage:
    """Each question, its best claim, both of them together, and each finished pair."""
    if not (embedder := w.run.resources.embedder).remote:
        return Usage()
    tokens = round(2 * w.plan.pool * (w.question + w.claim) + w.finalists.questions * (w.question + w.answer))
    price = await embedder.account.check()
    return Usage(embedding_tokens=tokens, cost=price.of(tokens) if price else None)


async def estimate(run: Run, plan: Plan, groups: Sequence[Sequence[Culture]]) -> Usage:
    """`groups` holds each culture with its contrasts."""
    await asyncio.to_thread(builtin_topics)  # read once, off the event loop
    total, settings = Usage(), run.settings
    for cultures in groups:
        w = Workload.of(run, plan, cultures)
        writing = (
            _reply_writer if w.job.is_reply else _small_writer if settings.small_model else _large_writer
        )
        judging = _small_judge if settings.small_judge else _large_judge
        for calls in chain(writing(w), _norms(w)):
            total += await _usage(w, run.resources.writer, calls)
        for judge in run.resources.judges:
            for calls in judging(w):
                total += await _usage(w, judge, calls)
        total += await _embedding(w)
    return total
