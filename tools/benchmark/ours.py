"""Our pipeline, on the same job as the baseline."""

from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.language_models import BaseChatModel

import caredio_graph
from tools.benchmark.job import MODEL, Job
from tools.benchmark.server import serving
from tools.stand_in import Simulation


async def build(url: str, job: Job, model: BaseChatModel | None = None, **settings: Any) -> list[str]:
    """The answers that a build in a new workspace delivers."""
    with TemporaryDirectory() as workspace:
        builder = caredio_graph.create_builder(
            model=model or f"openai:{job.model}",
            embeddings=f"openai:{MODEL}",
            base_url=url,
            workspace=workspace,
            concurrency=job.concurrency,
            seed=job.seed,
            answer_words=job.words,
            **settings,
        )
        request = {"cultures": [job.culture], "samples": job.samples, "questions": job.questions()}
        return [sample.answer for sample in (await builder.ainvoke(request))["dataset"]]


async def warm_up(job: Job) -> None:
    """Pay for imports and first-use set-up, which no measurement should hold."""
    with serving(Simulation(time_scale=0)) as server:
        await build(server.url, replace(job, pool=4, samples=2, seed=job.seed + 1))
