"""The assessor for a small model, which cannot state a share but can guess where a claim is from."""

import string
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.judges import origin_prompts as prompts
from caredio_graph.judges.assessor import Finding, Placing, Submission
from caredio_graph.judges.facts import contradiction
from caredio_graph.judges.gate import chance_of, objection
from caredio_graph.judges.orders import orders_in, without_orders
from caredio_graph.judges.pair import Pair, about
from caredio_graph.judges.panel import Member
from caredio_graph.models.gateway import Choice, Gateway
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.records import Reason, Vote
from caredio_graph.runtime import Run, in_language
from caredio_graph.scoring.objective import softmax, tempered
from caredio_graph.scoring.selection import near_pairs

# A small judge gives plain, true advice a 2 or a 3, and keeps its 4 and 5 for famous customs.
_RATINGS = {"1": 0.05, "2": 0.4, "3": 0.7, "4": 0.85, "5": 0.95}
# A stated choice is all or nothing, which says more than a model knows.
_STATED_DOUBT = 0.2
_SAME_CLAIM = 0.8
# An answer that is no longer than this is a name, such as that of a dish.
_NAME_WORDS, _NAME_BYTES = 4, 32
# The panel's first expert, and the vote under which that member denies a claim.
_EXPERT, _DENIED = 1, 0.33


class _Plain(Shape):
    # One sentence, with no room for the quotes and accents in which a local phrase would be copied.
    claim: Text = Field(
        json_schema_extra={"pattern": r"^[A-Z][a-z]*('[a-z]{1,2})?((,? |-)[A-Za-z0-9]+('[a-z]{1,2})?)*\.$"}
    )


def _chances(choice: Choice) -> list[float]:
    if choice.source == "logprobs":
        return tempered(choice.probabilities)
    return [(1 - _STATED_DOUBT) * p + _STATED_DOUBT / len(choice.probabilities) for p in choice.probabilities]


def _is_a_name(answer: str) -> bool:
    """Bytes are counted too, since some scripts put no spaces between words."""
    return len(answer.split()) <= _NAME_WORDS and len(answer.encode()) <= _NAME_BYTES


async def _in_english(run: Run, text: str) -> str:
    """A text's language gives its origin away as surely as a name does."""
    # Asked to translate a name, a small model makes up what it means.
    if (text.isascii() and _is_a_name(text)) or await in_language(text, "en"):
        return text
    cap = min(len(text.encode()) // 2 + 40, 1_500)
    return await run.resources.judges[0].write(prompts.TRANSLATE, {"text": text}, str, max_tokens=cap) or text


async def _view(judge: Gateway, cultures: Sequence[Culture], pair: Pair, turn: int) -> list[float] | None:
    """Where a masked claim is from, by a list of options that starts at `turn`."""
    letters = string.ascii_uppercase[: len(cultures)]
    turned = [*cultures[turn:], *cultures[:turn]]
    options = "\n".join(f"{letter}. {culture.name}" for letter, culture in zip(letters, turned, strict=True))
    values = {"question": pair.question, "answer": pair.answer, "options": options}
    prompt = prompts.NAME_ORIGIN if _is_a_name(pair.answer) else prompts.ORIGIN
    choice = await judge.choose(prompt, values, letters)
    return np.roll(_chances(choice), turn).tolist() if choice else None


async def _origin(judge: Gateway, cultures: Sequence[Culture], pair: Pair) -> list[float] | None:
    """Models favour the first and last places, so the list is also turned halfway round, not reversed."""
    views = await gather(_view(judge, cultures, pair, turn) for turn in (len(cultures) // 2, 0))
    given = [view for view in views if view]
    return softmax(np.log(given).mean(axis=0)) if len(given) == len(views) else None


async def _placing(run: Run, cultures: Sequence[Culture], claim: Pair) -> Placing | None:
    question, answer = await gather(_in_english(run, text) for text in (claim.question, claim.answer))
    masked = await Pair(question, answer).masked(cultures)
    views = await gather(_origin(judge, cultures, masked) for judge in run.resources.judges)
    given = [view for view in views if view]
    return Placing.of_origin(cultures, np.mean(given, axis=0).tolist()) if given else None


class OriginAssessor:
    """Judges one claim a call. With `tone`, the claims are an assistant's replies."""

    def __init__(self, *, tone: bool = False) -> None:
        self._tone = tone

    async def split(self, run: Run, cultures: Sequence[Culture], pairs: Sequence[Pair]) -> list[list[str]]:
        """One claim for each answer: a small model that is asked for more makes them up."""

        async def one(given: Pair) -> list[str]:
            if not (answer := await without_orders(run, given.answer)):
                return []
            pair = await self._as_judged(run, replace(given, answer=answer))
            # Restating would take all the substance from a name, and would tidy a caricature into a custom.
            if _is_a_name(answer) or await self._is_denied(run, cultures, pair):
                return [answer]
            values = {"question": pair.question, "answer": answer}
            plain = await run.resources.judges[0].fill(prompts.PLAIN_CLAIM, values, _Plain, max_tokens=100)
            return [plain.claim] if plain else []

        return await gather(map(one, pairs))

    async def classify(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair]
    ) -> list[Placing | None]:
        async def one(given: Pair) -> Placing | None:
            claim = await self._as_judged(run, given)
            placing = await _placing(run, cultures, claim) if claim.answer else None
            # Clichés are easy to place, but what a culture does not do cannot set it apart.
            if not placing or placing.gamma <= 0 or _is_a_name(claim.answer):
                return placing
            return replace(placing, gamma=0.0) if await self._is_denied(run, cultures, claim) else placing

        return await gather(map(one, claims))

    async def vote(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair], member: int
    ) -> list[Vote]:
        async def one(claim: Pair) -> Vote:
            return await self._vote(run, cultures, await self._as_judged(run, claim), member)

        return await gather(map(one, claims))

    async def _as_judged(self, run: Run, claim: Pair) -> Pair:
        """A reply comes here whole. Any other claim was written by the loop, or has been through `split`."""
        answer = await without_orders(run, claim.answer) if self._tone else claim.answer
        return Pair(await without_orders(run, claim.question), answer, claim.grounds)

    async def _vote(self, run: Run, cultures: Sequence[Culture], claim: Pair, member: int) -> Vote:
        voter, masked = Member.of(run, cultures[0], member), await claim.masked(cultures)
        values = about(cultures[0], claim.grounds.evidence)
        values |= {"question": masked.question, "answer": masked.answer, "persona": voter.persona}
        on_substance = prompts.NAME_VOTE if _is_a_name(claim.answer) else prompts.VOTE
        prompt = prompts.REPLY_VOTE if self._tone else on_substance
        if not (claim.answer and (choice := await voter.judge.choose(prompt, values, list(_RATINGS)))):
            return voter.casts(None)
        chances = tempered(choice.probabilities) if choice.source == "logprobs" else choice.probabilities
        return voter.casts(float(np.dot(chances, list(_RATINGS.values()))), choice.source)

    async def _is_denied(self, run: Run, cultures: Sequence[Culture], claim: Pair) -> bool:
        """The panel asks the same of the same member, so for most claims this costs no further call."""
        vote = await self._vote(run, cultures, claim, _EXPERT)
        return vote.probability is not None and vote.probability < _DENIED

    async def check(self, run: Run, culture: Culture, answers: Sequence[Submission]) -> list[Finding]:
        async def one(answer: Submission) -> Finding:
            if orders := await orders_in(run, answer.pair.answer):
                return Finding(Reason.CHATTER, " ".join(orders))
            pair = await self._as_judged(run, answer.pair)
            if reason := await contradiction(run, pair) or await objection(run, culture, pair):
                return Finding(reason)
            if not answer.topic:
                return Finding()
            values = {"question": pair.question, "topic": answer.topic}
            return Finding(on_topic=(await chance_of(run, prompts.ON_TOPIC, values, "Yes") or 0) > 0.5)

        return await gather(map(one, answers))

    async def repeats(self, run: Run, claims: Sequence[str]) -> list[list[int]]:
        return near_pairs(await run.resources.embedder.embed(claims), _SAME_CLAIM)
