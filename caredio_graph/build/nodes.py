"""The steps of a build."""

import asyncio
import itertools
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager

from filelock import Timeout

from caredio_graph.build import questions
from caredio_graph.build.state import BuildInput, BuildState, Plan, Progress, Question, Report
from caredio_graph.judges.norms import norms_for
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.panel import CALIBRATION_ANSWERS, CALIBRATION_FROM, Panel
from caredio_graph.judges.run import Graph, Run, Update
from caredio_graph.models.tasks import each, gather
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import InputError, Sample, Usage, digest
from caredio_graph.scoring.objective import combine
from caredio_graph.scoring.selection import pick
from caredio_graph.workspace import replace_file


def _copy(state: BuildState) -> list[Progress]:
    return [progress.model_copy() for progress in state.progress]


async def prepare(request: BuildInput, run: Run) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    settings, resources = run.settings, run.resources
    pool = request.pool or len(request.questions) or request.samples * settings.pool_factor
    groups = [await resources.resolve(culture, request.contrasts) for culture in request.cultures]
    progress = []
    for spec, cultures in {group[0].spec: group for group in groups}.items():
        source = (spec, settings.seed, request.topics, request.questions)
        as_of = await resources.first_seen(source)
        await resources.exemplars(cultures[0], as_of)
        described = [culture.model_dump() for culture in cultures]
        recipe = digest(
            source, request.samples, pool, described, settings.recipe(), await resources.identity()
        )
        name = f"{cultures[0].key}-{cultures[0].language}-{recipe[:8]}"
        progress.append(Progress(cultures=cultures, name=name, as_of=as_of))
    await resources.connect()
    topics = [] if request.questions else await questions.topics_in_order(run, request.topics)
    plan = Plan(samples=request.samples, pool=pool, topics=topics, questions=request.questions)
    return {"plan": plan, "progress": progress, "dataset": [], "reports": []}


async def write_questions(state: BuildState, run: Run) -> Update:
    """Draw the pool, or more questions where too few samples were good enough."""
    progress, plan = _copy(state), state.plan
    counts = [
        (p, (plan.samples - len(p.picked)) * run.settings.pool_factor if p.drawn else plan.pool)
        for p in progress
        if not p.finished
    ]
    tick = run.counter("questions", sum(count for _, count in counts))
    await gather(questions.draw(run, plan, p, count, tick) for p, count in counts)
    return {"progress": progress}


async def calibrate_panel(state: BuildState, run: Run) -> Update:
    """Weigh the members by their votes on the norms of the first questions, the contrasts' included."""
    progress = _copy(state)

    async def norms(p: Progress, question: Question) -> list[Pair]:
        recalled = await norms_for(run, p.cultures[:2], question.text)
        return [Pair(question.text, norm) for norm in recalled.values() if norm]

    async def calibrate(p: Progress) -> None:
        pairs = await gather(norms(p, question) for question in p.asked[: CALIBRATION_ANSWERS // 2])
        p.calibration = await Panel(run, p.cultures).calibrate(list(itertools.chain(*pairs)))

    await gather(calibrate(p) for p in progress if not p.traces and len(p.asked) >= CALIBRATION_FROM)
    return {"progress": progress}


@contextmanager
def _only_copy(run: Run, progress: list[Progress]) -> Iterator[None]:
    with ExitStack() as stack:
        for p in progress:
            try:
                stack.enter_context(run.resources.workspace.lock(p.name).acquire(blocking=False))
            except Timeout:
                raise InputError(
                    f"The same build of {p.cultures[0].name} is already running in this workspace. "
                    "Wait for it, or use another --seed."
                ) from None
        yield


def optimize_with(optimizer: Graph) -> Callable[[BuildState, Run], Awaitable[Update]]:
    # The journal resumes a build, so checkpoints within each question would only cost time and disk.
    loop = optimizer.copy({"checkpointer": False})

    async def optimize(state: BuildState, run: Run) -> Update:
        """Run the loop on every new question. Cultures take turns, so that shared calls fall together."""
        progress = _copy(state)
        todo = sorted(
            ((number, p) for p in progress for number in range(len(p.traces), len(p.asked))),
            key=lambda job: job[0],
        )
        tick = run.counter("optimising", len(todo))

        async def one(job: tuple[int, Progress]) -> tuple[OptimizeOutput, str]:
            number, p = job
            request = {
                "culture": p.cultures[0].spec,
                "contrasts": [contrast.name for contrast in p.cultures[1:]],
                "question": p.asked[number].text,
                "topic": p.asked[number].topic,
                "as_of": p.as_of,
                "calibration": p.calibration,
            }
            output = OptimizeOutput.model_validate(await loop.ainvoke(request))
            trace = output.model_dump_json(exclude={"usage"})
            await run.resources.journal.put({digest(trace): zlib.compress(trace.encode())})
            tick()
            return output.model_copy(update={"rounds": []}), digest(trace)

        lock = ExitStack()
        await asyncio.to_thread(lock.enter_context, _only_copy(run, progress))
        try:
            results = await each(todo, one, run.settings.questions_at_once)
        finally:
            await asyncio.to_thread(lock.close)
        for p in progress:
            own = [result for (_, owner), result in zip(todo, results, strict=True) if owner is p]
            p.traces = p.traces + [trace for _, trace in own]
            p.passed = p.passed + [output.sample for output, _ in own if output.sample]
            p.dropped = dict(
                Counter(p.dropped) + Counter(output.reason for output, _ in own if output.reason)
            )
        return {"progress": progress, "usage": sum((output.usage for output, _ in results), Usage())}

    return optimize


async def select_best(state: BuildState, run: Run) -> Update:
    """Pick each culture's best, against each other too, with topics in balance."""
    progress, weights = _copy(state), run.settings.weights
    for p in progress:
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
            count=state.plan.samples,
            diversity_weight=weights[2] / sum(weights),
            threshold=run.settings.duplicate_similarity,
        )
        p.picked = [with_diversity(p.passed[index], value) for index, value in picks]
        p.finished = len(picks) == state.plan.samples or p.drawn >= questions.limit(state.plan)
    return {"progress": progress}


async def store(state: BuildState, run: Run) -> Update:
    """Put the samples in Chroma, and the datasets and their rounds in the workspace."""
    for p in state.progress:
        await run.resources.save(p.cultures[0], p.picked)
        await asyncio.to_thread(_write_files, run, p, await run.resources.journal.get(*p.traces))
    return {
        "dataset": [sample for p in state.progress for sample in p.picked],
        "reports": [_report(state.plan, p) for p in state.progress],
    }


def _write_files(run: Run, p: Progress, packed: dict[str, bytes]) -> None:
    workspace = run.resources.workspace
    traces = (zlib.decompress(packed[key]).decode() for key in p.traces)
    replace_file(workspace.path("datasets", f"{p.name}.rounds.jsonl"), traces)
    replace_file(workspace.path("datasets", f"{p.name}.jsonl"), (s.model_dump_json() for s in p.picked))


def _report(plan: Plan, p: Progress) -> Report:
    short = len(p.picked) < plan.samples
    unpicked = {"near-duplicate" if short else "outscored": len(p.passed) - len(p.picked)}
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
        questions=len(p.traces),
        dropped=dropped,
        shortfall=shortfall,
        panel_effective_size=p.calibration.effective_size if p.calibration else None,
        dataset=f"datasets/{p.name}.jsonl",
    )
