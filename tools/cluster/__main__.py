"""python -m tools.cluster: one build with one worker, with two, and with one of two killed halfway."""

import argparse
import json
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path

from caredio_graph.cultures import resolve_culture
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace
from tools.benchmark.server import Server, serving
from tools.cluster import aegra
from tools.cluster.processes import chroma, environment
from tools.stand_in import Simulation

_CULTURE = "Japan"
_EMBEDDINGS = "openai:stand-in-embeddings"
_SPEED_UP = 1.7


@dataclass
class Trial:
    workers: int
    seconds: float = 0
    calls: int = 0
    jobs_killed: int = 0
    ids: list[str] = field(default_factory=list)
    stored: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cluster:
    folder: Path
    model: Server
    settings: dict[str, str]
    samples: int
    slots: int

    def build(self, name: str, workers: int, kill_after_calls: int | None = None) -> Trial:
        """With new workers, journals and Chroma, so that nothing is replayed. With no workers, in-process."""
        trial, folder = Trial(workers), self.folder / name
        folder.mkdir()
        with ExitStack() as stack:
            store = stack.enter_context(chroma(folder)).url
            settings = self.settings | {"CAREDIO_CHROMA_URL": store}
            team = [
                stack.enter_context(aegra.instance(folder, f"worker-{number}", settings, slots=self.slots))
                for number in range(workers)
            ]
            for worker in team:
                worker.wait()
            self.model.reset()
            command = [sys.executable, "-m", "caredio_graph.cli", "build", _CULTURE, "--out", "out.jsonl"]
            command += ["--samples", str(self.samples), *["--server", settings["API_URL"]] * bool(workers)]
            began = time.monotonic()
            client = stack.enter_context(subprocess.Popen(command, cwd=folder, env=environment(settings)))
            stack.callback(client.kill)
            while client.poll() is None:
                if kill_after_calls and self.model.stats()["calls"] >= kill_after_calls:
                    team[0].kill()
                    trial.jobs_killed = aegra.jobs_held(settings["DATABASE_URL"], team[0])
                    kill_after_calls = None
                time.sleep(0.2)
            if client.returncode:
                raise SystemExit(
                    f"The build failed. A worker's log:\n{team and team[-1].log.read_text()[-3_000:]}"
                )
            trial.seconds, trial.calls = round(time.monotonic() - began, 1), self.model.stats()["calls"]
            trial.ids = [json.loads(line)["id"] for line in (folder / "out.jsonl").read_bytes().splitlines()]
            exemplars = Store(Workspace(folder), store, _EMBEDDINGS).exemplars
            trial.stored = [sample.id for sample in exemplars.records(resolve_culture(_CULTURE))]
        return trial


def compare(cluster: Cluster) -> bool:
    trials = {"no server": cluster.build("alone", 0), "two workers": cluster.build("two", 2)}
    trials["one of two killed"] = killed = cluster.build("killed", 2, trials["two workers"].calls // 2)
    trials["one worker"] = cluster.build("one", 1)
    expected, speed_up = trials["no server"].ids, trials["one worker"].seconds / trials["two workers"].seconds
    for name, trial in trials.items():
        print(
            json.dumps({"trial": name, **asdict(trial), "ids": len(trial.ids), "stored": len(trial.stored)})
        )
    checks = {
        f"{cluster.samples} distinct samples": len(set(expected)) == cluster.samples,
        "every build gave those samples, in that order": all(t.ids == expected for t in trials.values()),
        "Chroma holds each of them once": all(sorted(t.stored) == sorted(expected) for t in trials.values()),
        f"the killed worker held jobs ({killed.jobs_killed})": killed.jobs_killed > 0,
        f"two workers are at least {_SPEED_UP} times as fast as one ({speed_up:.2f})": speed_up >= _SPEED_UP,
    }
    for claim, holds in checks.items():
        print(f"{'ok' if holds else 'FAILED'}: {claim}")
    return all(checks.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.cluster", description=__doc__)
    # A job is a group of questions. This many samples make an even number of jobs in each stage.
    parser.add_argument("--samples", type=int, default=42)
    parser.add_argument("--slots", type=int, default=1, help="jobs that each worker runs at once")
    parser.add_argument("--time-scale", type=float, default=0.25, help="multiplies the stand-in's delays")
    options, token = parser.parse_args(), secrets.token_hex(24)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the servers are stopped
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="caredio-cluster-")))
        model = stack.enter_context(serving(Simulation(time_scale=options.time_scale)))
        settings = stack.enter_context(aegra.databases(folder)) | {
            "CAREDIO_MODEL": "openai:stand-in",
            "CAREDIO_EMBEDDINGS": _EMBEDDINGS,
            "CAREDIO_BASE_URL": model.url,
            "OPENAI_API_KEY": "any",
            "CAREDIO_TOKENS": f"client:{token}",
            "CAREDIO_SERVER_TOKEN": token,
        }
        api = stack.enter_context(aegra.instance(folder, "api", settings, slots=0))
        api.wait()
        cluster = Cluster(folder, model, settings | {"API_URL": api.url}, options.samples, options.slots)
        sys.exit(not compare(cluster))


if __name__ == "__main__":
    main()
