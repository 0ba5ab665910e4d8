"""The entry for one item of each prompt that takes a list."""

import random
from collections.abc import Callable

from tools.stand_in import texts
from tools.stand_in.exchange import Json, Request
from tools.stand_in.languages import ENGLISH, language_of
from tools.stand_in.simulation import chance

_FAULTY, _OFF_TOPIC = 0.06, 0.03
_DIFFERENCE_WORDS, _OBJECTION_WORDS, _CLAIMS_AN_ANSWER = 20, 12, 3


def _messages(request: Request, rng: random.Random) -> Json:
    return {"questions": [request.language.question(rng) for _ in range(request["count"])]}


def _question(request: Request, rng: random.Random) -> Json:
    return {"question": request.language.question(rng)}


def _claims(request: Request, rng: random.Random) -> Json:
    count = int(request["count"] or len(request["personas"].splitlines()) or _CLAIMS_AN_ANSWER)
    return {"claims": [texts.claim(request, rng) for _ in range(count)]}


def _refine(request: Request, rng: random.Random) -> Json:
    difference = ENGLISH.prose(_DIFFERENCE_WORDS, rng)
    return {"difference": difference, **_question(request, rng), **_claims(request, rng)}


def _elsewhere(request: Request, rng: random.Random) -> Json:
    language = language_of(request["answer"])
    words = language.length(request["answer"])
    return {"answer": language.prose(words, rng, texts.mark(request["other_culture"]))}


def _replies(request: Request, rng: random.Random) -> Json:
    return {"replies": [texts.answer(request, rng) for _ in range(int(request["count"]))]}


def _share(request: Request, claim: str, people: str) -> int:
    own_view = chance(request.model, request["persona"], claim, people).gauss(
        0, 6 if request["persona"] else 1
    )
    share = texts.usual_share(claim) + texts.lead(claim, people, request["question"]) + own_view
    return min(max(round(share), 2), 98)


def _shares(request: Request, _: random.Random) -> Json:
    peoples = request["populations"].split("; ")
    shares = [[_share(request, claim, each) for each in peoples] for claim in request["claims"]]
    return {"shares": shares, "natural": 4, "values": 4}


def _panel(request: Request, _: random.Random) -> Json:
    return {"shares": [_share(request, claim, request["people"]) for claim in request["claims"]]}


def _check(request: Request, rng: random.Random) -> Json:
    faulty = rng.random() < _FAULTY
    return {
        "objection": " ".join(request["answer"].split()[:_OBJECTION_WORDS]) if faulty else "",
        "fault": "false or overstated" if faulty else "none",
        "on_topic": not request["topic"] or rng.random() > _OFF_TOPIC,
    }


ENTRIES: dict[str, Callable[[Request, random.Random], Json]] = {
    "messages": _messages,
    **dict.fromkeys(("localise", "refine_message"), _question),
    **dict.fromkeys(("claims", "split"), _claims),
    **dict.fromkeys(("shares", "tone_shares"), _shares),
    **dict.fromkeys(("panel", "tone_panel"), _panel),
    "refine": _refine,
    "answer": lambda request, rng: {"answer": texts.answer(request, rng)},
    "elsewhere": _elsewhere,
    "replies": _replies,
    "check": _check,
}
