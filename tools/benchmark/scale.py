"""How the time, memory and disk of `caredio build` grow with the number of samples."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.benchmark.job import MODEL
from tools.benchmark.memory import peak_mb
from tools.benchmark.results import Row, ratios
from tools.benchmark.server import ROOT, Server


def _measure(server: Server, cultures: Sequence[str], samples: int, concurrency: int) -> Row:
    server.reset()
    with TemporaryDirectory() as folder:
        workspace, out, log = (Path(folder, name) for name in ("workspace", "samples.jsonl", "log"))
        command = [sys.executable, "-m", "caredio_graph.cli", "build", *cultures, f"--samples={samples}"]
        command += [f"--model=openai:{MODEL}", f"--embeddings=openai:{MODEL}", f"--base-url={server.url}"]
        command += [f"--concurrency={concurrency}", f"--workspace={workspace}", f"--out={out}"]
        start = time.perf_counter()
        with log.open("wb") as sink, subprocess.Popen(command, cwd=ROOT, stdout=sink, stderr=sink) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            raise RuntimeError(f"The build failed:\n{log.read_text(encoding='utf-8')[-2000:]}")
        return {
            "samples": samples,
            "cultures": len(cultures),
            "delivered": len(out.read_bytes().splitlines()),
            "calls": server.stats()["calls"],
            "wall_seconds": wall,
            "cpu_seconds": usage.ru_utime + usage.ru_stime,
            "peak_memory_mb": peak_mb(usage),
            "disk_mb": sum(path.stat().st_size for path in workspace.rglob("*") if path.is_file()) / 1e6,
            "concurrency": concurrency,
            "simulation": asdict(server.simulation),
        }


def scale(server: Server, cultures: Sequence[str], samples: int, concurrency: int) -> list[Row]:
    tenth, whole = (_measure(server, cultures, count, concurrency) for count in (samples // 10, samples))
    return [tenth, whole | ratios(whole, tenth, ("wall_seconds", "peak_memory_mb", "disk_mb"), to="tenth")]
