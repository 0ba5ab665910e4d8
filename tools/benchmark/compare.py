"""Several pipelines on one job, counted at the server."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from statistics import fmean

from tools.benchmark import baseline, ours
from tools.benchmark.direct import DirectModel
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


async def measure(pipeline: Pipeline, server: Server, job: Job, settings: Mapping[str, object]) -> Row:
    server.reset()
    direct = None
    if job.direct and pipeline is not Pipeline.BASELINE:
        direct = DirectModel(model=job.model, simulation=server.simulation)
    wall, cpu = time.perf_counter(), time.process_time()
    if pipeline is Pipeline.BASELINE:
        answers = await baseline.build(server.url, job)
    else:
        options = {**settings, "exhaustive": pipeline is Pipeline.EXHAUSTIVE}
        answers = await ours.build(server.url, job, direct, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    stats = direct.stats.report() if direct else server.stats()
    truths = [truth(answer, job.culture) for answer in answers]
    return {
        "pipeline": pipeline.value,
        **{name: stats[name] for name in ("calls", "prompt_tokens", "reply_tokens")},
        "cost": stats["prompt_tokens"] + _REPLY_PRICE * stats["reply_tokens"],
        "embedding_calls": server.stats()["embedding_calls"],
        "wall_seconds": None if direct else wall,
        "cpu_seconds": None if direct else cpu,
        "slots_busy": None if direct else stats["busy_seconds"] / (stats["span_seconds"] * job.concurrency),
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
