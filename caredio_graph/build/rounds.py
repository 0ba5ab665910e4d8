"""Taking a build's questions through the loop, a step at a time."""

import zlib
from collections import Counter

from caredio_graph.build import screening
from caredio_graph.build.state import SCREENED_OUT, Progress, Question
from caredio_graph.judges.run import Graph, Run, Update
from caredio_graph.models.tasks import each
from caredio_graph.optimize.ranking import promise
from caredio_graph.optimize.state import Job, OptimizeOutput, Part
from caredio_graph.optimize.writing import in_own_language
from caredio_graph.records import Usage, digest
from caredio_graph.scoring.selection import shortlist

# Above the steps of the most rounds, whatever limit the build itself runs under.
_RECURSION_LIMIT = 100


def _chosen(run: Run, p: Progress, wanted: int, step: int, part: Part) -> list[int]:
    """The questions that take a step: the most promising, with topics in balance."""
    rows = [row for row, question in enumerate(p.asked) if not question.closed]
    count = screening.field(len(rows), wanted, step, run.settings)
    best = shortlist([p.asked[row].promise for row in rows], [p.asked[row].topic for row in rows], count)
    return [rows[place] for place in best if part != "round" or p.asked[rows[place]].rounds < step]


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
    output = OptimizeOutput.model_validate(await loop.ainvoke(request, {"recursion_limit": _RECURSION_LIMIT}))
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


async def _step(loop: Graph, run: Run, todo: list[tuple[int, Progress]], part: Part, stage: str) -> Usage:
    tick = run.counter(stage, len(todo))

    async def one(job: tuple[int, Progress]) -> OptimizeOutput:
        row, p = job
        p.asked[row], output = await _advance(loop, run, p, p.asked[row], part)
        tick()
        return output

    outputs = await each(todo, one, run.settings.questions_at_once)
    for (_, p), output in zip(todo, outputs, strict=True):
        if output.sample:
            p.passed.append(output.sample)
        elif output.reason and part != "round":
            p.dropped = dict(Counter(p.dropped) + Counter([output.reason]))
    return sum((output.usage for output in outputs), Usage())


async def advance_all(loop: Graph, run: Run, wanted: list[tuple[Progress, int]]) -> Usage:
    """Take each culture's open questions as far as the samples wanted call for, and update its progress.

    Questions wait for each other once a step. Cultures take turns, so that shared calls fall together.
    """
    steps: list[tuple[Part, str]] = [("all", "optimising")]
    if not run.settings.exhaustive:
        steps = [("round", f"round {number + 1}") for number in range(run.settings.rounds)]
        steps.append(("finish", "confirming"))
    usage = Usage()
    for step, (part, stage) in enumerate(steps, 1):
        todo = [(row, p) for p, count in wanted for row in _chosen(run, p, count, step, part)]
        if todo:
            usage += await _step(loop, run, sorted(todo, key=lambda job: job[0]), part, stage)
    return usage
