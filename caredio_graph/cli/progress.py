"""Runs a graph with progress bars and a running count of tokens, on stderr."""

import asyncio
import time
from typing import Any

from langchain_core.callbacks import UsageMetadataCallbackHandler
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from caredio_graph.cli.display import say, stderr
from caredio_graph.runtime import Graph

_LOG_SECONDS = 20


class _Tokens(UsageMetadataCallbackHandler):
    run_inline = True

    def __str__(self) -> str:
        total = sum(usage["total_tokens"] for usage in list(self.usage_metadata.values()))
        return f"{total:,} tokens"


def run(graph: Graph, request: dict[str, Any]) -> dict[str, Any]:
    """Return the graph's output, and the seconds that it took."""
    started = time.monotonic()
    result = asyncio.run(_watch(graph, request))
    return {**result, "seconds": time.monotonic() - started}


async def _watch(graph: Graph, request: dict[str, Any]) -> dict[str, Any]:
    tokens = _Tokens()
    columns = (TextColumn("{task.description:<11}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(
        *columns,
        TextColumn("{task.fields[tokens]}"),
        console=stderr,
        transient=True,
        refresh_per_second=2,
        disable=not stderr.is_terminal,
    )
    result: dict[str, Any] = {}
    tasks: dict[str, TaskID] = {}
    logged = 0.0
    events: Any = graph.astream(
        request, {"callbacks": [tokens]}, stream_mode=["custom", "values"], output_keys=graph.output_channels
    )
    with bars:
        starting = bars.add_task("starting", total=None, tokens="")
        async for mode, event in events:
            if mode == "values":
                result = event
                continue
            stage, done, total = event["stage"], event["done"], event["total"]
            if stage not in tasks:
                for task in (starting, *tasks.values()):
                    bars.update(task, tokens="", visible=task != starting)
                tasks[stage] = bars.add_task(stage, tokens=tokens)
            bars.update(tasks[stage], completed=done, total=total)
            if not stderr.is_terminal and (done in (0, total) or time.monotonic() - logged > _LOG_SECONDS):
                say(f"{stage} {done}/{total}, {tokens}")
                logged = time.monotonic()
    return result
