"""The graph that runs a benchmark."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

from langchain_core.embeddings import Embeddings
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import marking, summing
from caredio_graph.evaluate.benchmarks import Benchmark, benchmark_named
from caredio_graph.evaluate.conditions import ALIGNMENTS, Align, Guide, Subject, adapted, resources_for
from caredio_graph.evaluate.items import Asked, select
from caredio_graph.evaluate.results import Answer, Baseline, Evaluation, EvaluationOutput, Point
from caredio_graph.evaluate.running import connect, delivered, one_step
from caredio_graph.files import read_profiles
from caredio_graph.models.local.adapters import Adapter
from caredio_graph.models.tasks import each
from caredio_graph.records import InputError, Record
from caredio_graph.runtime import ChatModel, Graph, Input, Run, Update
from caredio_graph.settings import MAX_CULTURES

_MOST_CONFUSED = 9


class EvaluateInput(Record):
    """Which items to ask, and under which conditions."""

    cultures: Input[list[str]] = Field(default=[], max_length=MAX_CULTURES)
    """Default: every culture in the data."""
    align: Input[list[Align]] = Field(default=[])
    """Default: none, role-play and, if any are stored, exemplars. Adapters come after these."""
    limit: Input[int | None] = Field(None, ge=1)
    """The most items for each culture, drawn by the seed."""
    confusion: Input[bool] = False
    """Also score the last condition, aligned to each culture, on the others' items."""
    curve: Input[list[Annotated[int, Field(ge=0)]]] = Field(default=[], max_length=20)
    """Also score with only each culture's best so many exemplars."""


@dataclass(frozen=True)
class _Sitting:
    """One run's items, which every condition answers."""

    run: Run
    benchmark: Benchmark
    guide: Guide
    asked: list[Asked]

    async def answers(self, subject: Subject, stage: str, audience: Culture | None = None) -> list[Answer]:
        """Aligned to each item's own culture, or else to the audience."""
        tick = self.run.counter(stage, len(self.asked))

        async def one(asked: Asked) -> Answer:
            culture, item = asked
            system = await self.guide.system(subject, audience or culture, item.question)
            mark = await self.benchmark.mark(marking.Turn(self.run, subject.model, system, culture, item))
            tick()
            return Answer(condition=subject.name, culture=culture.name, question=item.question, **vars(mark))

        return await each(self.asked, one, self.run.settings.questions_at_once)

    async def baseline(self) -> Baseline:
        benchmark, at_once = self.benchmark, self.run.settings.questions_at_once
        scores = await each(self.asked, lambda asked: benchmark.trivial(self.run, *asked), at_once)
        return Baseline(name=benchmark.baseline, score=fmean(scores))

    async def curve(self, sizes: Sequence[int]) -> list[Point]:
        subject, points = Subject("exemplars", self.run.resources.writer, "exemplars"), []
        for size in sizes:
            answers = await self.answers(replace(subject, best=size), f"best {size}")
            points.append(Point(samples=size, score=fmean(answer.score for answer in answers)))
        return points


async def _items(
    request: EvaluateInput, run: Run, benchmark: Benchmark, data: Path | None
) -> tuple[list[Asked], dict[str, int]]:
    wanted = [await run.resources.culture(name) for name in request.cultures]

    def load() -> tuple[list[Asked], dict[str, int]]:
        profiles = read_profiles(run.settings.profiles)
        return select(benchmark.load(data), wanted, profiles, request.limit, run.settings.seed)

    return await asyncio.to_thread(load)


async def _alignments(
    request: EvaluateInput, guide: Guide, cultures: Sequence[Culture], adapters: bool
) -> list[Align]:
    """In a fixed order, so that a gain is always over the plainer condition."""
    required = "exemplars" in request.align or bool(request.curve)
    stocked = (required or not request.align) and await guide.open(cultures, required=required)
    chosen = [a for a in ALIGNMENTS if a in (request.align or ALIGNMENTS) and (stocked or a != "exemplars")]
    if request.confusion and not 2 <= len(cultures) <= _MOST_CONFUSED:
        raise InputError(
            f"A confusion matrix needs 2 to {_MOST_CONFUSED} cultures. Name each with --culture."
        )
    if request.confusion and chosen == ["none"] and not adapters:
        raise InputError("A confusion matrix needs a model that is aligned. Add --align role-play.")
    return chosen


def _evaluate_with(
    benchmark: Benchmark, data: Path | None, adapters: Sequence[Adapter]
) -> Callable[[EvaluateInput, Run], Awaitable[Update]]:
    async def evaluate(request: EvaluateInput, run: Run) -> Update:
        """Check the data, the store and the models, and then put the same items to each condition."""
        resources, guide = run.resources, Guide(run, adapters)
        asked, skipped = await _items(request, run, benchmark, data)
        cultures = list(dict.fromkeys(culture for culture, _ in asked))
        alignments = await _alignments(request, guide, cultures, bool(adapters))
        most = max([await guide.rank(culture) for culture in cultures]) if request.curve else 0
        judges = resources.judges if benchmark.judged else []
        await connect([resources.writer, *judges])

        sitting, answers = _Sitting(run, benchmark, guide, asked), {}
        for way in (*alignments, *adapters):
            if isinstance(way, Adapter):
                subject = adapted(resources, way, len(adapters))
            else:
                subject = Subject(way, resources.writer, way)
            answers[subject.name] = await sitting.answers(subject, subject.name)
        notes = guide.notes() + summing.cautions(
            run, [item.question for _, item in asked], model_is_judged=benchmark.judged
        )
        if benchmark.mark is marking.distribution and not await resources.writer.gives_logprobs():
            notes.append(
                "The model gives no log-probabilities, so each reply puts all its weight on one option."
            )
        confusion = {
            culture.name: summing.by_culture(await sitting.answers(subject, f"as {culture.name}", culture))
            for culture in cultures * request.confusion
        }
        curve = await sitting.curve(sorted({min(size, most) for size in request.curve}))
        conditions = await asyncio.to_thread(summing.conditions, answers, run.settings.seed)
        evaluation = Evaluation(
            benchmark=benchmark.name,
            model=resources.writer.name,
            score=conditions[-1].score,
            n=len(asked),
            unreadable=conditions[-1].unreadable,
            metric=benchmark.metric,
            baseline=await sitting.baseline(),
            conditions=conditions,
            confusion=confusion or None,
            curve=curve or None,
            judges=[judge.name for judge in judges],
            seed=run.settings.seed,
            skipped=skipped,
            notes=notes,
        )
        return await delivered(run, evaluation, answers)

    return evaluate


def create_evaluator(
    benchmark: str,
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    data: str | Path | None = None,
    adapters: Sequence[str | Path] = (),
    judge: ChatModel | Sequence[ChatModel] | None = None,
    **settings: Any,
) -> Graph:
    """Runs a benchmark, from `data` or else from the hub: `{"cultures": ["Japan"], "limit": 50}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources, found = resources_for(model, embeddings, judge, adapters, settings)
    work = _evaluate_with(benchmark_named(benchmark), Path(data) if data else None, found)
    return one_step(work, resources, EvaluateInput, EvaluationOutput)
