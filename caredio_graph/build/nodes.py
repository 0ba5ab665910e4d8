"""The steps of a build."""

import asyncio
import itertools
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager

from filelock import Timeout

from caredio_graph.build import questions, rounds
from caredio_graph.build.estimate import estimate
from caredio_graph.build.state import SCREENED_OUT, BuildInput, BuildState, Plan, Progress, Question, Report
from caredio_graph.judges.norms import norms_for
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.panel import CALIBRATION_ANSWERS, CALIBRATION_FROM, Panel
from caredio_graph.judges.run import Graph, Run, Update
from caredio_graph.models.tasks import gather
from caredio_graph.records import InputError, Sample, Usage, digest
from caredio_graph.scoring.objective import combine
from caredio_graph.scoring.selection import pick
from caredio_graph.workspace import replace_file

# Two samples that a small model wrote from one practice are this much less alike than other duplicates.
_SAME_PRACTICE = 0.18


async def prepare(request: BuildInput, run: Run) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    settings, resources = run.settings, run.resources
    pool = request.pool or len(request.questions) or request.samples * settings.pool_factor
    pool = min(pool, len(request.questions) or pool)
    plan = Plan(samples=request.samples, pool=pool, topics=[], questions=request.questions)
    resolved = [await resources.resolve(culture, request.contrasts) for culture in request.cultures]
    groups = {cultures[0].spec: cultures for cultures in resolved}
    blank: Update = {"plan": plan, "progress": [], "dataset": [], "reports": [], "estimate": None}
    if request.dry_run:
        return {**blank, "estimate": await estimate(run, plan, list(groups.values()))}
    progress = []
    for spec, cultures in groups.items():
        source = (spec, settings.seed, request.topics, request.questions)
        as_of = await resources.first_seen(source)
        await resources.check_exemplars(cultures[0], as_of)
        described = [culture.model_dump() for culture in cultures]
        recipe = digest(
            source, request.samples, pool, described, settings.recipe(), await resources.identity()
        )
        name = f"{cultures[0].key}-{cultures[0].language}-{recipe[:8]}"
        progress.append(Progress(cultures=cultures, name=name, as_of=as_of))
    await resources.connect()
    if not request.questions:
        plan.topics = await questions.topics_in_order(run, request.topics)
    return {**blank, "progress": progress}


async def _draw(run: Run, plan: Plan, counts: list[tuple[Progress, int]]) -> None:
    tick = run.counter("questions", sum(count for _, count in counts))
    await gather(questions.draw(run, plan, p, count, tick) for p, count in counts)


async def write_questions(state: BuildState, run: Run) -> Update:
    """Draw the pool."""
    progress = state.copy_of_progress()
    await _draw(run, state.plan, [(p, state.plan.pool) for p in progress])
    return {"progress": progress}


async def calibrate_panel(state: BuildState, run: Run) -> Update:
    """Weigh the members by their votes on the norms of the first questions, the contrasts' included."""
    progress = state.copy_of_progress()

    async def norms(p: Progress, question: Question) -> list[Pair]:
        recalled = await norms_for(run, p.cultures[:2], question.text)
        return [Pair(question.text, norm) for norm in recalled.values() if norm]

    async def calibrate(p: Progress) -> None:
        pairs = await gather(norms(p, question) for question in p.asked[: CALIBRATION_ANSWERS // 2])
        p.calibration = await Panel(run, p.cultures).calibrate(list(itertools.chain(*pairs)))

    await gather(calibrate(p) for p in progress if len(p.asked) >= CALIBRATION_FROM)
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


def optimize_with(optimizer: Graph) -> Callable[[BuildState, Run], Awaitable[Update]]:
    # The journal resumes a build, so checkpoints within each question would only cost time and disk.
    loop = optimizer.copy({"checkpointer": False})

    async def optimize(state: BuildState, run: Run) -> Update:
        """Screen and optimise the questions, and pick the best. If too few are good enough, take more.

        The passes share a node, since a caller's recursion limit may be as low as 25 steps.
        """
        progress, plan, usage = state.copy_of_progress(), state.plan, Usage()
        short, passes = progress, 0
        async with _only_copy(run, progress):
            while short:
                # Each further top-up aims twice as high, so that there are few.
                wanted = [(p, (plan.samples - len(p.picked)) << max(passes - 1, 0)) for p in short]
                if more := [(p, n * run.settings.pool_factor) for p, n in wanted if p.all_closed]:
                    await _draw(run, plan, more)
                usage += await rounds.advance_all(loop, run, wanted)
                for p in short:
                    p.picked = await _best(run, p, plan.samples)
                short = [p for p in short if len(p.picked) < plan.samples and not _used_up(plan, p)]
                passes += 1
        return {"progress": progress, "usage": usage}

    return optimize


async def _best(run: Run, p: Progress, count: int) -> list[Sample]:
    """A culture's best samples, picked against each other too, with topics in balance."""
    weights = run.settings.weights
    vectors = await run.resources.embedder.embed([Pair(s.question, s.answer).text for s in p.passed])
    exemplars = await run.resources.exemplars(p.cultures[0], p.as_of)

    def with_diversity(sample: Sample, value: float) -> Sample:
        scores = combine(sample.scores.representativeness, sample.scores.distinctiveness, value, weights)
        return sample.model_copy(update={"scores": scores})

    picks = pick(
        [with_diversity(sample, 0).scores.total or 0 for sample in p.passed],
        [exemplars.nearest(vector) for vector in vectors],
        vectors,
        [sample.topic for sample in p.passed],
        count=count,
        diversity_weight=weights[2] / sum(weights),
        threshold=run.settings.duplicate_similarity - _SAME_PRACTICE * run.settings.broad_recall,
    )
    return [with_diversity(p.passed[index], value) for index, value in picks]


async def store(state: BuildState, run: Run) -> Update:
    """Put the samples in Chroma, and the datasets and their rounds in the workspace."""
    for p in state.progress:
        await run.resources.save(p.cultures[0], p.picked)
        await asyncio.to_thread(
            _write_files, run, p, await run.resources.journal.get(*(q.trace for q in p.asked))
        )
    return {
        "dataset": [sample for p in state.progress for sample in p.picked],
        "reports": [_report(state.plan, p) for p in state.progress],
    }


def _write_files(run: Run, p: Progress, packed: dict[str, bytes]) -> None:
    workspace = run.resources.workspace
    traces = (zlib.decompress(packed[question.trace]).decode() for question in p.asked)
    replace_file(workspace.path("datasets", f"{p.name}.rounds.jsonl"), traces)
    replace_file(workspace.path("datasets", f"{p.name}.jsonl"), (s.model_dump_json() for s in p.picked))


def _report(plan: Plan, p: Progress) -> Report:
    short = len(p.picked) < plan.samples
    unpicked = {
        "near-duplicate" if short else "outscored": len(p.passed) - len(p.picked),
        SCREENED_OUT: sum(not question.closed for question in p.asked),
    }
    dropped = dict((Counter(p.dropped) + Counter(unpicked)).most_common())
    shortfall = None
    if short:
        causes = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        used_up = p.drawn == len(plan.questions)
        shortfall = (
            f"Only {len(p.picked)} of {plan.samples} samples came from {p.drawn} questions"
            f"{f' ({causes})' if causes else ''}. "
            + ("Give more questions." if used_up else "Try a larger pool, other topics or a stronger model.")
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
    )
