"""The part of the gate that holds an answer to its brief, its approved answer and the evidence."""

import re
import unicodedata

from caredio_graph.judges import brief_prompts
from caredio_graph.judges.gate import chance_of
from caredio_graph.judges.norms import sentences
from caredio_graph.judges.pair import Pair, listed
from caredio_graph.judges.run import Run
from caredio_graph.models.tasks import gather

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[!-~]*[\w/]", re.ASCII)
_THOUSANDS = re.compile(r"(?<=\d)[,.'٬ ](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"(\d+(?:[.,٫]\d+)?)([千천万萬만億亿억]?)")
_TIMES = {"千": 1e3, "천": 1e3, "万": 1e4, "萬": 1e4, "만": 1e4, "億": 1e8, "亿": 1e8, "억": 1e8}
# Up to here a number may well be spelt out, or be an hour on another clock, so it is left to the judges.
_SMALL = 24


def figures(text: str) -> set[str]:
    """A text's larger numbers, e-mail addresses and links, in one spelling whatever the script."""
    text = unicodedata.normalize("NFKC", text).casefold()
    prose = _THOUSANDS.sub("", _ADDRESS.sub(" ", text))
    numbers = {float(re.sub("[,٫]", ".", n)) * _TIMES.get(unit, 1) for n, unit in _NUMBER.findall(prose)}
    return {*_ADDRESS.findall(text), *(f"{n:.15g}" for n in numbers if n > _SMALL or n % 1)}


def wrong_figure(pair: Pair) -> str | None:
    """Why an assistant's reply fails on its figures, which takes no model to see."""
    given = figures(pair.answer)
    if figures(pair.grounds.approved) - given:
        return "drops a fact"
    return "invented figure" if given - figures(f"{pair.grounds.text}\n{pair.question}") else None


async def contradiction(run: Run, pair: Pair) -> str | None:
    """Why a pair goes against its grounds, or None if it does not."""
    grounds = pair.grounds
    facts = {
        "contradicts the brief": grounds.brief,
        "contradicts the approved answer": grounds.approved,
        "contradicts the evidence": listed(grounds.evidence),
    }
    # Each test's prompt and fields, the reply that passes it, and the reason given when it fails.
    tests = [
        (brief_prompts.CONTRADICTS, {"facts": text}, "No", reason) for reason, text in facts.items() if text
    ]
    tests += [
        (brief_prompts.KEEPS_FACT, {"fact": fact}, "Yes", "drops a fact")
        for fact in sentences(grounds.approved)
    ]
    shared = {"question": pair.question, "answer": pair.answer}
    chances = await gather(chance_of(run, prompt, shared | own, passing) for prompt, own, passing, _ in tests)
    for (*_, reason), chance in zip(tests, chances, strict=True):
        if chance is None or chance <= 0.5:
            return "not judged" if chance is None else reason
    return None
