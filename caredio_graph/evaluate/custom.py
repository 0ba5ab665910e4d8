"""The graph that compares an assistant before and after, on a user's own questions."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable
from pydantic import ConfigDict, Field

from caredio_graph.build.state import GivenQuestion
from caredio_graph.cultures import Culture
from caredio_graph.evaluate import marking, prompts, summing
from caredio_graph.evaluate.assistants import Assistant, reply_of
from caredio_graph.evaluate.conditions import Guide, Subject, adapted, resources_for
from caredio_graph.evaluate.results import Answer, Baseline, Evaluation, EvaluationOutput
from caredio_graph.evaluate.running import connect, delivered, one_step
from caredio_graph.judges.facts import contradiction, wrong_figure
from caredio_graph.judges.pair import Grounds, Pair, about
from caredio_graph.models.local.adapters import Adapter
from caredio_graph.models.tasks import each, gather
from caredio_graph.records import MAX_BRIEF_CHARS, MAX_CULTURE_CHARS, InputError, QuestionText, Record
from caredio_graph.runtime import ChatModel, Graph, Input, Run, Update
from caredio_graph.settings import MAX_POOL

_SIDES = ("before", "after")
_NOT_JUDGED = "not judged"


class Case(GivenQuestion):
    """A question, with any approved answer whose facts a reply must keep."""

    model_config = ConfigDict(extra="ignore")

    culture: str = Field("", max_length=MAX_CULTURE_CHARS)
    """Its culture, if the request names none."""


class CompareInput(Record):
    """The questions to put to both assistants."""

    questions: Input[list[QuestionText | Case]] = Field(min_length=1, max_length=MAX_POOL)
    culture: Input[str | None] = Field(None, max_length=MAX_CULTURE_CHARS)
    """The culture to judge every reply for. Default: each question's own."""
    brief: Input[str] = Field("", max_length=MAX_BRIEF_CHARS)
    """The assistant's role and fixed facts. Where the model answers, this is its system message."""
    align: Input[Literal["role-play", "exemplars"]] = "exemplars"
    """What `after` adds to the model, if it is neither an assistant of your own nor an adapter."""


async def _cases(request: CompareInput, run: Run) -> list[tuple[Culture, Case]]:
    cases = [Case(question=row) if isinstance(row, str) else row for row in request.questions]
    for number, case in enumerate(cases, 1):
        if not (request.culture or case.culture):
            raise InputError(
                f"Question {number} has no culture. Give one for all with --culture, or in each row."
            )
    return [(await run.resources.culture(request.culture or case.culture), case) for case in cases]


async def _preference(run: Run, culture: Culture, question: str, replies: Sequence[str]) -> tuple[float, int]:
    """The chance that the second reply fits better, over both orders, and the unreadable verdicts.

    Names are masked, or dropping one would pass for fit. An unreadable verdict is a tie.
    """
    if not all(replies):
        return 0.5 + (bool(replies[1]) - bool(replies[0])) / 2, 0
    before, after = [await Pair(question, reply).masked([culture]) for reply in replies]
    orders = (
        ({"first": before.answer, "second": after.answer}, {"A": 0.0, "B": 1.0}),
        ({"first": after.answer, "second": before.answer}, {"A": 1.0, "B": 0.0}),
    )
    shared = {**about(culture), "question": before.question}
    views = await gather(
        marking.judged(run, prompts.BETTER_FIT, shared | own, worth) for own, worth in orders
    )
    abstained = sum(count for _, count in views)
    # One order alone would measure the judge's taste for a position.
    chances = [chance for chance, _ in views if chance is not None]
    return fmean(chances) if len(chances) == len(orders) else 0.5, abstained


async def _fault(run: Run, pair: Pair) -> str | None:
    """By the gate that a build holds an assistant's replies to."""
    if not pair.grounds.is_reply:
        return None
    return (wrong_figure(pair) or await contradiction(run, pair)) if pair.answer else "no reply"


async def _judge(run: Run, culture: Culture, case: Case, brief: str, replies: Sequence[str]) -> list[Answer]:
    chance, abstained = await _preference(run, culture, case.question, replies)
    grounds = Grounds(brief=brief, approved=case.answer.strip())
    faults = await gather(_fault(run, Pair(case.question, reply, grounds)) for reply in replies)
    return [
        Answer(
            condition=side,
            culture=culture.name,
            question=case.question,
            reply=reply,
            score=score,
            unreadable=abstained + (not reply),
            fault=fault,
        )
        for side, reply, score, fault in zip(_SIDES, replies, (1 - chance, chance), faults, strict=True)
    ]


def _on_facts(answer: Answer) -> Answer:
    unreadable = int(answer.fault == _NOT_JUDGED or not answer.reply)
    return answer.model_copy(update={"score": float(not answer.fault), "unreadable": unreadable})


def _compare_with(
    own: Sequence[Assistant | None], adapters: Sequence[Adapter]
) -> Callable[[CompareInput, Run], Awaitable[Update]]:
    async def compare(request: CompareInput, run: Run) -> Update:
        """Get both replies to each question, and have them judged blind."""
        resources, guide, brief = run.resources, Guide(run), request.brief.strip()
        cases = await _cases(request, run)
        aligned = Subject(request.align, resources.writer, request.align)
        sides = [
            own[0] or Subject("none", resources.writer),
            own[1] or (adapted(resources, adapters[0], 1) if adapters else aligned),
        ]
        subjects = [side for side in sides if isinstance(side, Subject)]
        if any(subject.align == "exemplars" for subject in subjects):
            await guide.open(list(dict.fromkeys(culture for culture, _ in cases)), required=True)
        await connect([*resources.judges, *(subject.model for subject in subjects)])
        tick = run.counter("comparing", len(cases))

        async def reply(side: Assistant | Subject, name: str, culture: Culture, question: str) -> str:
            if not isinstance(side, Subject):
                return await reply_of(side, name, culture, question)
            return await marking.written(
                run, side.model, await guide.system(side, culture, question, brief), question
            )

        async def one(job: tuple[Culture, Case]) -> list[Answer]:
            culture, case = job
            replies = await gather(
                reply(*side, culture, case.question) for side in zip(sides, _SIDES, strict=True)
            )
            judged = await _judge(run, culture, case, brief, replies)
            tick()
            return judged

        # The gateway's limiter does not see a user's assistants.
        rows = await each(cases, one, min(run.settings.concurrency, run.settings.questions_at_once))
        grounded = [row for row, (_, case) in zip(rows, cases, strict=True) if brief or case.answer.strip()]
        answers = {side: [row[place] for row in rows] for place, side in enumerate(_SIDES)}
        facts = {side: [_on_facts(row[place]) for row in grounded] for place, side in enumerate(_SIDES)}
        fit = await asyncio.to_thread(summing.conditions, answers, run.settings.seed)
        described = [side.name if isinstance(side, Subject) else "your assistant" for side in sides]
        questions = [case.question for _, case in cases]
        evaluation = Evaluation(
            benchmark="custom",
            model=resources.writer.name if subjects else "your assistant",
            score=fit[-1].score,
            n=len(cases),
            unreadable=fit[-1].unreadable,
            metric="a judge's preference on cultural fit, over both orders",
            baseline=Baseline(name="no difference", score=0.5),
            conditions=fit,
            facts=await asyncio.to_thread(summing.conditions, facts, run.settings.seed) if grounded else None,
            judges=[judge.name for judge in resources.judges],
            seed=run.settings.seed,
            notes=[
                f"Before: {described[0]}. After: {described[1]}.",
                *guide.notes(),
                *summing.cautions(run, questions, model_is_judged=bool(subjects)),
                *["Facts were not checked: there is no brief or approved answer."] * (not grounded),
            ],
        )
        return await delivered(run, evaluation, answers)

    return compare


def create_comparer(
    before: Assistant | None = None,
    after: Assistant | None = None,
    *,
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    adapter: str | Path | None = None,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    **settings: Any,
) -> Graph:
    """Compares two Runnables on cultural fit and facts kept: `{"culture": "Japan", "questions": ["…"]}`.

    Without `before` the model answers unaligned, and without `after` it answers aligned, or with the adapter.
    Other keywords are fields of `Settings`.
    """
    for name, assistant in zip(_SIDES, (before, after), strict=True):
        if assistant is not None and not isinstance(assistant, Runnable):
            raise InputError(
                f"'{name}' is not a Runnable. Wrap a function in langchain_core's RunnableLambda."
            )
    if after and adapter:
        raise InputError("Give an assistant for 'after' or an adapter, not both.")
    resources, adapters = resources_for(model, embeddings, judge, [adapter] if adapter else [], settings)
    return one_step(_compare_with((before, after), adapters), resources, CompareInput, EvaluationOutput)
