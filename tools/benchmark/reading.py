"""The time and memory that reading a file of pairs takes, in each format."""

import json
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from caredio_graph.files import read_pairs, read_prompts
from caredio_graph.files.sheets import write_sheet
from caredio_graph.settings import MAX_PAIRS
from tools.benchmark.memory import peak_mb

_COLUMNS = ("question", "answer", "culture")
_FORMATS = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".txt")

app = typer.Typer()


@app.command(hidden=True)
def write(path: Path, count: int) -> None:
    """Questions of 15 words and answers of 45. Plain text holds the questions alone."""
    rng = random.Random(0)
    words = ["café", *("".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(500))]
    rows = [[*(" ".join(rng.choices(words, k=size)) for size in (15, 45)), "Japan"] for _ in range(count)]
    objects = (json.dumps(dict(zip(_COLUMNS, row, strict=True)), ensure_ascii=False) for row in rows)
    match path.suffix:
        case ".jsonl":
            path.write_text("\n".join(objects), "utf-8")
        case ".json":
            path.write_text("[" + ",\n".join(objects) + "]", "utf-8")
        case ".txt":
            path.write_text("\n".join(row[0] for row in rows), "utf-8")
        case _:
            write_sheet(path, _COLUMNS, rows)


@app.command(hidden=True)
def read(path: Path) -> None:
    before, started = peak_mb(), time.process_time()
    rows = read_prompts(path) if path.suffix == ".txt" else read_pairs(path)
    figures = {
        "format": path.suffix,
        "rows": len(rows),
        "file_mb": round(path.stat().st_size / 1e6, 1),
        "cpu_seconds": round(time.process_time() - started, 2),
        "added_memory_mb": round(peak_mb() - before),
    }
    print(json.dumps(figures))


@app.command()
def measure(rows: int = MAX_PAIRS // 10) -> None:
    """Each file is written and read in a process of its own, so that the peak is the reader's."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in _FORMATS:
            path = str(Path(folder, "pairs" + suffix))
            for arguments in (("write", path, str(rows)), ("read", path)):
                subprocess.run([sys.executable, "-m", "tools.benchmark.reading", *arguments], check=True)


if __name__ == "__main__":
    app()
