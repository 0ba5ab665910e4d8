"""How the report scales: `python -m tools.benchmark.report WORKSPACE [--samples 3000 30000]`.

It copies the workspace's newest build, with its words shuffled, until there are enough samples.
"""

import argparse
import json
import math
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from caredio_graph.report import write_report
from caredio_graph.workspace import Workspace
from tools.browser import Browser, chromium

_TEXTS = ("question", "starting_question", "answer", "claim", "difference")
_PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
_SEARCH = "byId('search').value = arguments[0]; byId('search').dispatchEvent(new Event('input'))"


def varied(value: Any, copy: int, key: str = "") -> Any:
    """Within one copy, equal texts stay equal, so a sample still matches its candidate."""
    if isinstance(value, dict):
        return {name: varied(item, copy, name) for name, item in value.items()}
    if isinstance(value, list):
        return [varied(item, copy, key) for item in value]
    if isinstance(value, float):
        return value * (1 - (value * 997 * copy) % 0.3)
    if key in _TEXTS:
        words = value.split()
        return " ".join([*random.Random(f"{copy}{value}").sample(words, len(words)), f"n{copy}"])
    return f"{value[:10]}{copy:06x}" if key == "id" else value


def replicate(dataset: Path, samples: int, workspace: Workspace) -> None:
    copies = math.ceil(samples / len(dataset.read_bytes().splitlines()))
    for source in (dataset, dataset.with_suffix(".rounds.jsonl")):
        rows = [json.loads(line) for line in source.read_bytes().splitlines()]
        with workspace.path("datasets", source.name).open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(varied(row, copy))}\n" for copy in range(copies) for row in rows)


def _cpu_ms(browser: Browser) -> float:
    """What the page's main thread has used."""
    metrics = browser.devtools("Performance.getMetrics")["metrics"]
    return float(next(1_000 * each["value"] for each in metrics if each["name"] == "ThreadTime"))


def _timed(browser: Browser, script: str, *arguments: str) -> tuple[int, int]:
    """Wall and CPU milliseconds until the result is painted."""
    cpu = _cpu_ms(browser)
    wall = browser.run(
        f"const at = performance.now(); {script}; {_PAINTED} return performance.now() - at", *arguments
    )
    return round(wall), round(_cpu_ms(browser) - cpu)


def measure(folder: Path) -> dict[str, Any]:
    wall, cpu = time.perf_counter(), time.process_time()
    written = write_report(folder / "report.html", workspace=folder)
    result: dict[str, Any] = {
        "samples": written.samples,
        "write_s": round(time.perf_counter() - wall, 1),
        "write_cpu_s": round(time.process_time() - cpu, 1),
        "megabytes": round(written.path.stat().st_size / 1e6, 1),
    }
    with chromium() as browser:
        browser.devtools("Performance.enable")
        browser.visit(written.path.as_uri())
        opened = browser.run(_PAINTED + " return performance.now()")
        result |= {"open_ms": round(opened), "open_cpu_ms": round(_cpu_ms(browser))}
        browser.wait("rows.at(-1).folded")
        phrase = browser.run("return rows[0].answer")[:20]
        searches = [_timed(browser, _SEARCH, phrase[:length]) for length in range(1, 21)]
        for name, times in zip(("search_ms", "search_cpu_ms"), zip(*searches, strict=True), strict=True):
            result[name] = {"median": statistics.median(times), "slowest": max(times)}
        result["sample_ms"], result["sample_cpu_ms"] = _timed(browser, "await openEntry(view.found[0])")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--samples", type=int, nargs="+", default=[3_000, 30_000])
    arguments = parser.parse_args()
    for samples in arguments.samples:
        with tempfile.TemporaryDirectory() as folder:
            replicate(Workspace(arguments.workspace).datasets()[-1], samples, Workspace(Path(folder)))
            print(json.dumps(measure(Path(folder))), flush=True)


if __name__ == "__main__":
    main()
