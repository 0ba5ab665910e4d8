"""Our CPU time for each chat call, against a bare loop that sends the same requests."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from langchain_core.messages import convert_to_messages
from langchain_openai import ChatOpenAI

from caredio_graph.models.providers import in_dialect
from tools.benchmark import ours
from tools.benchmark.job import Job
from tools.benchmark.results import Row, ratios
from tools.benchmark.server import Server

_NOT_OPTIONS = ("model", "messages", "stream")


def _options(model: ChatOpenAI, body: Mapping[str, Any]) -> dict[str, Any]:
    """A schema is sent as the product sends it, so that the client does not also parse the reply."""
    return in_dialect(model, {name: value for name, value in body.items() if name not in _NOT_OPTIONS})


async def _replay(model: ChatOpenAI, requests: Sequence[Mapping[str, Any]], concurrency: int) -> float:
    """The CPU seconds that it takes to send these requests again."""
    calls = [(convert_to_messages(body["messages"]), _options(model, body)) for body in requests]
    todo = iter(calls)

    async def work() -> None:
        for turns, options in todo:
            await model.ainvoke(turns, **options)

    start = time.process_time()
    await asyncio.gather(*(work() for _ in range(concurrency)))
    return time.process_time() - start


async def overhead(server: Server, job: Job, settings: Mapping[str, object]) -> list[Row]:
    await ours.warm_up(job)
    server.reset(record=True)
    start = time.process_time()
    await ours.build(server.url, job, given=True, **settings)
    spent = time.process_time() - start
    requests = server.requests()

    def row(client: str, seconds: float) -> Row:
        calls = server.stats()["calls"]
        measures = {"calls": calls, "cpu_seconds": seconds, "cpu_ms_per_call": 1000 * seconds / calls}
        return {"client": client, **measures, "job": asdict(job), "simulation": asdict(server.simulation)}

    built = row("ours", spent) | {"settings": dict(settings)}
    model = ChatOpenAI(model=job.model, base_url=server.url, max_retries=0)
    await _replay(model, requests[: job.concurrency], job.concurrency)
    server.reset()
    bare = row("bare", await _replay(model, requests, job.concurrency))
    return [built | ratios(built, bare, ["cpu_ms_per_call"], to="bare"), bare]
