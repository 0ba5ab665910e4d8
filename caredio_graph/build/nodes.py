"""The steps of a build."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager

from filelock import Timeout

from caredio_graph.build import holdout, questions, rounds, saving
from caredio_graph.build.choosing import choose
from caredio_graph.build.estimate import estimate
from caredio_graph.build.state import SCREENED_OUT, BuildInput, BuildState, Plan, Progress, Report
from caredio_graph.cultures import Culture
from caredio_graph.knowledge.library import REJECTED_IN_REVIEW
from caredio_graph.models.spending import noting_filtered
from caredio_graph.models.tasks import gather
from caredio_graph.records import InputError, Usage, digest
from caredio_graph.runtime import Run, Update


async def prepare(request: BuildInput, run: Run) -> Update:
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
    progress = [await _start(run, request, plan, cultures) for cultures in groups.values()]
    await resources.connect()
    if brief and not (given or request.topics):
        plan.topics = await questions.topics_of(run, brief, pool)
    elif not given:
        plan.topics = await questions.topics_in_order(run, request.topics)
    return {**blank, "progress": progress}


async def _start(run: Run, request: BuildInput, plan: Plan, cultures: list[Culture]) -> Progress:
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


async def _draw(run: Run, plan: Plan, counts: list[tuple[Progress, int]]) -> None:
    tick = run.counter("questions", sum(count for _, count in counts))

    async def draw(p: Progress, count: int) -> None:
        p.asked = p.held + p.asked  # so that no new question repeats one that was set aside
        with noting_filtered(p.note_filtered):
            await questions.draw(run, plan, p, count, tick)
        p.asked = holdout.without(p.asked, p.held)

    await gather(draw(p, count) for p, count in counts)


async def write_questions(state: BuildState, run: Run) -> Update:
    """Draw the pool, and set any holdout aside."""
    progress = state.copy_of_progress()
    await _draw(run, state.plan, [(p, state.plan.pool) for p in progress])
    for p in progress:
        holdout.set_aside(p, state.plan.holdout, run.settings.seed)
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


def _used_up(plan: Plan, p: Progress) -> bool:
    return p.all_closed and p.drawn >= questions.limit(plan)


def optimize_with(loop: rounds.Loop) -> Callable[[BuildState, Run], Awaitable[Update]]:
    async def optimize(state: BuildState, run: Run) -> Update:
        """Screen and optimise the questions, and pick the best. If too few are good enough, take more.

        The passes share a node, since a caller's recursion limit may be as low as 25 steps.
        """
        progress, plan, usage = state.copy_of_progress(), state.plan, Usage()
        short, passes = progress, 0
        async with _only_copy(run, progress), saving.keeping_finished(run, progress):
            while short:
                # Each further top-up aims twice as high, so that there are few.
                wanted = [(p, (plan.samples - len(p.picked)) << max(passes - 1, 0)) for p in short]
                if more := [(p, n * run.settings.pool_factor) for p, n in wanted if p.all_closed]:
                    await _draw(run, plan, more)
                usage += await rounds.advance_all(loop, run, wanted)
                for p in short:
                    await choose(run, p, plan.samples)
                short = [p for p in short if len(p.picked) < plan.samples and not _used_up(plan, p)]
                passes += 1
        return {"progress": progress, "usage": usage}

    return optimize


async def store(state: BuildState, run: Run) -> Update:
    """Put the samples in Chroma, and the datasets and their rounds in the workspace."""
    reports = [_report(state.plan, p) for p in state.progress]
    questions_in_all = sum(report.questions for report in reports) or 1
    settings = {name: value for name, value in run.settings.recipe().items() if name != "base_url"}
    for p, report in zip(state.progress, reports, strict=True):
        await run.resources.library.save(p.cultures[0], p.picked)
        if p.held:
            await asyncio.to_thread(holdout.write, run.resources.workspace, p)
        usage = state.usage.share(report.questions / questions_in_all)
        await saving.write_files(run, p, saving.Summary(report=report, usage=usage, settings=settings))
    return {"dataset": [sample for p in state.progress for sample in p.picked], "reports": reports}


def _report(plan: Plan, p: Progress) -> Report:
    short = len(p.picked) < plan.samples
    unpicked = {
        "near-duplicate" if short else "outscored": p.eligible - len(p.picked),
        REJECTED_IN_REVIEW: p.rejected,
        SCREENED_OUT: sum(not question.closed for question in p.asked),
    }
    dropped = dict((Counter(p.dropped) + Counter(unpicked)).most_common())
    shortfall = None
    if short:
        causes = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        used_up = p.drawn == len(plan.questions)
        advice = (
            "Try more --candidates or a stronger model." if plan.keep_questions else "Give more questions."
        )
        shortfall = (
            f"Only {len(p.picked)} of {plan.samples} samples came from {p.drawn} questions"
            f"{f' ({causes})' if causes else ''}. "
            + (advice if used_up else "Try a larger pool, other topics or a stronger model.")
        )
    return Report(
        culture=p.cultures[0].spec,
        wanted=plan.samples,
        delivered=len(p.picked),
        questions=len(p.asked),
        dropped=dropped,
        shortfall=shortfall,
        panel_effective_size=p.calibration.effective_size if p.calibration else None,
        dataset=f"datasets/{p.name}.jsonl",
        holdout=f"{holdout.FOLDER}/{p.name}.jsonl" if p.held else None,
        filtered=p.filtered,
    )
