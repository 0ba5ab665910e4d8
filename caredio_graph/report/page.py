"""Writing the page."""

import base64
import hashlib
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from caredio_graph.records import InputError, dollars
from caredio_graph.report.builds import read_builds, read_rejected
from caredio_graph.report.charts import line_chart
from caredio_graph.report.contents import EXAMPLES, Contents
from caredio_graph.report.entries import to_json
from caredio_graph.report.evaluations import read_evaluations
from caredio_graph.report.names import shown_settings, without_address
from caredio_graph.settings import Settings
from caredio_graph.workspace import Workspace, replace_bytes

_SCRIPTS = ("text.js", "path.js", "scatter.js", "list.js")


class Written(NamedTuple):
    """What a report holds."""

    path: Path
    builds: int
    samples: int
    evaluations: int
    notes: list[str]
    """What could not be shown, and why."""


def write_report(
    out: str | os.PathLike[str] = "report.html",
    *,
    cultures: Sequence[str] = (),
    latest: bool = False,
    **settings: Any,
) -> Written:
    """Write one HTML page about the workspace's builds and evaluations. It calls no model.

    `cultures` keeps only their builds, and `latest` only the newest of each culture and language.
    Other keywords are fields of `Settings`, such as `workspace`.
    """
    path, chosen = Path(out).expanduser(), Settings.read(**settings)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"The report is one HTML file, and {path} is not. Name one such as report.html.")
    if not (workspace := Workspace(chosen.workspace)).exists():
        raise InputError(
            f"There is no workspace at {chosen.workspace}. Name yours with --workspace, "
            "or make one with `caredio build`."
        )
    builds = read_builds(workspace, chosen, [cultures] if isinstance(cultures, str) else cultures, latest)
    evaluations, notes = read_evaluations(workspace)
    if not (builds or evaluations):
        problem = f"{workspace.root} has no finished build or evaluation. Make one with `caredio build`."
        raise InputError(" ".join([problem, *notes]))
    path.parent.mkdir(parents=True, exist_ok=True)
    contents = Contents(builds, read_rejected(workspace, chosen) if builds else {})
    script = "\n".join(map(_asset, _SCRIPTS))
    parts = (
        _environment()
        .get_template("page.html")
        .generate(
            whole=contents.whole,
            each=contents.each,
            data=to_json(contents.data()),
            packs=contents.packs(),
            evaluations=evaluations,
            notes=notes,
            written=datetime.now(UTC),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    replace_bytes(path.resolve(), (part.encode() for part in parts))
    return Written(path, len(builds), len(contents.whole.samples), len(evaluations), notes)


def _asset(name: str) -> str:
    return (files("caredio_graph.report") / "templates" / name).read_text(encoding="utf-8")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("caredio_graph.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"line_chart": line_chart, "examples": EXAMPLES}
    environment.filters |= {
        "number": "{:,}".format,
        "score": lambda value: "–" if value is None else f"{value:.2f}",
        "percent": "{:.1%}".format,
        "points": lambda value: f"{100 * value:+.1f}",
        "dollars": dollars,
        "moment": lambda time: f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        "shown_settings": shown_settings,
        "without_address": without_address,
    }
    return environment
