"""What a build will cost in a new workspace, worked out from its schedule and its prompts."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from caredio_graph.build import screening
from caredio_graph.build.prompts import MESSAGE, QUESTION
from caredio_graph.build.state import Plan
from caredio_graph.cultures import Culture
from caredio_graph.judges import brief_prompts
from caredio_graph.judges import prompts as judging
from caredio_graph.judges.facts import FACTS_CHECKED, statements
from caredio_graph.judges.panel import CALIBRATION_ANSWERS, CALIBRATION_FROM, WAVE
from caredio_graph.optimize import prompts as writing
from caredio_graph.optimize.writing import SHOWN
from caredio_graph.records import Usage
from caredio_graph.runtime import Run

_TOKENS_PER_WORD = 1.3
_TOKENS_PER_CALL = 8
_OTHER_LANGUAGE = 1.5  # times the tokens of English
# Sizes in words, and shares, as the default model and the stand-in give them.
_FIELDS = {"persona": 13, "people": 3, "options": 10, "angle": 6, "topic": 9, "form": 10, "subject": 5}
_QUESTION, _NORM, _PRACTICE, _ELSEWHERE = 16, 65, 22, 40
_WRITTEN = 0.75  # of the words allowed
_VOTED_ON = 0.5  # of the candidates that get a glance
_REDRAWN = 1.1  # for questions that are unusable, and finalists that fail
_GO_ON = 0.75  # of the questions, after each round but the first of the full method


class _Calls(NamedTuple):
    """Calls of one kind, with the sizes in words of the reply and of the fields that vary."""

    prompt: str
    number: float
    reply: float = 1
    fields: dict[str, float] = {}  # noqa: RUF012 (never changed)
    by_judges: bool = False


def _areas_met(draws: float) -> float:
    areas = len(judging.AREAS)
    return areas * (1 - math.pow(1 - 1 / areas, draws))


def _fields(run: Run, plan: Plan) -> list[float]:
    """The questions in each round."""
    settings, steps = run.settings, range(1, run.settings.rounds + 1)
    if settings.exhaustive:
        return [plan.pool * _GO_ON ** max(step - 2, 0) for step in steps]
    return [screening.field(plan.pool, plan.samples, step, settings) for step in steps]


def _words(text: str) -> float:
    return len(text.encode()) / 5.5


def _is_assistant(plan: Plan) -> bool:
    return bool(plan.brief) or any(question.approved for question in plan.questions)


def _question_words(plan: Plan, scale: float) -> float:
    return fmean(_words(q.text) for q in plan.questions) if plan.questions else _QUESTION * scale


def _shared(run: Run, plan: Plan, groups: Sequence[Sequence[Culture]]) -> Iterator[_Calls]:
    """Questions and norms, which the cultures of one language share."""
    settings, scale = run.settings, 1 if groups[0][0].language == "en" else _OTHER_LANGUAGE
    brief = {"brief": _words(plan.brief)}
    if not plan.questions:
        yield _Calls(MESSAGE if plan.brief else QUESTION, plan.pool * _REDRAWN, _QUESTION * scale, brief)
    own = {cultures[0].key for cultures in groups}
    if _is_assistant(plan):
        yield _Calls(brief_prompts.MANNERS, len(own), _NORM)
        return
    shown = slice(SHOWN if settings.classifier == "model" else None)
    others = len({culture.key for cultures in groups for culture in cultures[shown]} - own)
    if settings.broad_recall:
        areas = len(own) * _areas_met(2 * plan.pool)
        yield _Calls(judging.NORM, areas + others * _areas_met(plan.pool), _NORM)
        if settings.rounds > 1:
            yield _Calls(judging.ORIGIN, 6 * areas, 1, {"question": 6, "answer": _PRACTICE}, by_judges=True)
            yield _Calls(judging.REAL_TERM, 2 * areas * settings.gate, by_judges=True)
    else:
        norms = len(own) * plan.pool + others * _fields(run, plan)[:2][-1]
        yield _Calls(judging.NORM, norms, _NORM, {"subject": 5 + _question_words(plan, scale)})


def _own(run: Run, plan: Plan, culture: Culture) -> Iterator[_Calls]:
    settings, judges, fields = run.settings, len(run.resources.judges), _fields(run, plan)
    scale = 1 if culture.language == "en" else _OTHER_LANGUAGE
    question, answer = _question_words(plan, scale), settings.answer_words * _WRITTEN * scale
    approved = fmean(_words(q.approved) for q in plan.questions) if plan.questions else 0
    brief, assistant, answer = _words(plan.brief), _is_assistant(plan), max(answer, approved)
    notes = len(culture.notes.split())
    pair = {"question": question, "answer": answer, "notes": notes, "brief": brief, "approved": approved}
    norm = _PRACTICE if settings.broad_recall and not assistant else _NORM
    write = writing.ADAPT if approved else writing.REPLY if assistant else writing.ANSWER
    written = 0.0
    for number, questions in enumerate(fields, 1):
        each = settings.candidates if settings.exhaustive else screening.candidates(number, settings)
        elsewhere = _ELSEWHERE if number > 1 or len(fields) == 1 or settings.exhaustive else 0
        yield _Calls(write, questions * each, answer, {**pair, "norm": norm, "elsewhere": elsewhere})
        written += questions * each
    if not plan.keep_questions:
        yield _Calls(writing.REFINE_MESSAGE if brief else writing.REFINE, sum(fields[1:]), question, pair)

    if settings.exhaustive:
        finalists, origins, votes = float(plan.pool), 2 * written, written * settings.panel_size
    else:
        finalists = screening.field(plan.pool, plan.samples, len(fields) + 1, settings) * _REDRAWN
        origins, votes = written + finalists, _VOTED_ON * written * judges + finalists * (WAVE - 1)
    votes += CALIBRATION_ANSWERS * settings.panel_size * (plan.pool >= CALIBRATION_FROM)
    yield _Calls(judging.VOTE, votes / judges, 1, pair, by_judges=True)
    if settings.classifier != "embeddings":
        in_english = {"question": question / scale, "answer": answer / scale}
        yield _Calls(judging.ORIGIN, origins, 1, in_english, by_judges=True)
    if culture.language != "en":
        for texts, words in ((written, answer), (sum(fields), question)):
            yield _Calls(judging.TRANSLATE, texts / judges, words / scale, {"text": words}, by_judges=True)
    for test in (judging.HELPFUL, judging.HARMLESS, judging.HONEST) if settings.gate else ():
        yield _Calls(test, finalists, 1, pair, by_judges=True)
    if settings.gate:
        facts = min(len(statements(plan.brief)), FACTS_CHECKED) + approved / _QUESTION
        yield _Calls(
            brief_prompts.KEEPS_FACT, finalists * facts, 1, {**pair, "fact": _QUESTION}, by_judges=True
        )


async def estimate(run: Run, plan: Plan, groups: Sequence[Sequence[Culture]]) -> Usage:
    """`groups` holds each culture with its contrasts."""
    resources, by_language = run.resources, defaultdict(list)
    for cultures in groups:
        by_language[cultures[0].language].append(cultures)
    shared = (_shared(run, plan, alike) for alike in by_language.values())
    total = Usage()
    for calls in chain(*shared, *(_own(run, plan, cultures[0]) for cultures in groups)):
        values = defaultdict(str, {name: "word " * round(n) for name, n in (_FIELDS | calls.fields).items()})
        for gateway in resources.judges if calls.by_judges else [resources.writer]:
            words = len(" ".join(gateway.render(calls.prompt, values)).split())
            read = round(calls.number * (words * _TOKENS_PER_WORD + _TOKENS_PER_CALL))
            written = round(calls.number * (1 if calls.reply == 1 else calls.reply * _TOKENS_PER_WORD))
            price = await gateway.account.check()
            cost = price.of(read, written) if price else None
            total += Usage(calls=round(calls.number), input_tokens=read, output_tokens=written, cost=cost)
    if resources.embedder.remote:
        embedded = plan.pool * _QUESTION + plan.samples * _REDRAWN * (_QUESTION + run.settings.answer_words)
        tokens, price = (
            round(len(groups) * embedded * _TOKENS_PER_WORD),
            await resources.embedder.account.check(),
        )
        total += Usage(embedding_tokens=tokens, cost=price.of(tokens) if price else None)
    return total
