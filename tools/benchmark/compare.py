"""Several pipelines on one job, counted at the server."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum

from tools.benchmark import baseline, ours
from tools.benchmark.job import Job
from tools.benchmark.results import Row, ratios
from tools.benchmark.server import Server

# What a reply token costs, in prompt tokens.
_REPLY_PRICE = 4
_COMPARED = ("calls", "cost", "wall_seconds")


class Pipeline(StrEnum):
    OURS = "ours"
    FROM_TOPICS = "from-topics"
    """Ours, writing its own questions as well."""
    EXHAUSTIVE = "exhaustive"
    BASELINE = "baseline"


async def measure(pipeline: Pipeline, server: Server, job: Job, settings: Mapping[str, object]) -> Row:
    server.reset()
    wall, cpu = time.perf_counter(), time.process_time()
    if pipeline is Pipeline.BASELINE:
        answers = await baseline.build(server.url, job)
    else:
        options = {**settings, "exhaustive": pipeline is Pipeline.EXHAUSTIVE}
        answers = await ours.build(server.url, job, given=pipeline is not Pipeline.FROM_TOPICS, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    stats = server.stats()
    return {
        "pipeline": pipeline.value,
        **{name: stats[name] for name in ("calls", "prompt_tokens", "reply_tokens")},
        "calls_a_question": stats["calls"] / job.pool,
        "cost": stats["prompt_tokens"] + _REPLY_PRICE * stats["reply_tokens"],
        "embedding_calls": stats["embedding_calls"],
        "wall_seconds": wall,
        "cpu_seconds": cpu,
        "slots_busy": stats["busy_seconds"] / (stats["span_seconds"] * job.concurrency),
        "delivered": len(answers),
        "kinds": stats["kinds"],
        "job": asdict(job),
        "settings": {} if pipeline is Pipeline.BASELINE else dict(settings),
        "simulation": asdict(server.simulation),
    }


async def compare(
    pipelines: Sequence[Pipeline], server: Server, job: Job, settings: Mapping[str, object]
) -> list[Row]:
    """A row for each pipeline, with its ratios to the baseline if that is among them."""
    if set(pipelines) != {Pipeline.BASELINE}:
        await ours.warm_up(job)
    rows = {pipeline: await measure(pipeline, server, job, settings) for pipeline in dict.fromkeys(pipelines)}
    for pipeline, row in rows.items():
        if Pipeline.BASELINE in rows and pipeline is not Pipeline.BASELINE:
            row |= ratios(row, rows[Pipeline.BASELINE], _COMPARED, to=Pipeline.BASELINE)
    return list(rows.values())
