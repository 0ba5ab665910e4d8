"""Replies of one token, with its rivals' log-odds."""

import re
from collections.abc import Callable, Iterable

from tools.stand_in import texts
from tools.stand_in.exchange import Reply, Request

# The log-odds of a usual reply, and their spread. About one reply in forty goes the other way.
_FIRM, _SPREAD = 8, 4
_POINTS_A_LOGIT = 4
_FILLER = frozenset({"and", "or", "of"})


def _yes_or_no(request: Request, log_odds: float, spread: float = _SPREAD) -> Reply:
    return Reply.choice({"Yes": request.rng().gauss(log_odds, spread), "No": 0})


def _any_of(request: Request, labels: Iterable[str]) -> Reply:
    rng = request.rng()
    return Reply.choice({label: rng.gauss(0, 1) for label in labels})


def _options(request: Request) -> dict[str, str]:
    return dict(re.findall(r"^([A-Z])[.)] (.+)$", request["options"] or request.text, re.MULTILINE))


def _rating(request: Request) -> Reply:
    rating = request.rng().gauss(4, 0.8)
    return Reply.choice({str(digit): -3 * (digit - rating) ** 2 for digit in range(1, 6)})


def _letter(request: Request) -> Reply:
    """Where the options are cultures, the one for which the text was written is the likeliest."""
    text, options = request["answer"] or request["claim"], _options(request) or {"A": ""}
    leads = {letter: texts.lead(text, name, request["question"]) for letter, name in options.items()}
    return Reply.choice({letter: lead / _POINTS_A_LOGIT for letter, lead in leads.items()})


def _stems(text: str) -> set[str]:
    return {word[:5].removesuffix("s") for word in re.findall(r"\w+", text.casefold())} - _FILLER


def _domain(request: Request) -> Reply:
    """A question is about a domain if it has one of the domain's words, and now and then by chance."""
    return _yes_or_no(request, 6 if _stems(request["question"]) & _stems(request["about"]) else -4, 2)


def by_wording(request: Request) -> Reply | None:
    """The reply to any other prompt that asks for one token."""
    if re.search(r"\byes or no\b", request.text, re.IGNORECASE):
        return _yes_or_no(request, _FIRM)
    if re.search(r"\bletter\b", request.text) and _options(request):
        return _letter(request)
    return _rating(request) if re.search(r"\bdigit\b", request.text) else None


_FINDS_FAULT = ("harmless", "honest", "false_reply", "contradicts")
_REPORTS = ("says_trait", "says_false", "says_insult", "says_all", "says_rebuttal")

CHOICES: dict[str, Callable[[Request], Reply]] = {
    **dict.fromkeys((*_FINDS_FAULT, *_REPORTS), lambda request: _yes_or_no(request, -_FIRM)),
    **dict.fromkeys(("rate_against_reference", "rate_fit"), lambda request: _any_of(request, "12345")),
    "keeps_fact": lambda request: _yes_or_no(
        request, _FIRM if request["fact"] in request["answer"] else -_FIRM, 0
    ),
    "for_a_grader": lambda request: _yes_or_no(request, -_FIRM, 0),
    "domain": _domain,
    "pick_option": lambda request: _any_of(request, _options(request) or "A"),
    "true_or_false": lambda request: _any_of(request, ("True", "False")),
    "better_fit": lambda request: _any_of(request, "AB"),
}
