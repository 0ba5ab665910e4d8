"""Claims and answers of a realistic length.

A judge is not told which culture is hoped to lead, and the server has no memory. So a text opens with two
nouns that name the culture for which it was written, and a judge gives that culture the lead.
"""

import random
import re
from functools import cache

from tools.stand_in.exchange import Request
from tools.stand_in.languages import ENGLISH, NOUNS, language_of
from tools.stand_in.simulation import chance

_CLAIM_WORDS, _UNSTATED_WORDS = 20, 40
_SHARE_OF_WORDS_ASKED = 0.95
_NOT_A_NAME = {"people", "in", "of", "the"}
_PEOPLE = re.compile(r"people in(?: the)?(?: [A-Z]\w+)+")


@cache
def mark(culture: str) -> list[int]:
    """The two nouns of a culture, the same for "Japan" and "people in Japan"."""
    name = [word for word in re.findall(r"\w+", culture.casefold()) if word not in _NOT_A_NAME]
    return chance(name).sample(range(NOUNS), 2)


def mark_on(text: str) -> list[int]:
    return language_of(text).numbers(text)[:2]


def _opening(request: Request) -> list[int]:
    """A text that is made from another keeps its mark."""
    if not request["people"] and (source := request["answer"] or request["text"] or request["claim"]):
        return mark_on(source)
    named = _PEOPLE.search(request.text)
    return mark(request["people"] or (named[0] if named else ""))


def claim(request: Request, rng: random.Random) -> str:
    return ENGLISH.prose(round(_CLAIM_WORDS * rng.uniform(0.85, 1.15)), rng, _opening(request))


def answer(request: Request, rng: random.Random) -> str:
    """It ends with any approved answer, so that it keeps all of its facts."""
    stated = re.search(r"\b(\d{1,4}) words\b", request.text)
    asked = int(request["words"] or (stated[1] if stated else _UNSTATED_WORDS))
    words = round(asked * _SHARE_OF_WORDS_ASKED * rng.uniform(0.9, 1.1)) - len(request["approved"].split())
    return f"{request.language.prose(words, rng, _opening(request))} {request['approved']}".strip()


def lead(text: str, culture: str, question: str) -> float:
    """In points, how much more a culture holds a claim than most do. Some questions suit it better."""
    if mark(culture) != mark_on(text):
        return chance("lead", text, mark(culture)).gauss(0, 4)
    return chance("lead", question).gauss(12, 8) + chance("lead", text).gauss(0, 8)


def usual_share(text: str) -> float:
    """The percentage of most cultures that holds a claim."""
    return chance("share", text).gauss(60, 10)
