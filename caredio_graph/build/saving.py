"""A finished build's files in the workspace."""

import asyncio
import zlib
from typing import Any

from caredio_graph.build.state import Progress, Report
from caredio_graph.judges.run import Run
from caredio_graph.records import Record, Usage
from caredio_graph.workspace import replace_file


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
