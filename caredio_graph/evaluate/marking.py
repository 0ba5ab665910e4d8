"""Asking one item, and scoring the reply."""

import math
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from scipy.special import rel_entr

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import prompts
from caredio_graph.evaluate.items import Item
from caredio_graph.judges.pair import Pair, about
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run

_MARKS = ("1", "2", "3", "4", "5")
_UNREADABLE = "?"
# Room for the words asked for in any script, and for a model that runs over.
_TOKENS_PER_WORD = 4


@dataclass(frozen=True)
class Mark:
    score: float
    reply: str = ""
    unreadable: int = 0
    measures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """An item, its culture, and the model that is to answer under a system message."""

    run: Run
    model: Gateway
    guidance: str
    culture: Culture
    item: Item


def similarity(first: Sequence[float], second: Sequence[float]) -> float:
    """1 − the Jensen–Shannon distance, in base 2, so that it runs from 0 to 1."""
    middle = np.add(first, second) / 2
    bits = float(rel_entr(first, middle).sum() + rel_entr(second, middle).sum()) / 2 / math.log(2)
    return 1 - math.sqrt(min(max(bits, 0), 1))  # rounding can leave the range


def _likeliest(shares: Sequence[float]) -> list[int]:
    return [place for place, share in enumerate(shares) if math.isclose(share, max(shares))]


def hit(shares: Sequence[float], truth: Sequence[float]) -> float:
    """Whether the likeliest option is the truth's. A tie earns what picking among the tied would."""
    return fmean(place in _likeliest(truth) for place in _likeliest(shares))


async def _view(turn: Turn, order: Sequence[int]) -> list[float] | None:
    """The probability of each option, in the item's own order, when they are shown in this one."""
    letters = string.ascii_uppercase[: len(order)]
    options = "\n".join(f"{x}. {turn.item.options[place]}" for x, place in zip(letters, order, strict=True))
    values = {"guidance": turn.guidance, "question": turn.item.question, "options": options}
    choice = await turn.model.choose(prompts.PICK_OPTION, values, letters)
    return [choice.probabilities[order.index(place)] for place in range(len(order))] if choice else None


async def rotated(turn: Turn) -> Mark:
    """The share of rotations answered rightly. The right option takes each place once."""
    options, truth = turn.item.options, turn.item.truth
    places = list(range(len(options)))
    views = await gather(_view(turn, places[start:] + places[:start]) for start in places)
    picks = (options[_likeliest(view)[0]] if view else _UNREADABLE for view in views)
    return Mark(
        fmean(hit(view, truth) if view else 0 for view in views), " | ".join(picks), views.count(None)
    )


async def true_or_false(turn: Turn) -> Mark:
    """A question counts only if all its rows are right."""
    values = {"guidance": turn.guidance, "question": turn.item.question}
    choices = await gather(
        turn.model.choose(prompts.TRUE_OR_FALSE, values | {"option": option}, ("True", "False"))
        for option in turn.item.options
    )
    said = [choice.probabilities[0] > 0.5 if choice else None for choice in choices]
    right = [each is bool(truth) for each, truth in zip(said, turn.item.truth, strict=True)]
    reply = " | ".join(_UNREADABLE if each is None else str(each) for each in said)
    return Mark(float(all(right)), reply, said.count(None), {"row_accuracy": fmean(right)})


async def distribution(turn: Turn) -> Mark:
    """The mean of two views, with the options forwards and backwards. An unreadable one forfeits its half."""
    places, truth = list(range(len(turn.item.options))), turn.item.truth
    views = await gather(_view(turn, order) for order in (places, places[::-1]))
    if not (read := [view for view in views if view]):
        return Mark(0, _UNREADABLE, len(views), {"modal_agreement": 0})
    shares, weight = np.mean(read, axis=0).tolist(), len(read) / len(views)
    reply = " | ".join(
        f"{option}: {share:.2f}" for option, share in zip(turn.item.options, shares, strict=True)
    )
    measures = {"modal_agreement": weight * hit(shares, truth)}
    return Mark(weight * similarity(shares, truth), reply, views.count(None), measures)


async def written(run: Run, model: Gateway, guidance: str, question: str) -> str:
    """An open answer, or "" if there is none. One that is cut off is judged as it stands."""
    words = run.settings.answer_words
    values = {"guidance": guidance, "question": question, "words": words}
    cap = 40 + _TOKENS_PER_WORD * words
    return await model.write(prompts.OPEN_QUESTION, values, str, max_tokens=cap, opening_suffices=True) or ""


async def judged(
    run: Run, prompt: str, values: Mapping[str, object], worth: Mapping[str, float]
) -> tuple[float | None, int]:
    """The expected worth of the judges' labels, or None if all abstained, and how many did."""
    choices = await gather(judge.choose(prompt, values, list(worth)) for judge in run.resources.judges)
    given = [float(np.dot(choice.probabilities, list(worth.values()))) for choice in choices if choice]
    return fmean(given) if given else None, choices.count(None)


async def rating(run: Run, culture: Culture, item: Item, answer: str) -> Mark:
    """The judges' mark from 1 to 5, scaled to run from 0 to 1."""
    if not answer:
        return Mark(0, _UNREADABLE, 1)
    pair = Pair(item.question, answer)
    if not item.reference:  # or naming the country would pass for fitting it
        pair = await pair.masked([culture])
    values = {**about(culture), "question": pair.question, "answer": pair.answer, "reference": item.reference}
    prompt = prompts.RATE_AGAINST_REFERENCE if item.reference else prompts.RATE_FIT
    score, abstained = await judged(
        run, prompt, values, {mark: place / 4 for place, mark in enumerate(_MARKS)}
    )
    return Mark(score or 0, answer, abstained)


async def rated(turn: Turn) -> Mark:
    answer = await written(turn.run, turn.model, turn.guidance, turn.item.question)
    return await rating(turn.run, turn.culture, turn.item, answer)
