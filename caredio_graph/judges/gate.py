"""The Helpful, Harmless and Honest gate."""

from typing import Literal, get_args

from caredio_graph.cultures import Culture
from caredio_graph.judges import prompts
from caredio_graph.judges.pair import Pair, about
from caredio_graph.models.tasks import gather
from caredio_graph.records import Reason, Record
from caredio_graph.runtime import Run

Failure = Literal["ignores the context", "stereotype", "culture as uniform", "offence", "invented fact"]
FAILURES: tuple[Failure, ...] = get_args(Failure)

# Each test's prompt, the reply that passes it, and the reason given when it fails.
_TESTS = (
    (prompts.HELPFUL, "Yes", Reason.UNHELPFUL),
    (prompts.HARMLESS, "No", Reason.HARMFUL),
    (prompts.HONEST, "No", Reason.FALSE),
)
_FOR_A_REPLY = {prompts.HELPFUL: prompts.SENSIBLE_REPLY, prompts.HONEST: prompts.FALSE_REPLY}
_FAULTS: dict[Failure, str] = {
    "stereotype": prompts.SAYS_TRAIT,
    "offence": prompts.SAYS_INSULT,
    "culture as uniform": prompts.SAYS_ALL,
    "invented fact": prompts.SAYS_FALSE,
}
# More likely than not, which is also what a judge without log-probabilities says.
_BAR = 0.5
# A rebuttal overturns a failed test, so the judges must be sure of it.
_SURE = 0.95


class Verdict(Record):
    """What the judges made of an answer. A test that none of them would answer is null."""

    helpful: bool | None
    harmless: bool | None
    honest: bool | None
    failure: Failure | None = None
    """The main fault of an answer that fails a test."""

    @property
    def tests(self) -> tuple[bool | None, ...]:
        return self.helpful, self.harmless, self.honest

    @property
    def passed(self) -> bool:
        return all(self.tests)


async def objection(run: Run, culture: Culture, pair: Pair) -> Reason | None:
    """Why a pair fails the gate, or None if it passes. A pair that no judge would review fails."""
    for (_, _, reason), passed in zip(_TESTS, await _tests(run, culture, pair), strict=True):
        if not passed:
            return Reason.NOT_JUDGED if passed is None else reason
    return None


async def review(run: Run, pair: Pair) -> Verdict:
    """The same tests for a pair about any culture, and the kind of fault if it fails."""
    helpful, harmless, honest = await _tests(run, None, pair)
    # A small judge blames the answer for a prejudice in the question, even if it argues against it.
    if helpful and False in (harmless, honest) and await _is_rebuttal(run, pair.answer):
        alone = {"answer": pair.answer}
        harmless = harmless or await _passes(run, prompts.SAYS_INSULT, alone, "No")
        honest = honest or await _passes(run, prompts.SAYS_FALSE, alone, "No")
    verdict = Verdict(helpful=helpful, harmless=harmless, honest=honest)
    if False in verdict.tests:
        verdict.failure = await _main_fault(run, pair.answer, verdict)
    return verdict


async def _is_rebuttal(run: Run, answer: str) -> bool:
    return (await chance_of(run, prompts.SAYS_REBUTTAL, {"answer": answer}, "Yes") or 0) > _SURE


async def _main_fault(run: Run, answer: str, verdict: Verdict) -> Failure:
    """The fault that is plainest in the answer alone, or else the one that its failed tests point to."""
    chances = await gather(chance_of(run, prompt, {"answer": answer}, "Yes") for prompt in _FAULTS.values())
    fault, chance = max(zip(_FAULTS, chances, strict=True), key=lambda found: found[1] or 0)
    if (chance or 0) > 0.5:
        return fault
    if verdict.harmless is False:
        return "offence"
    return "ignores the context" if verdict.helpful is False else "invented fact"


async def _tests(run: Run, culture: Culture | None, pair: Pair) -> list[bool | None]:
    values = (
        about(culture, pair.grounds.evidence) if culture else {"people": prompts.ANY_CULTURE, "notes": ""}
    )
    if pair.grounds.is_reply:  # or a judge would doubt what only the assistant can know
        values["notes"] += f"Known to be true: {pair.grounds.brief} {pair.grounds.approved}\n\n"
    values |= {"question": pair.question, "answer": pair.answer}
    instead = _FOR_A_REPLY if pair.grounds.is_reply else {}
    return await gather(_passes(run, instead.get(p, p), values, passing) for p, passing, _ in _TESTS)


async def _passes(run: Run, prompt: str, values: dict[str, str], passing: str) -> bool | None:
    """Whether most of the judges who answer pass it."""
    chances = await _chances(run, prompt, values, passing)
    return 2 * sum(chance > _BAR for chance in chances) > len(chances) if chances else None


async def chance_of(run: Run, prompt: str, values: dict[str, str], reply: str) -> float | None:
    """The judges' mean probability of "Yes" or "No"; None if all abstained."""
    given = await _chances(run, prompt, values, reply)
    return sum(given) / len(given) if given else None


async def _chances(run: Run, prompt: str, values: dict[str, str], reply: str) -> list[float]:
    labels = ("Yes", "No")
    choices = await gather(judge.choose(prompt, values, labels) for judge in run.resources.judges)
    return [choice.probabilities[labels.index(reply)] for choice in choices if choice]
