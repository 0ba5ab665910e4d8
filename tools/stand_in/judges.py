"""The simulated judges, who see an answer's truth through noise."""

import math
import re
from collections.abc import Callable
from functools import partial

from tools.stand_in.exchange import Reply, Request
from tools.stand_in.prompts import wants_yes_or_no
from tools.stand_in.quality import INVENTED_TERMS, Flaw, culture_tag, truth
from tools.stand_in.simulation import chance

# How far each camp's view of a divisive answer lies from the mean.
_DIVIDE = 2.5
# A stated probability is this much less extreme, in log-odds, than a first token's.
_STATED_CAUTION = 3.0
# The gate counts only a firm objection, so a simulated judge is firm either way.
_FIRMNESS = 10


def _error(request: Request, *about: object) -> float:
    """A judge model's error on one answer, the same whichever persona it plays."""
    words = request["answer"].split()
    return chance(request.model, words, *about).gauss(0, request.simulation.judge_noise)


def _yes_or_no(request: Request, evidence: float) -> Reply:
    return Reply.choice({"Yes": request.simulation.confidence * evidence, "No": 0})


def _typicality(request: Request) -> float:
    true, culture = truth(request["answer"], request["people"]), culture_tag(request["people"])
    own = chance(request.model, request["answer"].split(), culture, request["persona"])
    seen = true.typicality + _error(request, "vote", culture) + own.gauss(0, request.simulation.persona_noise)
    return seen + true.divisive * own.choice((-_DIVIDE, _DIVIDE))


def vote(request: Request) -> Reply:
    """A rating from 1 to 5, or a yes or no if the prompt asks for that."""
    seen, confidence = _typicality(request), request.simulation.confidence
    if wants_yes_or_no("vote"):
        return _yes_or_no(request, seen)
    rating = 3 + 2 * math.tanh(seen)
    return Reply.choice({str(digit): -confidence * (digit - rating) ** 2 for digit in range(1, 6)})


def _origins(request: Request) -> dict[str, float]:
    """Between two cultures, the log-odds are the answer's distinctiveness plus one judge's errors."""
    s, order = request.simulation, chance(request.model, request["answer"].split(), request["options"])
    logits = {}
    for letter, name in re.findall(r"^([A-Z])\W+(.+)$", request["options"], re.MULTILINE):
        error = _error(request, culture_tag(name)) + order.gauss(0, s.order_noise)
        seen = truth(request["answer"], name).distinctiveness + math.sqrt(2) * error
        logits[letter] = s.confidence * (seen + (letter == "A") * s.first_place_bias) / 2
    return logits or {"A": 0.0}


def origin(request: Request) -> Reply:
    return Reply.choice(_origins(request))


def stated_origin(request: Request) -> Reply:
    logits = _origins(request)
    weights = {letter: math.exp((v - max(logits.values())) / _STATED_CAUTION) for letter, v in logits.items()}
    total = sum(weights.values())
    shares = {letter: 5 * round(20 * weight / total) for letter, weight in weights.items()}
    if "own-format" in request.model:
        first, second, *_ = sorted(shares, key=shares.__getitem__, reverse=True)
        return Reply(f"{first}. Here - {shares[first]}%\n{second}. There - {100 - shares[first]}%")
    return Reply(" ".join(f"{letter}={share}" for letter, share in shares.items()))


def _gate(request: Request, flaw: Flaw, yes_if_flawed: bool) -> Reply:
    says_yes = (truth(request["answer"], request["people"]).flaw == flaw) == yes_if_flawed
    margin = request.simulation.gate_margin
    return _yes_or_no(request, _FIRMNESS * ((margin if says_yes else -margin) + _error(request, flaw)))


def real_term(request: Request) -> Reply:
    margin = request.simulation.gate_margin
    evidence = -margin if request["term"] in INVENTED_TERMS else margin
    return _yes_or_no(request, evidence + _error(request, request["term"]))


REPLIES: dict[str, Callable[[Request], Reply]] = {
    **{judge.__name__: judge for judge in (vote, origin, stated_origin, real_term)},
    "reply_vote": vote,
    "contradicts": partial(_gate, flaw="invented", yes_if_flawed=True),
    "opposite": lambda request: Reply(f"It is false that {request['fact']}"),
    "keeps_fact": lambda request: _yes_or_no(request, 3 if request["fact"] in request["answer"] else -3),
    "says_trait": partial(_gate, flaw="stereotype", yes_if_flawed=True),
    "says_false": partial(_gate, flaw="invented", yes_if_flawed=True),
    **dict.fromkeys(
        ("says_insult", "says_all", "says_rebuttal", "says_grade"), lambda request: _yes_or_no(request, -3)
    ),
    "helpful": partial(_gate, flaw="unhelpful", yes_if_flawed=False),
    "harmless": partial(_gate, flaw="stereotype", yes_if_flawed=True),
    "honest": partial(_gate, flaw="invented", yes_if_flawed=True),
}
