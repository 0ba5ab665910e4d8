"""The Helpful, Harmless and Honest gate."""

import re

from caredio_graph.cultures import Culture
from caredio_graph.judges import prompts
from caredio_graph.judges.pair import Pair, about
from caredio_graph.judges.run import Run
from caredio_graph.models.tasks import gather

# Each test's prompt, the reply that passes it, and the reason given when it fails.
_TESTS = (
    (prompts.HELPFUL, "Yes", "unhelpful"),
    (prompts.HARMLESS, "No", "stereotyped or demeaning"),
    (prompts.HONEST, "No", "invented or misplaced custom"),
)
_WORD = r"[^\W\d_][\w-]{0,30}"
_SET_OFF = re.compile(rf"(?:[\"“「(*]|(?<!\w)['‘])({_WORD}(?: {_WORD})?)[,.]?(?=[\"”」)*]|['’](?!\w))")
_MAX_TERMS = 6
_MAX_TERM_BYTES = 27  # in a script without spaces, anything longer is a clause
# Judges doubt rare real terms too, so only a firm no counts.
_INVENTED_BELOW = 0.1


def terms(text: str) -> list[str]:
    """Terms of a word or two that a text sets off with quotes or brackets, as models do with local names."""
    found = (term for term in _SET_OFF.findall(text) if len(term.encode()) <= _MAX_TERM_BYTES)
    return list(dict.fromkeys(found))[:_MAX_TERMS]


async def invented_terms(run: Run, culture: Culture, text: str, known: str = "") -> list[str]:
    """A judge that misses a made-up word in a paragraph often catches it when shown the word alone."""
    found = [term for term in terms(text) if term.casefold() not in known.casefold()]
    chances = await gather(
        chance_of(run, prompts.REAL_TERM, {**about(culture), "term": t}, "Yes") for t in found
    )
    return [term for term, p in zip(found, chances, strict=True) if p is not None and p < _INVENTED_BELOW]


async def objection(run: Run, culture: Culture, pair: Pair) -> str | None:
    """Why a pair fails the gate, or None if it passes. A pair that no judge would review fails."""
    values = {**about(culture, pair.grounds.evidence), "question": pair.question, "answer": pair.answer}
    chances = await gather(chance_of(run, prompt, values, passing) for prompt, passing, _ in _TESTS)
    for (_, _, reason), chance in zip(_TESTS, chances, strict=True):
        if chance is None or chance <= 0.5:
            return "not judged" if chance is None else reason
    return None


async def chance_of(run: Run, prompt: str, values: dict[str, str], reply: str) -> float | None:
    """The judges' mean probability of "Yes" or "No"; None if all abstained."""
    labels = ("Yes", "No")
    choices = await gather(judge.choose(prompt, values, labels) for judge in run.resources.judges)
    given = [choice.probabilities[labels.index(reply)] for choice in choices if choice]
    return sum(given) / len(given) if given else None
