"""Builds against the stand-in that are killed, or whose requests fail: python -m tools.endurance --help"""

import argparse
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.process import BaseProcess
from os import environ
from pathlib import Path
from typing import Any

import httpx

from caredio_graph import create_builder
from caredio_graph.workspace import Workspace
from tools.benchmark.server import serving
from tools.stand_in import Simulation

Json = dict[str, Any]

_PRELOADED = ["caredio_graph.build.graph", "chromadb", "genai_prices", "langchain_openai", "openai.resources"]
_SMALL = {"answer_words": 30, "candidates": 2, "rounds": 2, "concurrency": 4}
_TIMEOUT = 5


def control(url: str, route: str, body: Json | None = None) -> Json:
    """Read one of the stand-in's own routes, or post to it."""
    method, address = "GET" if body is None else "POST", url.removesuffix("v1") + route
    result: Json = httpx.request(method, address, json=body, trust_env=False).raise_for_status().json()
    return result


def _build(url: str, workspace: Path, samples: int, settings: Json) -> None:
    environ.update(OPENAI_API_KEY="any", no_proxy="127.0.0.1", LANGCHAIN_OPENAI_TCP_KEEPALIVE="0")
    builder = create_builder(
        "openai:stand-in", "openai:stand-in", base_url=url, workspace=workspace, **settings
    )
    builder.invoke({"cultures": ["Japan"], "samples": samples})


def _start(url: str, workspace: Path, samples: int, settings: Json) -> BaseProcess:
    # With the imports done beforehand, a kill falls in the build and not in the start of Python.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    process = context.Process(target=_build, args=(url, workspace, samples, settings))
    process.start()
    return process


def _finish(process: BaseProcess, workspace: Path) -> bytes:
    """The dataset."""
    process.join()
    if process.exitcode:
        raise RuntimeError(f"A build ended with status {process.exitcode}.")
    [dataset] = Workspace(workspace).datasets()
    return dataset.read_bytes()


def _calls(url: str) -> int:
    """Chat calls, without the one that finds out what the model supports."""
    return sum(kind["calls"] for name, kind in control(url, "stats")["kinds"].items() if name != "unknown")


def _recorded(workspace: Path) -> int:
    if not (journal := workspace / "journal.sqlite").exists():
        return 0
    with closing(sqlite3.connect(journal)) as database:
        if not database.execute("SELECT name FROM sqlite_master").fetchone():
            return 0
        return sum(
            reply.startswith(b'{"content"') for [reply] in database.execute("SELECT reply FROM replies")
        )


def kills(url: str, folder: Path, count: int, seed: int = 0, samples: int = 2) -> Iterator[Json]:
    """Kill builds at random moments, each in a new workspace, and let each continue."""
    control(url, "stats/reset", {})
    process = _start(url, folder / "unbroken", samples, _SMALL)
    started = time.monotonic()
    unbroken = _finish(process, folder / "unbroken")
    seconds, needed, luck = time.monotonic() - started, _calls(url), random.Random(seed)
    while count:
        workspace = Path(tempfile.mkdtemp(dir=folder))
        process = _start(url, workspace, samples, _SMALL)
        process.join(luck.uniform(0, seconds))
        process.kill()
        process.join()
        if process.exitcode == 0:  # it finished first
            continue
        time.sleep(0.2)  # for the server to read what was in flight
        control(url, "stats/reset", {})
        recorded = _recorded(workspace)
        same = _finish(_start(url, workspace, samples, _SMALL), workspace) == unbroken
        yield {"same": same, "recorded": recorded, "of": needed, "repeated": _calls(url) + recorded - needed}
        count -= 1


def failures(url: str, folder: Path, samples: int, share: float, seed: int = 0) -> Json:
    """One build without faults, and one in which a share of the requests fail."""
    datasets, seconds = [], []
    for name, failing in (("clean", 0), ("failing", share)):
        control(url, "faults", {"share": failing, "seed": seed})
        process = _start(url, folder / name, samples, {"timeout": _TIMEOUT})
        started = time.monotonic()
        datasets.append(_finish(process, folder / name))
        seconds.append(round(time.monotonic() - started))
    delivered = len(datasets[1].splitlines())
    return {
        "same": datasets[0] == datasets[1],
        "samples": delivered,
        "seconds": seconds,
        **control(url, "faults"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.endurance", description=__doc__)
    parser.add_argument("trial", choices=["kills", "failures"])
    parser.add_argument("--kills", type=int, default=15)
    parser.add_argument("--samples", type=int, help="default: 4 for kills, 200 for failures")
    parser.add_argument("--share", type=float, default=0.2, help="of the requests that fail")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    passed = True
    # Without delays, most kills would fall before the first call or after the last.
    delays = Simulation(time_scale=0.2 if options.trial == "kills" else 0)
    with serving(delays) as server, tempfile.TemporaryDirectory() as folder:
        url = server.url
        results = (
            kills(url, Path(folder), options.kills, options.seed, options.samples or 4)
            if options.trial == "kills"
            else iter([failures(url, Path(folder), options.samples or 200, options.share, options.seed)])
        )
        for result in results:
            print(result, flush=True)
            passed &= result["same"] and not result.get("repeated")
    sys.exit(0 if passed else "A build did not end as the undisturbed one did.")


if __name__ == "__main__":
    main()
