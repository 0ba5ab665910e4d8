"""A finished build's files in the workspace."""

import asyncio
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from caredio_graph.build.state import Progress, Report
from caredio_graph.judges.run import Run
from caredio_graph.records import InputError, Record, Usage, explain
from caredio_graph.workspace import replace_file

T = TypeVar("T", bound=Record)


class Summary(Record):
    """How one culture's dataset was built."""

    report: Report
    usage: Usage
    """Its share, by questions, of the runs that finished. What a stopped run paid for is under `replayed`."""
    settings: dict[str, Any]


async def write_files(run: Run, p: Progress, summary: Summary) -> None:
    packed = await run.resources.journal.get(*(question.trace for question in p.asked))

    def write() -> None:
        workspace = run.resources.workspace
        traces = (zlib.decompress(packed[question.trace]).decode() for question in p.asked)
        replace_file(workspace.path("datasets", f"{p.name}.rounds.jsonl"), traces)
        with workspace.lock("datasets"):
            path = workspace.path("datasets", f"{p.name}.build.json")
            if path.exists():  # what this run replayed, the earlier one has counted
                earlier = Summary.model_validate_json(path.read_bytes()).usage
                summary.usage = earlier + summary.usage.model_copy(update={"replayed": 0, "abstentions": 0})
            replace_file(path, [summary.model_dump_json()])
            replace_file(path.with_name(f"{p.name}.jsonl"), (s.model_dump_json() for s in p.picked))

    await asyncio.to_thread(write)


def records_in(path: Path, record: type[T]) -> Iterator[T]:
    """The lines of one of a build's files."""
    if not path.exists():
        return
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield record.model_validate_json(line)
            except ValidationError as error:
                raise InputError(
                    f"{path}, line {number}, is damaged ({explain(error)}). Run its build again."
                ) from None
