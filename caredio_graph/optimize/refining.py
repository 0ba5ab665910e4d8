"""The next round's question: one that draws out the best answer, or a better one."""

import re
from collections.abc import Mapping, Sequence

from caredio_graph.cultures import Culture
from caredio_graph.judges.classifier import classify
from caredio_graph.judges.norms import relevance
from caredio_graph.judges.pair import Pair
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import prompts, writing
from caredio_graph.optimize.ranking import flaw
from caredio_graph.optimize.state import Job
from caredio_graph.records import Candidate, Round
from caredio_graph.runtime import Run

_ANY_QUESTION = "What is your culture known for?"
_PRACTICES_TRIED = 2
_THE_CULTURE = re.compile(r" (?:in|of) (?:this|my|our|your) (?:culture|country)\b")
# A question written for a practice may point back at it, as in "on this special day".
_POINTS_BACK = re.compile(r"\b(?:this|these)\b")


async def _question(
    run: Run, cultures: Sequence[Culture], prompt: str, values: Mapping[str, str], source: str, draw: object
) -> str | None:
    """A question that gives the culture away, or cannot stand alone, is not taken."""
    for attempt in range(2):
        question = await run.resources.writer.write(
            prompt,
            {**values, **await writing.language_field(cultures[0])},
            writing.clean_question,
            max_tokens=writing.reply_tokens(20, cultures[0]),
            temperature=0.3 + 0.5 * attempt,
            draw=(run.settings.seed, draw),
        )
        question = _THE_CULTURE.sub("", question or "")
        dangling = "[" in question or (_POINTS_BACK.search(question) and not _POINTS_BACK.search(source))
        if question and not dangling and await writing.is_neutral(question, cultures, source):
            return question
    return None


async def towards_answer(
    run: Run, cultures: Sequence[Culture], rounds: Sequence[Round], best: Candidate
) -> str:
    """The latest question, rewritten for the best answer."""
    latest = rounds[-1].question
    pair = await Pair(latest, best.answer).masked(cultures)
    values = {"question": pair.question, "answer": pair.answer}
    return await _question(run, cultures, prompts.REFINE, values, latest, len(rounds)) or best.question


async def for_assistant(run: Run, job: Job, rounds: Sequence[Round]) -> str:
    """The latest message, rewritten so that more of its reply hangs on the culture."""
    latest = rounds[-1].question
    values, source = {"question": latest}, f"{latest} {job.brief}"
    return await _question(run, job.cultures, prompts.REFINE_MESSAGE, values, source, len(rounds)) or latest


async def towards_practice(
    run: Run, cultures: Sequence[Culture], rounds: Sequence[Round], best: Candidate | None
) -> tuple[str, str] | None:
    """A question and the recalled practice that answers it, if one is more distinctive than the best answer.

    Questions share practices, so most of these calls are replayed.
    """
    culture, first = cultures[0], rounds[0]
    practices = await writing.practices(run, culture, first.norms[culture.name])
    origins = await gather(classify(run, cultures, Pair(_ANY_QUESTION, p), first.norms) for p in practices)
    bar = best.origin[culture.name] if best and not flaw(best) else 1 / len(cultures)
    shares = {p: origin.get(culture.name, 0) for p, origin in zip(practices, origins, strict=True)}
    better = [p for p in shares if shares[p] > bar and all(p != each.practice for each in rounds)]
    promise = await relevance(run, first.question, better) + [shares[p] / 2 for p in better]
    for row in (-promise).argsort(kind="stable")[:_PRACTICES_TRIED]:
        values = {"norm": (await Pair("", better[row]).masked(cultures)).answer}
        if question := await _question(run, cultures, prompts.DRAW_OUT, values, "", first.question):
            return question, better[row]
    return None
