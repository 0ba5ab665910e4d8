"""Replies to the benchmark's baseline, whose prompts give an upper limit on words and ask for no JSON."""

import math
import random
from collections.abc import Callable
from itertools import cycle, islice

from tools.stand_in.exchange import Request
from tools.stand_in.languages import ENGLISH
from tools.stand_in.simulation import chance

SHARE_OF_LIMIT = 0.82
_POINTS, _POINT_WORDS, _POINT_NOUNS = 5, 20, 8
_FILLER = "matter a great deal to most of us in our daily life"


def _length(most: int | str, rng: random.Random) -> int:
    return round(int(most) * SHARE_OF_LIMIT * rng.uniform(0.85, 1.1))


def _line(opening: list[str], words: int) -> str:
    return " ".join([*opening, *islice(cycle(_FILLER.split()), max(words - len(opening), 0))]) + "."


def _prose(request: Request, rng: random.Random) -> str:
    return ENGLISH.prose(_length(request["words"], rng), rng)


def _split(_: Request, rng: random.Random) -> str:
    nouns = [rng.sample(ENGLISH.nouns, _POINT_NOUNS) for _ in range(_POINTS)]
    return "\n".join(_line(opening, _length(_POINT_WORDS, rng)) for opening in nouns)


def _panel(request: Request, rng: random.Random) -> str:
    def verdict(point: str) -> str:
        rating = round(3 + 2 * math.tanh(chance(point).gauss(0.65, 1) + rng.gauss(0, 0.3)))
        return f"{rating} {_line([], _length(request['words'], rng))}"

    return "\n".join(map(verdict, request["points"].splitlines()))


def _rewrite(request: Request, rng: random.Random) -> str:
    return f"{request['question']} And what do you do about {rng.choice(ENGLISH.nouns)}?"


BASELINE: dict[str, Callable[[Request, random.Random], str]] = {
    **{f"baseline_{stage}": _prose for stage in ("contrast", "candidate", "merge", "reflect")},
    "baseline_split": _split,
    "baseline_panel": _panel,
    "baseline_rewrite": _rewrite,
}
