"""The `caredio` command. It parses, calls the library and shows progress."""

import gc
import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Thousands of requests are alive at once, and at the default each collection stalls them all.
    gc.set_threshold(50_000)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    from caredio_graph.cli.commands import app

    app(prog_name="caredio")
