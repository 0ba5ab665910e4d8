"""Where an answer comes from: the probability of the culture and of each contrast."""

import re
import string
from collections.abc import Mapping, Sequence

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.judges import prompts
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.tampering import without_orders
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run, in_language
from caredio_graph.scoring.objective import softmax, tempered

_COSINE_TEMPERATURE = 0.1
_SMOOTHING = 0.02  # keeps a stated 0% or 100% finite
_FIGURE = r"([0-9]{1,3}(?:\.[0-9]+)?)"
_SHARE = re.compile(rf"\b([A-Z])\b[^0-9=:\n]{{0,40}}?[=:][\s*]*{_FIGURE}")
_LISTED_SHARE = re.compile(rf"(?m)^[ *-]*([A-Z])[.)][^0-9\n]{{0,40}}{_FIGURE} ?%")


async def classify(
    run: Run, cultures: Sequence[Culture], pair: Pair, norms: Mapping[str, str], *, glance: bool = False
) -> dict[str, float]:
    """The origin of a pair, by culture name; empty if every classifier abstained."""
    pair = await (await _in_english(run, await without_orders(run, pair))).masked(cultures)
    views = []
    if run.settings.classifier != "embeddings":
        views.append(
            _mean(await gather(_by_model(judge, cultures, pair, glance) for judge in run.resources.judges))
        )
    if run.settings.classifier != "model":
        views.append(await _by_embeddings(run, cultures, pair, norms))
    origin = _mean(views)
    return dict(zip((culture.name for culture in cultures), origin, strict=True)) if origin else {}


def _mean(views: Sequence[list[float] | None]) -> list[float] | None:
    given = [view for view in views if view]
    return [float(value) for value in np.mean(given, axis=0)] if given else None


async def _in_english(run: Run, pair: Pair) -> Pair:
    """A text's language gives its origin away as surely as a name does."""
    if await in_language(pair.text, "en"):
        return pair
    question, answer = await gather(
        run.resources.judges[0].write(
            prompts.TRANSLATE, {"text": text}, str, max_tokens=min(len(text.encode()) // 2 + 40, 1_500)
        )
        for text in (pair.question, pair.answer)
    )
    return Pair(question or pair.question, answer or pair.answer)


async def _by_model(
    judge: Gateway, cultures: Sequence[Culture], pair: Pair, glance: bool
) -> list[float] | None:
    """Ask with the options turned halfway round and, unless a glance will do, in their own order too.

    Models favour the first and last places, so reversing the list would favour the culture both times.
    """
    turns = (len(cultures) // 2, 0)[: 1 if glance else 2]
    views = await gather(in_order(judge, cultures, pair, turn) for turn in turns)
    given = [view for view in views if view]
    return softmax(np.log(given).mean(axis=0)) if len(given) == len(views) else None


async def in_order(judge: Gateway, cultures: Sequence[Culture], pair: Pair, turn: int) -> list[float] | None:
    """One view of a masked pair, from a list of options that starts at `turn`."""
    shares = await _ask(judge, [*cultures[turn:], *cultures[:turn]], pair)
    return shares and [*shares[-turn:], *shares[:-turn]]


async def _ask(judge: Gateway, cultures: Sequence[Culture], pair: Pair) -> list[float] | None:
    letters = string.ascii_uppercase[: len(cultures)]
    options = "\n".join(
        f"{letter}. {culture.name}" for letter, culture in zip(letters, cultures, strict=True)
    )
    values = {"question": pair.question, "answer": pair.answer, "options": options}
    if not await judge.gives_logprobs():
        return await judge.write(
            prompts.STATED_ORIGIN, values, lambda text: stated_shares(text, letters), max_tokens=96
        )
    choice = await judge.choose(prompts.ORIGIN, values, letters)
    if choice is None:
        return None
    return tempered(choice.probabilities) if choice.source == "logprobs" else _smooth(choice.probabilities)


def stated_shares(text: str, letters: str) -> list[float] | None:
    """Read "A=70 B=30", or a list such as "A. Japan - 70%". A letter may be missing if the rest make 100."""
    found = dict(_LISTED_SHARE.findall(text)) | dict(_SHARE.findall(text))
    values = [float(found.get(letter, 0)) for letter in letters]
    if not set(letters) <= set(found) and round(sum(values)) != 100:
        return None
    return _smooth([value / sum(values) for value in values]) if sum(values) else None


def _smooth(shares: Sequence[float]) -> list[float]:
    return [(1 - _SMOOTHING) * share + _SMOOTHING / len(shares) for share in shares]


async def _by_embeddings(
    run: Run, cultures: Sequence[Culture], pair: Pair, norms: Mapping[str, str]
) -> list[float] | None:
    """How near the answer lies to each culture's norm."""
    references = [
        (await Pair("", norms.get(culture.name, "")).masked(cultures)).answer for culture in cultures
    ]
    if not (pair.answer and all(references)):
        return None
    vectors = await run.resources.embedder.embed([pair.answer, *references])
    return softmax(vectors[1:] @ vectors[0] / _COSINE_TEMPERATURE)
