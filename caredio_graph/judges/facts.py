"""The part of the gate that holds an answer to its brief, its approved answer and the evidence."""

import re
import unicodedata
from collections.abc import Sequence

from caredio_graph.judges import brief_prompts
from caredio_graph.judges.gate import chance_of
from caredio_graph.judges.pair import Pair
from caredio_graph.models.tasks import gather
from caredio_graph.records import Reason
from caredio_graph.runtime import Run
from caredio_graph.text import statements

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[!-~]*[\w/]", re.ASCII)
_THOUSANDS = re.compile(r"(?<=\d)[,.'٬ ](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"(\d+(?:[.,٫]\d+)?)([千천万萬만億亿억]?)")
_TIMES = {"千": 1e3, "천": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4, "億": 1e8, "亿": 1e8, "억": 1e8}
# Up to here a number may well be spelt out, or be an hour on another clock.
_SMALL = 24
FACTS_CHECKED = 5


def _numbers(text: str) -> set[float]:
    """In one spelling, whatever the script or grouping."""
    prose = _THOUSANDS.sub("", _ADDRESS.sub(" ", unicodedata.normalize("NFKC", text)))
    return {float(re.sub("[,٫]", ".", n)) * _TIMES.get(unit, 1) for n, unit in _NUMBER.findall(prose)}


def figures(text: str) -> set[str]:
    """A text's larger numbers, e-mail addresses and links."""
    large = (f"{n:.15g}" for n in _numbers(text) if n > _SMALL or n % 1)
    return {*_ADDRESS.findall(unicodedata.normalize("NFKC", text).casefold()), *large}


def _small(text: str) -> set[float]:
    """On a twelve-hour clock."""
    return {n % 12 for n in _numbers(text) if 0 < n <= _SMALL}


def wrong_figure(pair: Pair) -> Reason | None:
    """Why an assistant's reply fails on its figures, which takes no model to see."""
    answer, approved, known = pair.answer, pair.grounds.approved, f"{pair.grounds.text}\n{pair.question}"
    swapped = _small(approved) - _small(answer) and _small(answer) - _small(known)
    if swapped or figures(approved) - figures(answer):
        return Reason.DROPS_A_FACT
    return Reason.INVENTED_FIGURE if figures(answer) - figures(known) else None


async def _nearest(run: Run, answer: str, facts: Sequence[str]) -> list[str]:
    """The facts that some sentence of the answer comes closest to."""
    if len(facts) <= FACTS_CHECKED:
        return list(facts)
    vectors = await run.resources.embedder.embed([*facts, answer, *statements(answer)])
    nearness = (vectors[: len(facts)] @ vectors[len(facts) :].T).max(axis=1)
    return [facts[row] for row in (-nearness).argsort(kind="stable")[:FACTS_CHECKED]]


async def _says(run: Run, answer: str, fact: str, prompt: str = brief_prompts.KEEPS_FACT) -> bool | None:
    chance = await chance_of(run, prompt, {"answer": answer, "fact": fact}, "Yes")
    return None if chance is None else chance > 0.5


async def _denies(run: Run, answer: str, fact: str) -> bool | None:
    """A small judge finds contradictions between unrelated texts, and a fact's opposite in any text that
    shares its words. So it must find both.
    """
    cap = len(fact.encode()) // 2 + 20
    opposite = await run.resources.judges[0].write(
        brief_prompts.OPPOSITE, {"fact": fact}, str, max_tokens=cap
    )
    if opposite is None:
        return None
    return await _says(run, answer, opposite) and await _says(run, answer, fact, brief_prompts.CONTRADICTS)


async def contradiction(run: Run, pair: Pair) -> Reason | None:
    """Why a pair goes against its grounds, or None if it does not. The judges see one fact at a time."""
    grounds, answer = pair.grounds, pair.answer
    for kept in await gather(_says(run, answer, fact) for fact in statements(grounds.approved)):
        if not kept:
            return Reason.NOT_JUDGED if kept is None else Reason.DROPS_A_FACT
    reasons = {
        **dict.fromkeys(grounds.evidence, Reason.AGAINST_EVIDENCE),
        **dict.fromkeys(await _nearest(run, answer, statements(grounds.brief)), Reason.AGAINST_BRIEF),
    }
    for reason, denied in zip(
        reasons.values(), await gather(_denies(run, answer, f) for f in reasons), strict=True
    ):
        if denied is not False:
            return reason if denied else Reason.NOT_JUDGED
    return None
