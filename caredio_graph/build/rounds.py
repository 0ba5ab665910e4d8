"""Taking a build's questions through the loop, a step at a time."""

import zlib
from collections import Counter
from collections.abc import Awaitable, Callable

from caredio_graph.build import screening
from caredio_graph.build.calibration import calibrate
from caredio_graph.build.state import SCREENED_OUT, Progress, Question
from caredio_graph.models.spending import noting_filtered
from caredio_graph.models.tasks import each, gather
from caredio_graph.optimize.ranking import promise
from caredio_graph.optimize.state import Assignment, OptimizeOutput, Part
from caredio_graph.records import Usage, digest
from caredio_graph.runtime import Run
from caredio_graph.scoring.selection import shortlist

Loop = Callable[[Assignment, Run], Awaitable[OptimizeOutput]]
"""Takes one question one step."""


def _chosen(run: Run, p: Progress, wanted: int, step: int, part: Part) -> list[int]:
    """The questions that take a step: the most promising, with topics in balance."""
    rows = [row for row, question in enumerate(p.asked) if not question.closed]
    count = screening.field(len(rows), wanted, step, run.settings)
    best = shortlist([p.asked[row].promise for row in rows], [p.asked[row].topic for row in rows], count)
    return [rows[place] for place in best if part != "round" or p.asked[rows[place]].rounds < step]


async def _advance(
    loop: Loop, run: Run, p: Progress, question: Question, part: Part
) -> tuple[Question, OptimizeOutput]:
    journal = run.resources.journal
    candidates = screening.candidates(question.rounds + 1, run.settings) if part == "round" else None
    assignment = Assignment(job=p.job(question, part, candidates))
    if question.trace:
        packed = (await journal.get(question.trace))[question.trace]
        assignment.rounds = OptimizeOutput.model_validate_json(zlib.decompress(packed)).rounds
    with noting_filtered(p.note_filtered):
        output = await loop(assignment, run)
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


async def _step(loop: Loop, run: Run, todo: list[tuple[int, Progress]], part: Part, stage: str) -> Usage:
    tick = run.counter(stage, len(todo))
    outputs: dict[int, OptimizeOutput] = {}

    async def one(place: int) -> None:
        row, p = todo[place]
        p.asked[row], outputs[place] = await _advance(loop, run, p, p.asked[row], part)
        tick()

    try:
        await each(range(len(todo)), one, run.settings.questions_at_once)
    finally:  # a build that stops keeps what it has finished
        for place, output in sorted(outputs.items()):
            _, p = todo[place]
            if output.sample:
                p.passed.append(output.sample)
            elif output.reason and part != "round":
                p.dropped = dict(Counter(p.dropped) + Counter([output.reason]))
    return sum((output.usage for output in outputs.values()), Usage())


async def advance_all(loop: Loop, run: Run, wanted: list[tuple[Progress, int]]) -> Usage:
    """Take each culture's open questions as far as the samples wanted call for, and update its progress.

    Questions wait for each other once a step. Cultures take turns, so that shared calls fall together.
    """
    usage = Usage()

    async def take(step: int, part: Part, stage: str) -> None:
        nonlocal usage
        if todo := [(row, p) for p, count in wanted for row in _chosen(run, p, count, step, part)]:
            spent = await _step(loop, run, sorted(todo, key=lambda job: job[0]), part, stage)
            usage += spent

    async def screen() -> None:
        for step in range(1, 1 if run.settings.exhaustive else run.settings.rounds + 1):
            await take(step, "round", f"round {step}")

    # A glance has one vote from each judge model, so screening need not wait for the members' weights.
    await gather([screen(), *(calibrate(run, p) for p, _ in wanted)])
    if run.settings.exhaustive:
        await take(1, "all", "optimising")
    else:
        await take(run.settings.rounds + 1, "finish", "confirming")
    return usage
