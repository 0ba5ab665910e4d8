"""Quality against cost, as an SVG file that is the same for the same results."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from tools.benchmark.results import Row

# Colours and shapes that colour-blind readers can tell apart.
_STYLES = {"ours": ("#0072b2", "o"), "exhaustive": ("#009e73", "s"), "baseline": ("#d55e00", "^")}


def plot(rows: Sequence[Row], out: Path) -> None:
    """One mark for each row."""
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for pipeline, (colour, marker) in _STYLES.items():
        if own := [row for row in rows if row["pipeline"] == pipeline]:
            costs, gains = ([row[name] for row in own] for name in ("cost", "quality_gain"))
            axes.plot(costs, gains, color=colour, marker=marker, linestyle="", label=pipeline)
    axes.set(
        title="Simulated quality against cost (no real model)",
        xlabel="Cost: prompt tokens + 4 × reply tokens (log scale)",
        ylabel="Gain in true quality over unselected",
        xscale="log",
    )
    axes.margins(0.15)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend()
    with rc_context({"svg.hashsalt": "benchmark", "svg.fonttype": "none"}):
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
