"""Each feature's time through Python, the command line and `langgraph dev`, at two sizes.

The stand-in answers at once, so the time is the product's own.
"""

import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import psutil
import typer
from langgraph_sdk import get_sync_client

import caredio_graph as library
from caredio_graph.cultures import builtin_topics
from tools.benchmark.server import ROOT, serving
from tools.cluster.processes import environment, program, started
from tools.stand_in import Simulation

_TIMES = 10


@dataclass(frozen=True)
class Task:
    feature: str
    size: str
    command: list[str]
    call: Callable[[], object]
    request: Mapping[str, Any] | None = None
    """For the served graph of the feature's name, if there is one."""


def _tasks(folder: Path, times: int, seed: int) -> list[Task]:
    """The later ones read what the build stored."""
    rng, topics = random.Random(seed), builtin_topics()
    words = sorted({word for topic in topics for word in topic.hint.lower().split() if word.isalpha()})

    def text(length: int) -> str:
        return " ".join(rng.sample(words, length))

    def file(name: str, rows: list[dict[str, Any]]) -> str:
        (path := folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return str(path)

    pairs = [{"question": f"{text(12)}?", "answer": f"{text(60)}."} for _ in range(30 * times)]
    prompts = [{"question": f"{text(14)}?"} for _ in range(15 * times)]
    items = [
        {"question_idx": n, "prompt_question": f"{text(15)}?", "answer": "A", "country": "Japan"}
        | {f"prompt_option_{letter}": text(4) for letter in "abcd"}
        for n in range(30 * times)
    ]
    quiz, samples, question = file("quiz", items), 20 * times, f"{text(12)}?"
    settings: dict[str, Any] = {"workspace": folder / "caredio-data", "seed": seed}

    def served(feature: str, size: str, command: list[str], factory: Any, **request: Any) -> Task:
        return Task(feature, size, command, lambda: factory(**settings).invoke(request), request)

    return [
        served(
            "build",
            f"{samples} samples",
            ["build", "Japan", "--samples", str(samples)],
            library.create_builder,
            cultures=["Japan"],
            samples=samples,
        ),
        served(
            "score",
            f"{len(pairs)} pairs",
            ["score", file("pairs", pairs), "--culture", "Japan"],
            library.create_scorer,
            culture="Japan",
            pairs=pairs,
        ),
        served(
            "curate",
            f"{len(prompts)} prompts",
            ["curate", file("prompts", prompts)],
            library.create_curator,
            prompts=prompts,
        ),
        served(
            "chat",
            f"{samples} exemplars",
            ["ask", question, "--culture", "Japan"],
            library.create_chat,
            messages=[("user", question)],
            culture="Japan",
        ),
        Task(
            "eval",
            f"{len(items)} items",
            ["eval", "culturalbench", "--data", quiz],
            lambda: library.create_evaluator("culturalbench", data=quiz, **settings).invoke({}),
        ),
        Task(
            "export",
            f"{samples} samples",
            ["export", "--format", "dpo", "--out", "dpo.jsonl"],
            lambda: library.export_dataset(out=folder / "dpo.jsonl", format="dpo", **settings),
        ),
        Task(
            "report",
            f"{samples} samples",
            ["report"],
            lambda: library.write_report(folder / "report.html", **settings),
        ),
    ]


def _timed(work: Callable[[], object], process: psutil.Process) -> str:
    def cpu() -> float:
        return float(sum(process.cpu_times()[:4]))  # its own, and its finished children's

    wall, spent = time.perf_counter(), cpu()
    work()
    return f"{time.perf_counter() - wall:.2f} ({cpu() - spent:.2f})"


@contextmanager
def _server(folder: Path, settings: Mapping[str, str]) -> Iterator[tuple[Any, psutil.Process]]:
    for name in ("graphs", "pyproject.toml"):
        (folder / name).symlink_to(ROOT / name)
    shutil.copy(ROOT / "langgraph.json", folder)
    command = [program("langgraph"), "dev", "--no-browser", "--no-reload", "--port", "PORT"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with started(command, folder / "server.log", {**settings, **quiet}, cwd=folder) as service:
        service.wait()
        with get_sync_client(url=service.url, api_key=None) as client:
            yield client, psutil.Process(service.process.pid)


def _row(task: Task, folder: Path, seed: int, client: Any, server: psutil.Process) -> list[str]:
    """Each interface has a workspace of its own, so none replays another's calls."""
    command = partial(
        subprocess.run,
        [program("caredio"), *task.command],
        cwd=folder,
        env=os.environ | {"CAREDIO_SEED": str(seed), "CAREDIO_WORKSPACE": "command-line"},
        check=True,
        capture_output=True,
    )
    run = partial(client.runs.wait, None, task.feature, input=task.request, context={"seed": seed})
    here = psutil.Process()
    return [_timed(task.call, here), _timed(command, here), _timed(run, server) if task.request else ""]


def main(seed: Annotated[int, typer.Option(help="Draws the inputs.")] = 1) -> None:
    with TemporaryDirectory() as temporary, serving(Simulation(time_scale=0)) as stand_in:
        settings = {
            "CAREDIO_MODEL": "openai:stand-in",
            "CAREDIO_EMBEDDINGS": "openai:stand-in",
            "OPENAI_BASE_URL": stand_in.url,
            "OPENAI_API_KEY": "any",
        }
        own = environment(settings)
        os.environ.clear()
        os.environ.update(own)
        with _server(Path(temporary), settings) as (client, server):
            print("| Feature | Size | Python | Command line | Server |\n" + "| --- " * 5 + "|")
            for turn, times in enumerate((1, 1, _TIMES)):
                (folder := Path(temporary, str(turn))).mkdir()
                for task in _tasks(folder, times, seed + turn):
                    cells = _row(task, folder, seed + turn, client, server)
                    if turn:  # the first only warms this process and the server up
                        print(f"| {' | '.join([task.feature, task.size, *cells])} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
