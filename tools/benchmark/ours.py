"""Our pipeline, on the same job as the baseline."""

from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import caredio_graph
from tools.benchmark.job import MODEL, Job
from tools.benchmark.server import serving
from tools.stand_in import Simulation


async def build(url: str | None, job: Job, *, given: bool = True, **settings: Any) -> list[str]:
    """The answers that a build in a new workspace delivers. It writes its own pool unless that is `given`."""
    models = {"model": f"openai:{job.model}", "embeddings": f"openai:{MODEL}", "base_url": url}
    sizes = {"concurrency": job.concurrency, "seed": job.seed, "answer_words": job.words}
    request = {"cultures": [job.culture], "samples": job.samples, "pool": job.pool}
    with TemporaryDirectory() as workspace:
        options: dict[str, Any] = {**models, **sizes, "workspace": workspace, **settings}
        builder = caredio_graph.create_builder(**options)
        result = await builder.ainvoke(request | {"questions": job.questions() if given else []})
        return [sample.answer for sample in result["dataset"]]


async def warm_up(job: Job) -> None:
    """Pay for imports and first-use set-up, which no measurement should hold."""
    with serving(Simulation(time_scale=0)) as server:
        await build(server.url, replace(job, pool=4, samples=2, seed=job.seed + 1))
