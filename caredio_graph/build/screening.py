"""Which questions go on at each step of a build, and with how many candidates.

A step is a round or, after the last round, the confirmation of the finalists. Early rounds serve to refine a
question and say little about its final answer, so they get one candidate, and the field narrows gently.
"""

import math

from caredio_graph.settings import Settings

# Questions for each sample that is wanted.
_LAST_ROUND = 2
_FINALISTS = 1.15


def field(pool: int, wanted: int, step: int, settings: Settings) -> int:
    """How many of a pool's questions take part in a step."""
    if step == 1:
        return pool
    if step > settings.rounds:
        return min(pool, math.ceil(_FINALISTS * wanted))
    last = min(pool, _LAST_ROUND * wanted)
    return round(pool * math.pow(last / (pool or 1), (step - 1) / (settings.rounds - 1)))


def candidates(number: int, settings: Settings) -> int:
    """How many answers a question gets in a round, counted from 1."""
    return settings.candidates if number == settings.rounds else 1
