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
_LIST_NUMBER = re.compile(r"^[ \t]*\d[.)]\s", re.MULTILINE)
_THOUSANDS = re.compile(r"(?<=\d)[,.'٬ ](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"\d+(?:[.,٫]\d+)?")


def figures(text: str) -> set[str]:
    """A text's numbers, e-mail addresses and links, in one spelling whatever the script or separators."""
    text = unicodedata.normalize("NFKC", text).casefold()
    prose = _THOUSANDS.sub("", _LIST_NUMBER.sub("", _ADDRESS.sub(" ", text)))
    numbers = {float(re.sub("[,٫]", ".", number)) for number in _NUMBER.findall(prose)}
    return {*_ADDRESS.findall(text), *(repr(number) for number in numbers if number)}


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
