"""python -m tools.check_install wheel|git: install the package in a new environment, and use it there."""

import argparse
import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tools.benchmark.server import ROOT, serving
from tools.cluster.processes import environment
from tools.stand_in import Simulation

_SAMPLES = 2
_SERVED = "import caredio_graph.serving.auth, caredio_graph.serving.graphs as g; print(g.__file__)"


def check(source: str, folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        [requirement] = map(str, folder.glob("*.whl"))
    venv.create(folder / "env", symlinks=True)
    python, caredio = folder / "env/bin/python", folder / "env/bin/caredio"
    apart = environment({"PYTHONPATH": ""})
    subprocess.run([*pip, "--python", python, "install", "--no-compile", requirement], env=apart, check=True)

    with serving(Simulation(time_scale=0)) as model:
        apart |= {"CAREDIO_MODEL": "openai:stand-in", "CAREDIO_EMBEDDINGS": "openai:stand-in"}
        apart |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "any"}

        def output(*command: str | Path) -> str:
            return subprocess.check_output(command, cwd=folder, env=apart, encoding="utf-8")

        lines = output(caredio, "build", "Japan:ja", "--samples", str(_SAMPLES)).splitlines()
        if [json.loads(line)["language"] for line in lines] != ["ja"] * _SAMPLES:
            sys.exit(f"The installed package built {len(lines)} samples, not {_SAMPLES} in Japanese.")
        if not Path(output(python, "-c", _SERVED).strip()).is_relative_to(folder):
            sys.exit("The graphs were imported from outside the new environment.")
    print(f"Installed from {source}, the package builds a dataset and has the graphs to serve.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.check_install", description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"], help="git takes the checkout's last commit")
    with tempfile.TemporaryDirectory(prefix="caredio-install-") as temporary:
        check(parser.parse_args().source, Path(temporary).resolve())
