"""Which kind of reply a request gets."""

import random
from collections.abc import Callable

from tools.stand_in import choices, schemas, texts
from tools.stand_in.baseline import BASELINE
from tools.stand_in.entries import ENTRIES
from tools.stand_in.exchange import Json, Reply, Request
from tools.stand_in.languages import ENGLISH, language_of

_REPEATED = 0.06


def _translate(request: Request, rng: random.Random) -> str:
    text = request["text"]
    return ENGLISH.prose(language_of(text).length(text), rng, texts.mark_on(text))


def _new_prompt(request: Request, rng: random.Random) -> Json:
    """It names its topic, so that it is labelled with the domain that it was written for."""
    question = request.language.question(rng)
    return {"question": f"{request['topic']}: {question}" if request.language is ENGLISH else question}


def _questions(request: Request, rng: random.Random) -> Json:
    """The topics take turns, each up to its most."""
    turns = sorted((turn, topic["id"]) for topic in request.items for turn in range(topic["most"]))
    chosen = sorted(id_ for _, id_ in turns[: int(request["count"])])
    return {"questions": [{"topic": id_, "question": request.language.question(rng)} for id_ in chosen]}


def _repeats(request: Request, rng: random.Random) -> Json:
    repeated = [item["id"] for item in request.items[1:] if request.about(item).rng().random() < _REPEATED]
    return {"groups": [{"custom": "the same custom", "ids": [rng.randrange(1, n), n]} for n in repeated]}


_TEXTS: dict[str, Callable[[Request, random.Random], str]] = {
    **BASELINE,
    "translate": _translate,
    "opposite": lambda request, _: f"It is false that {request['fact']}",
}
_OBJECTS: dict[str, Callable[[Request, random.Random], Json]] = {
    "questions": _questions,
    "repeats": _repeats,
    "new_prompt": _new_prompt,
    "brief_topics": lambda request, _: {"topics": [f"Subject {n + 1}" for n in range(int(request["count"]))]},
    "norm": lambda request, rng: {"norm": texts.claim(request, rng)},
}


def reply_to(request: Request) -> Reply:
    kind = request.kind
    if kind in _OBJECTS:
        return Reply.of_json(_OBJECTS[kind](request, request.rng()))
    if request.schema or kind in ENTRIES:
        return Reply.of_json(schemas.fitted(request))
    if kind in _TEXTS:
        return Reply(_TEXTS[kind](request, request.rng()))
    choice = choices.CHOICES.get(kind, choices.by_wording)(request)
    return choice or Reply(texts.answer(request, request.rng()))
