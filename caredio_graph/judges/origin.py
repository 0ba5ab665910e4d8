"""The assessor for a small model, which cannot state a share but can guess where a claim is from."""

import string
from collections.abc import Sequence

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.judges import origin_prompts as prompts
from caredio_graph.judges.assessor import Finding, Placing, Submission
from caredio_graph.judges.facts import contradiction
from caredio_graph.judges.gate import chance_of, objection
from caredio_graph.judges.pair import Pair, about
from caredio_graph.judges.panel import Member
from caredio_graph.models.gateway import Choice, Gateway
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.records import Vote
from caredio_graph.runtime import Run, in_language
from caredio_graph.scoring.objective import softmax, tempered

_RATINGS = {"1": 0.05, "2": 0.25, "3": 0.5, "4": 0.75, "5": 0.95}
# A stated choice is all or nothing, which says more than a model knows.
_STATED_DOUBT = 0.2
_SAME_CLAIM = 0.8


class _Plain(Shape):
    claim: Text


def _chances(choice: Choice) -> list[float]:
    if choice.source == "logprobs":
        return tempered(choice.probabilities)
    return [(1 - _STATED_DOUBT) * p + _STATED_DOUBT / len(choice.probabilities) for p in choice.probabilities]


async def _in_english(run: Run, text: str) -> str:
    """A text's language gives its origin away as surely as a name does."""
    if await in_language(text, "en"):
        return text
    cap = min(len(text.encode()) // 2 + 40, 1_500)
    return await run.resources.judges[0].write(prompts.TRANSLATE, {"text": text}, str, max_tokens=cap) or text


async def _view(judge: Gateway, cultures: Sequence[Culture], pair: Pair, turn: int) -> list[float] | None:
    """Where a masked claim is from, by a list of options that starts at `turn`."""
    letters = string.ascii_uppercase[: len(cultures)]
    turned = [*cultures[turn:], *cultures[:turn]]
    options = "\n".join(f"{letter}. {culture.name}" for letter, culture in zip(letters, turned, strict=True))
    values = {"question": pair.question, "answer": pair.answer, "options": options}
    choice = await judge.choose(prompts.ORIGIN, values, letters)
    return np.roll(_chances(choice), turn).tolist() if choice else None


async def _origin(judge: Gateway, cultures: Sequence[Culture], pair: Pair) -> list[float] | None:
    """Models favour the first and last places, so the list is also turned halfway round, not reversed."""
    views = await gather(_view(judge, cultures, pair, turn) for turn in (len(cultures) // 2, 0))
    given = [view for view in views if view]
    return softmax(np.log(given).mean(axis=0)) if len(given) == len(views) else None


class OriginAssessor:
    """Judges one claim a call. With `tone`, the claims are an assistant's replies."""

    def __init__(self, *, tone: bool = False) -> None:
        self._vote = prompts.REPLY_VOTE if tone else prompts.VOTE

    async def split(self, run: Run, cultures: Sequence[Culture], pairs: Sequence[Pair]) -> list[list[str]]:
        async def one(pair: Pair) -> list[str]:
            values = {"question": pair.question, "answer": pair.answer}
            plain = await run.resources.judges[0].fill(prompts.PLAIN_CLAIM, values, _Plain, max_tokens=80)
            return [plain.claim] if plain else []

        return await gather(map(one, pairs))

    async def classify(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair]
    ) -> list[Placing | None]:
        async def one(claim: Pair) -> Placing | None:
            question, answer = await gather(_in_english(run, text) for text in (claim.question, claim.answer))
            masked = await Pair(question, answer).masked(cultures)
            views = await gather(_origin(judge, cultures, masked) for judge in run.resources.judges)
            given = [view for view in views if view]
            return Placing.of_origin(cultures, np.mean(given, axis=0).tolist()) if given else None

        return await gather(map(one, claims))

    async def vote(
        self, run: Run, cultures: Sequence[Culture], claims: Sequence[Pair], member: int
    ) -> list[Vote]:
        voter = Member.of(run, cultures[0], member)

        async def one(claim: Pair) -> Vote:
            masked = await claim.masked(cultures)
            values = about(cultures[0], claim.grounds.evidence)
            values |= {"question": masked.question, "answer": masked.answer, "persona": voter.persona}
            if not (choice := await voter.judge.choose(self._vote, values, list(_RATINGS))):
                return voter.casts(None)
            chances = tempered(choice.probabilities) if choice.source == "logprobs" else choice.probabilities
            return voter.casts(float(np.dot(chances, list(_RATINGS.values()))), choice.source)

        return await gather(map(one, claims))

    async def check(self, run: Run, culture: Culture, answers: Sequence[Submission]) -> list[Finding]:
        async def one(answer: Submission) -> Finding:
            if reason := await contradiction(run, answer.pair) or await objection(run, culture, answer.pair):
                return Finding(reason)
            if not answer.topic:
                return Finding()
            values = {"question": answer.pair.question, "topic": answer.topic}
            return Finding(on_topic=(await chance_of(run, prompts.ON_TOPIC, values, "Yes") or 0) > 0.5)

        return await gather(map(one, answers))

    async def repeats(self, run: Run, claims: Sequence[tuple[str, Sequence[str]]]) -> list[int | None]:
        async def one(claim: str, rivals: Sequence[str]) -> int | None:
            vectors = await run.resources.embedder.embed([claim, *rivals])
            cosines = vectors[1:] @ vectors[0]
            return int(cosines.argmax()) if cosines.max() >= _SAME_CLAIM else None

        return [await one(*each) for each in claims]
