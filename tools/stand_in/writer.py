"""The simulated writer: questions, answers and their revisions."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from tools.stand_in.exchange import Reply, Request
from tools.stand_in.languages import ENGLISH, NOUNS, language_called, numbers_in, starting_question
from tools.stand_in.quality import (
    FLAWS,
    INVENTED_TERMS,
    Truth,
    culture_tag,
    encode,
    encode_translation,
    truth,
)
from tools.stand_in.simulation import chance

_SUBJECT_NOUNS = 4
_CULTURE_NOUNS = 6
_NORM_WORDS = 68


def _subject_nouns(question: str) -> list[int]:
    start, _ = starting_question(question)
    return (numbers_in(start) + chance(start).sample(range(NOUNS), _SUBJECT_NOUNS))[:_SUBJECT_NOUNS]


def _write(request: Request, true: Truth, about: str, *, closing: str = "") -> Reply:
    """The more distinctive an answer, the more it uses its culture's favourite nouns, as embeddings see."""
    language, rng = language_called(request["language"]), request.rng
    favourites = chance(culture_tag(request["people"])).sample(range(NOUNS), _CULTURE_NOUNS)
    used = round(_CULTURE_NOUNS * (1 + math.tanh(true.distinctiveness)) / 2)
    nouns = [*_subject_nouns(about), *favourites[:used], *rng.sample(range(NOUNS), 4)]
    extras = [closing] if closing else []
    if true.flaw == "invented":
        extras.append(language.term.format(rng.choice(INVENTED_TERMS)))
    asked = int(request["words"]) * request.simulation.reply_length if request["words"] else _NORM_WORDS
    words = round(asked * rng.uniform(0.85, 1.1)) - sum(map(language.length, extras))
    return Reply(language.join([language.prose(encode(true, request["people"]), nouns, words, rng), *extras]))


def _draw(request: Request, question: str) -> Truth:
    """A new answer's quality: the question's potential for the culture, its refinements, and luck."""
    s, rng = request.simulation, request.rng
    start, refinements = starting_question(question)
    latent = chance(start, culture_tag(request["people"]))
    mean = s.potential + sum(s.refinement_gain * s.decay**step for step in range(refinements))
    typicality, distinctiveness = (
        mean + latent.gauss(0, s.question_spread) + rng.gauss(0, s.answer_spread) for _ in range(2)
    )
    flaw = rng.choice(FLAWS) if rng.random() < s.flawed else None
    return Truth(typicality, distinctiveness, flaw, divisive=rng.random() < s.divisive)


def answer(request: Request) -> Reply:
    return _write(request, _draw(request, request["question"]), request["question"])


def norm(request: Request) -> Reply:
    about = request["subject"] or request["question"]
    return _write(request, replace(_draw(request, about), flaw=None, divisive=False), about)


def revise(request: Request) -> Reply:
    s, earlier = request.simulation, truth(request["answer"], request["people"])
    gain = s.revision_gain * s.decay**earlier.revisions
    revised = replace(
        earlier,
        typicality=earlier.typicality + request.rng.gauss(gain, s.revision_spread),
        distinctiveness=earlier.distinctiveness + request.rng.gauss(gain, s.revision_spread),
        revisions=earlier.revisions + 1,
    )
    return _write(request, revised, request["question"])


def qualify(request: Request) -> Reply:
    settled = replace(truth(request["answer"], request["people"]), divisive=False)
    return _write(request, settled, request["question"], closing=language_called(request["language"]).caveat)


def question(request: Request) -> Reply:
    language, rng = language_called(request["language"]), request.rng
    return Reply(language.fill(rng.choice(language.questions), rng.sample(range(NOUNS), _SUBJECT_NOUNS)))


def refine(request: Request) -> Reply:
    language = language_called(request["language"])
    follow_up = language.fill(language.follow_up, [request.rng.randrange(NOUNS)])
    return Reply(language.join([" ".join(request["question"].split()), follow_up]))


def draw_out(request: Request) -> Reply:
    language = language_called(request["language"])
    return Reply(language.fill(language.questions[0], _subject_nouns(request["norm"])))


def localise(request: Request) -> Reply:
    language = language_called(request["language"])
    return Reply(language.fill(language.questions[0], _subject_nouns(request["question"])))


def translate(request: Request) -> Reply:
    text = request["text"]
    words = max(len(text.split()), len(text.encode()) // 7)
    nouns = numbers_in(text) or _subject_nouns(text)
    return Reply(ENGLISH.prose(encode_translation(text), nouns, words, request.rng))


def reply(request: Request) -> Reply:
    """An assistant's reply, which repeats any approved one."""
    text = answer(request).text
    return Reply(f"{text} {request['approved']}".strip())


def brief_topics(request: Request) -> Reply:
    return Reply("\n".join(f"{place}. Subject {place}" for place in range(1, int(request["count"]) + 1)))


def anything(request: Request) -> Reply:
    """For a prompt that is not one of ours: a yes or no if it asks for one, or else the words it asks for."""
    if re.search(r"\byes or no\b", request.text, re.IGNORECASE):
        return Reply.choice({"Yes": request.rng.gauss(2, 2), "No": 0})
    asked = re.search(r"\b(\d{1,4}) words\b", request.text)
    nouns = request.rng.sample(range(NOUNS), 12)
    return Reply(ENGLISH.prose([], nouns, int(asked[1]) if asked else 30, request.rng))


REPLIES: dict[str, Callable[[Request], Reply]] = {
    **{
        write.__name__: write
        for write in (answer, norm, revise, qualify, question, refine, draw_out, localise, translate, reply)
    },
    "adapt": reply,
    "align": anything,
    "brief_topics": brief_topics,
    "manners": norm,
    "message": question,
    "refine_message": refine,
}
