"""Taking a build's questions through the loop, a step at a time."""

import asyncio
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager

from filelock import Timeout

from caredio_graph.build import screening
from caredio_graph.build.state import SCREENED_OUT, BuildState, Progress, Question
from caredio_graph.judges.run import Graph, Run, Update
from caredio_graph.models.tasks import each
from caredio_graph.optimize.ranking import promise
from caredio_graph.optimize.state import Job, OptimizeOutput, Part
from caredio_graph.optimize.writing import in_own_language
from caredio_graph.records import InputError, Usage, digest
from caredio_graph.scoring.selection import shortlist


async def screen(state: BuildState, run: Run) -> Update:
    """Choose the questions for the next step: the most promising, with topics in balance."""
    progress, step = state.copy_of_progress(), state.step + 1
    part = "all" if run.settings.exhaustive else "round" if step <= run.settings.rounds else "finish"
    for p in progress:
        rows = [] if p.finished else [row for row, question in enumerate(p.asked) if not question.closed]
        count = screening.field(len(rows), state.plan.samples - len(p.picked), step, run.settings)
        best = shortlist([p.asked[row].promise for row in rows], [p.asked[row].topic for row in rows], count)
        p.chosen = sorted(rows[place] for place in best)
        if part == "round":
            p.chosen = [row for row in p.chosen if p.asked[row].rounds < step]
    return {"progress": progress, "step": step, "part": part}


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


async def _advance(
    loop: Graph, run: Run, p: Progress, question: Question, part: Part
) -> tuple[Question, OptimizeOutput]:
    journal, settings = run.resources.journal, run.settings
    job = Job(
        cultures=p.cultures,
        question=question.text,
        topic=question.topic,
        as_of=p.as_of,
        calibration=p.calibration,
        part=part,
        candidates=screening.candidates(question.rounds + 1, settings) if part == "round" else None,
    )
    request: Update = {"job": job}
    if question.trace:
        packed = (await journal.get(question.trace))[question.trace]
        request["rounds"] = OptimizeOutput.model_validate_json(zlib.decompress(packed)).rounds
    else:
        request["next_question"] = await in_own_language(run, p.cultures[0], question.text)
    output = OptimizeOutput.model_validate(await loop.ainvoke(request))
    if part == "round":
        output.reason = SCREENED_OUT  # unless a later step takes it up
    trace = output.model_dump_json(exclude={"usage"})
    key = digest(trace)
    await journal.put({key: zlib.compress(trace.encode())})
    standing = {
        "trace": key,
        "rounds": len(output.rounds),
        "promise": promise(output.rounds),
        "closed": part != "round",
    }
    return question.model_copy(update=standing), output.model_copy(update={"rounds": []})


def optimize_with(optimizer: Graph) -> Callable[[BuildState, Run], Awaitable[Update]]:
    # The journal resumes a build, so checkpoints within each question would only cost time and disk.
    loop = optimizer.copy({"checkpointer": False})

    async def optimize(state: BuildState, run: Run) -> Update:
        """Take the chosen questions one step on. Cultures take turns, so that shared calls fall together."""
        progress, part = state.copy_of_progress(), state.part
        todo = sorted(((row, p) for p in progress for row in p.chosen), key=lambda job: job[0])
        if not todo:
            return {}
        stage = {"all": "optimising", "round": f"round {state.step}", "finish": "confirming"}[part]
        tick = run.counter(stage, len(todo))

        async def one(job: tuple[int, Progress]) -> OptimizeOutput:
            row, p = job
            p.asked[row], output = await _advance(loop, run, p, p.asked[row], part)
            tick()
            return output

        lock = ExitStack()
        await asyncio.to_thread(lock.enter_context, _only_copy(run, progress))
        try:
            outputs = await each(todo, one, run.settings.questions_at_once)
        finally:
            await asyncio.to_thread(lock.close)
        for p in progress if part != "round" else ():
            own = [output for (_, owner), output in zip(todo, outputs, strict=True) if owner is p]
            p.passed = p.passed + [output.sample for output in own if output.sample]
            p.dropped = dict(Counter(p.dropped) + Counter(output.reason for output in own if output.reason))
        return {"progress": progress, "usage": sum((output.usage for output in outputs), Usage())}

    return optimize
