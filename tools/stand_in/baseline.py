"""Replies to the benchmark's baseline, which works on the points of answers rather than on whole ones.

Where the simulation has to guess, the guess favours the baseline.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from tools.stand_in import judges, writer
from tools.stand_in.exchange import Reply, Request
from tools.stand_in.languages import ENGLISH, NOUNS
from tools.stand_in.quality import Truth, encode, truth
from tools.stand_in.simulation import Simulation, chance, hashed

# The embedding model that sees how distinctive a point is.
POINT_EMBEDDINGS = "stand-in-points"
# The similarity to what all cultures say, of a point that seems neither distinctive nor foreign.
_NEUTRAL_SIMILARITY = 0.65
_SIMILARITY_PER_UNIT = 0.12

_POINTS, _POINT_WORDS = 5, 20
_FILLER = "matter a great deal to most of us in our daily life"


def _length(request: Request, most: int) -> int:
    return round(most * request.simulation.reply_length * request.rng.uniform(0.85, 1.1))


def _line(opening: list[str], words: int) -> str:
    return " ".join([*opening, *islice(cycle(_FILLER.split()), max(words - len(opening), 0))]) + "."


def _points(request: Request) -> list[str]:
    return [line.removeprefix("- ") for line in request["points"].splitlines()]


def _scatter(request: Request, mean: float) -> list[float]:
    """Values around a mean that average to it exactly, in the tenths that a text can hold."""
    draws = [request.rng.gauss(0, request.simulation.point_spread) for _ in range(_POINTS)]
    centre, stretch = fmean(draws), math.sqrt(_POINTS / (_POINTS - 1))  # centring narrows them
    offsets = [round((draw - centre) * stretch, 1) for draw in draws[1:]]
    return [mean + offset for offset in (-sum(offsets), *offsets)]


def answer(request: Request) -> Reply:
    return writer._write(request, writer._draw(request, request["question"]), request["question"])


def split(request: Request) -> Reply:
    whole, flawed = truth(request["answer"], request["people"]), request.rng.randrange(_POINTS)
    levels = zip(_scatter(request, whole.typicality), _scatter(request, whole.distinctiveness), strict=True)
    points = [
        Truth(typicality, distinctiveness, whole.flaw if place == flawed else None, whole.divisive)
        for place, (typicality, distinctiveness) in enumerate(levels)
    ]
    nouns = ([ENGLISH.nouns[number] for number in encode(point, request["people"])] for point in points)
    return Reply("\n".join(_line(opening, _length(request, _POINT_WORDS)) for opening in nouns))


def panel(request: Request) -> Reply:
    def verdict(point: str) -> str:
        seen = judges._typicality(replace(request, fields=request.fields | {"answer": point}))
        return f"{round(3 + 2 * math.tanh(seen))} {_line([], _length(request, int(request['words'])))}"

    return Reply("\n".join(map(verdict, _points(request))))


def merge(request: Request) -> Reply:
    points = [truth(point, request["people"]) for point in _points(request)]
    merged = Truth(
        fmean(point.typicality for point in points),
        fmean(point.distinctiveness for point in points),
        next((point.flaw for point in points if point.flaw), None),
        any(point.divisive for point in points),
    )
    return writer._write(request, merged, request["question"])


def reflect(request: Request) -> Reply:
    return Reply(ENGLISH.prose([], range(NOUNS), _length(request, int(request["words"])), request.rng))


def point_vector(point: str, simulation: Simulation, dimensions: int) -> NDArray[np.float32]:
    """A unit vector that leans towards what all cultures say, the more so the less distinctive the point.

    A bag of words would tell the baseline next to nothing, so this sees as well as one judge does.
    """
    # To a culture that is nobody's, every point's distinctiveness has the opposite sign.
    seen = -truth(point, "").distinctiveness + chance("embedding", point).gauss(0, simulation.judge_noise)
    lean = min(max(_NEUTRAL_SIMILARITY - _SIMILARITY_PER_UNIT * seen, -1), 1)
    own = np.random.default_rng(hashed(point)).standard_normal(dimensions - 1)
    return np.append(lean, own * math.sqrt(1 - lean**2) / np.linalg.norm(own)).astype("<f4")


REPLIES: dict[str, Callable[[Request], Reply]] = {
    **{f"baseline_{reply.__name__}": reply for reply in (split, panel, merge, reflect)},
    "baseline_contrast": answer,
    "baseline_candidate": answer,
    "baseline_rewrite": writer.refine,
}
