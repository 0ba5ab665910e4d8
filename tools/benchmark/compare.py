"""Several pipelines on one job, counted at the server."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from statistics import fmean

from tools.benchmark import baseline, ours
from tools.benchmark.job import Job
from tools.benchmark.results import Row, ratios
from tools.benchmark.server import Server
from tools.stand_in import truth

# What a reply token costs, in prompt tokens.
_REPLY_PRICE = 4
_COMPARED = ("calls", "cost", "wall_seconds", "quality_gain")


class Pipeline(StrEnum):
    OURS = "ours"
    EXHAUSTIVE = "exhaustive"
    BASELINE = "baseline"


async def _build(pipeline: Pipeline, url: str, job: Job, settings: Mapping[str, object]) -> list[str]:
    if pipeline is Pipeline.BASELINE:
        return await baseline.build(url, job)
    if pipeline is Pipeline.EXHAUSTIVE:
        settings = {**settings, "exhaustive": True}
    return await ours.build(url, job, **settings)


async def measure(pipeline: Pipeline, server: Server, job: Job, settings: Mapping[str, object]) -> Row:
    server.reset()
    wall, cpu = time.perf_counter(), time.process_time()
    answers = await _build(pipeline, server.url, job, settings)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    stats, truths = server.stats(), [truth(answer, job.culture) for answer in answers]
    return {
        "pipeline": pipeline.value,
        **{name: stats[name] for name in ("calls", "prompt_tokens", "reply_tokens")},
        "cost": stats["prompt_tokens"] + _REPLY_PRICE * stats["reply_tokens"],
        "embedding_calls": stats["embedding_calls"],
        "wall_seconds": wall,
        "cpu_seconds": cpu,
        "slots_busy": stats["busy_seconds"] / (stats["span_seconds"] * job.concurrency),
        "delivered": len(answers),
        "quality_gain": fmean(t.quality for t in truths) - server.simulation.potential if truths else None,
        "flawed": fmean(t.flaw is not None for t in truths) if truths else None,
        "kinds": stats["kinds"],
        "job": asdict(job),
        "settings": {} if pipeline is Pipeline.BASELINE else dict(settings),
        "simulation": asdict(server.simulation),
    }


async def compare(
    pipelines: Sequence[Pipeline], server: Server, job: Job, settings: Mapping[str, object]
) -> list[Row]:
    """A row for each pipeline, with its ratios to the yardsticks among them."""
    if set(pipelines) != {Pipeline.BASELINE}:
        await ours.warm_up(job)
    rows = {pipeline: await measure(pipeline, server, job, settings) for pipeline in dict.fromkeys(pipelines)}
    for yardstick in (Pipeline.BASELINE, Pipeline.EXHAUSTIVE):
        for pipeline, row in rows.items():
            if yardstick in rows and pipeline is not yardstick:
                row |= ratios(row, rows[yardstick], _COMPARED, to=yardstick)
    return list(rows.values())
