"""The steps of a build."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from filelock import Timeout

from caredio_graph.build import holdout, questions, saving, schedule
from caredio_graph.build.dataset import choose, report_of
from caredio_graph.build.estimate import estimate
from caredio_graph.build.state import BuildInput, BuildState, Plan, Progress
from caredio_graph.cultures import Culture
from caredio_graph.models.spending import noting_filtered
from caredio_graph.models.tasks import gather
from caredio_graph.optimize.method import OwnParts
from caredio_graph.optimize.reply_writer import topics_of
from caredio_graph.records import InputError, digest
from caredio_graph.runtime import Run, Update


async def prepare(request: BuildInput, run: Run, own: OwnParts) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    settings, resources = run.settings, run.resources
    pool = request.pool or len(request.questions) or request.samples * settings.pool_factor
    pool = min(pool, len(request.questions) - request.holdout) if request.questions else pool
    given, brief = questions.given(request), request.brief.strip()
    plan = Plan(
        samples=request.samples,
        pool=pool + request.holdout,
        holdout=request.holdout,
        topics=[],
        questions=given,
        keep_questions=request.keep_questions,
        brief=brief,
    )
    resolved = [await resources.resolve(culture, request.contrasts) for culture in request.cultures]
    groups = {cultures[0].spec: cultures for cultures in resolved}
    blank: Update = {"plan": plan, "progress": [], "dataset": [], "reports": [], "estimate": None}
    if request.dry_run:
        optimised = plan.model_copy(update={"pool": pool})
        return {**blank, "estimate": await estimate(run, optimised, list(groups.values()))}
    progress = [await _start(run, request, plan, cultures, own) for cultures in groups.values()]
    await resources.connect()
    if brief and not (given or request.topics):
        plan.topics = await topics_of(run, brief, pool)
    elif not given:
        plan.topics = await asyncio.to_thread(questions.topics_in_order, request.topics, settings.seed)
    return {**blank, "progress": progress}


async def _start(
    run: Run, request: BuildInput, plan: Plan, cultures: list[Culture], own: OwnParts
) -> Progress:
    """A culture's build, named after all that decides what it delivers."""
    settings, resources, culture = run.settings, run.resources, cultures[0]
    texts = [question.text for question in plan.questions]
    source = (culture.spec, settings.seed, request.topics, texts, *filter(None, [plan.brief]))
    as_of = await resources.journal.first_seen(source)
    evidence_as_of = await resources.library.open(culture)
    optional = (
        request.keep_questions,
        [(q.topic, q.approved) for q in plan.questions if q.topic or q.approved],
        evidence_as_of and (evidence_as_of, settings.min_relevance),
        plan.holdout and ("holdout", plan.holdout),
        own.names,
    )
    described, models = [each.model_dump() for each in cultures], await resources.identity()
    recipe = digest(
        source, plan.samples, plan.pool, described, settings.recipe(), models, *filter(None, optional)
    )
    return Progress(
        cultures=cultures,
        name=f"{culture.key}-{culture.language}-{recipe[:8]}",
        as_of=as_of,
        evidence_as_of=evidence_as_of,
        brief=plan.brief,
        keep_questions=request.keep_questions,
    )


async def write_questions(state: BuildState, run: Run, own: OwnParts) -> Update:
    """Draw the pool, and set any holdout aside."""
    progress, plan = state.copy_of_progress(), state.plan
    tick = run.counter("questions", plan.pool * len(progress))

    async def draw(p: Progress) -> None:
        with noting_filtered(p.note_filtered):
            await questions.draw(run, plan, p, own)
        holdout.set_aside(p, plan.holdout, run.settings.seed)
        tick(plan.pool)

    await gather(map(draw, progress))
    return {"progress": progress}


@asynccontextmanager
async def _only_copy(run: Run, progress: list[Progress]) -> AsyncIterator[None]:
    locks = ExitStack()

    def acquire() -> None:
        for p in progress:
            try:
                locks.enter_context(run.resources.workspace.lock(p.name).acquire(blocking=False))
            except Timeout:
                raise InputError(
                    f"The same build of {p.cultures[0].name} is already running in this workspace. "
                    "Wait for it, or use another --seed."
                ) from None

    try:
        await asyncio.to_thread(acquire)
        yield
    finally:
        await asyncio.to_thread(locks.close)


async def optimize(state: BuildState, run: Run, own: OwnParts, loop: schedule.Loop) -> Update:
    """Take every question through the loop, have answers written for the best claims, and pick among them."""
    progress, count = state.copy_of_progress(), state.plan.samples
    async with _only_copy(run, progress), saving.keeping_finished(run, progress):
        usage = await schedule.run_rounds(loop, run, progress, count)
        await gather(schedule.drop_repeats(run, p, own) for p in progress)
        for _ in range(schedule.PASSES):
            short = [p for p in progress if len(p.picked) < count]
            usage += await schedule.write_answers(loop, run, short, count, own)
            for p in short:
                await choose(run, p, count)
    return {"progress": progress, "usage": usage}


async def store(state: BuildState, run: Run) -> Update:
    """Put the samples in Chroma, and the datasets and their rounds in the workspace."""
    reports = [report_of(state.plan, p) for p in state.progress]
    questions_in_all = sum(report.questions for report in reports) or 1
    settings = {name: value for name, value in run.settings.recipe().items() if name != "base_url"}
    for p, report in zip(state.progress, reports, strict=True):
        await run.resources.library.save(p.cultures[0], p.picked)
        if p.held:
            await asyncio.to_thread(holdout.write, run.resources.workspace, p)
        usage = state.usage.share(report.questions / questions_in_all)
        await saving.write_files(run, p, saving.Summary(report=report, usage=usage, settings=settings))
    return {"dataset": [sample for p in state.progress for sample in p.picked], "reports": reports}
