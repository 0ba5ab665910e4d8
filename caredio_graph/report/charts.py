"""Where a line chart's marks go, as percentages of its frame from the top left."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Mark(NamedTuple):
    x: float
    y: float
    label: int
    value: float


class LineChart(NamedTuple):
    lines: list[list[Mark]]
    ticks: list[tuple[float, float]]
    """Each grid line's place and value."""


def line_chart(labels: Sequence[int], series: Sequence[Sequence[float | None]]) -> LineChart:
    """The labels are evenly spaced, and the scale takes in 0."""
    values = [value for line in series for value in line if value is not None]
    low, high = math.floor(min([0, *values]) * 5) / 5, math.ceil(max([0.2, *values]) * 5) / 5

    def y(value: float) -> float:
        return round(100 * (high - value) / (high - low), 2)

    lines = [
        [
            Mark(round(100 * (place + 0.5) / len(labels), 2), y(value), label, value)
            for place, (label, value) in enumerate(zip(labels, line, strict=True))
            if value is not None
        ]
        for line in series
    ]
    return LineChart(lines, [(y(value), value) for value in (low, (low + high) / 2, high)])
