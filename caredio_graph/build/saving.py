"""A build's files in the workspace."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from caredio_graph.build.dataset import why_left_out
from caredio_graph.build.schedule import unpacked
from caredio_graph.build.state import Progress, Question, Report
from caredio_graph.optimize.state import Course, OptimizeOutput
from caredio_graph.records import CaredioError, Record, Sample, Usage, by_either_id
from caredio_graph.runtime import Run
from caredio_graph.workspace import records_in, replace_file


class Summary(Record):
    """How one culture's dataset was built."""

    report: Report
    usage: Usage
    """Its share, by questions, of the runs that finished. What a stopped run paid for is under `replayed`."""
    settings: dict[str, Any]


async def write_files(run: Run, p: Progress, summary: Summary) -> None:
    packed = await run.resources.journal.get(*(question.trace for question in p.asked))

    def course(question: Question) -> str:
        inquiry = unpacked(packed[question.trace])
        inquiry.reason = why_left_out(question)
        return inquiry.model_dump_json(include=set(Course.model_fields))

    def write() -> None:
        workspace = run.resources.workspace
        replace_file(workspace.path("datasets", f"{p.name}.rounds.jsonl"), map(course, p.asked))
        with workspace.lock("datasets"):
            path = workspace.path("datasets", f"{p.name}.build.json")
            if path.exists():  # what this run replayed, the earlier one has counted
                earlier = Summary.model_validate_json(path.read_bytes()).usage
                summary.usage = earlier + summary.usage.model_copy(
                    update={"replayed": 0, "abstentions": 0, "unparsed": 0}
                )
            replace_file(path, [summary.model_dump_json()])
            replace_file(path.with_name(f"{p.name}.jsonl"), (s.model_dump_json() for s in p.picked))
            path.with_name(_partial_name(p)).unlink(missing_ok=True)

    await asyncio.to_thread(write)


def _partial_name(p: Progress) -> str:
    return f"{p.name}.partial.jsonl"


async def _write_partial(run: Run, p: Progress) -> int:
    """It calls no model, so it cannot tell which samples are alike."""
    path = await asyncio.to_thread(run.resources.workspace.path, "datasets", _partial_name(p))
    # A run can stop again before it has replayed all that the last one finished.
    earlier = await asyncio.to_thread(lambda: list(records_in(path, Sample)))
    by_question = {(s.starting_question, s.approved): s for s in (*earlier, *p.passed)}
    reviews = await run.resources.library.reviews(p.cultures[0])
    by_id = by_either_id(reviews)
    refused = {r.starting_question for r in reviews if r.rejected}  # another answer may only reword it
    latest = (by_id.get(sample.id, sample) for sample in by_question.values())
    samples = [s for s in latest if not s.rejected and (s.review or s.starting_question not in refused)]
    samples.sort(key=lambda sample: -(sample.scores.total or 0))
    if by_question:
        await asyncio.to_thread(replace_file, path, [sample.model_dump_json() for sample in samples])
    return len(samples)


@asynccontextmanager
async def keeping_finished(run: Run, progress: list[Progress]) -> AsyncIterator[None]:
    """If the build stops, write the samples that it has finished, and name their files in the error."""
    try:
        yield
    except CaredioError as error:
        files = []
        for p in progress:
            with suppress(CaredioError, OSError):  # the first error is the one to show
                if count := await _write_partial(run, p):
                    files.append(f"{count:,} in datasets/{_partial_name(p)}")
        if files:
            error.args = (f"{error} The workspace has the samples finished so far: {', '.join(files)}",)
        raise


def rounds_of(dataset: Path) -> Iterator[OptimizeOutput]:
    """Each question's rounds, one at a time, since they can take gigabytes together."""
    return records_in(dataset.with_suffix(".rounds.jsonl"), OptimizeOutput)


def summary_of(dataset: Path) -> Summary | None:
    """None for a build from before summaries were kept."""
    return next(records_in(dataset.with_suffix(".build.json"), Summary), None)
