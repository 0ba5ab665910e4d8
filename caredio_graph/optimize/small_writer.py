"""The writer for a small model, which is asked one short thing a call."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from caredio_graph.cultures import Topic
from caredio_graph.judges.pair import Pair, about
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import small_prompts as prompts
from caredio_graph.optimize.knowledge_writer import REFINEMENT, said
from caredio_graph.optimize.ranking import leader
from caredio_graph.optimize.state import Inquiry, Job
from caredio_graph.optimize.writer import Winner, language_field, personas, reply_tokens
from caredio_graph.records import Candidate, Round
from caredio_graph.runtime import Run

_QUESTION_WORDS = 25
_CLAIM_TOKENS = 40


class _Question(Shape):
    situation: Text
    question: Text


# A reply that is held to this has no room for the quotes, commas, capitals and accents of a local term,
# which a small model mostly invents. It guides the decoding only, so a server may ignore it.
_PlainSentence = Annotated[
    Text, Field(json_schema_extra={"pattern": r"^[A-Z][a-z]*('t)?( [a-z]+('[st])?| [0-9]{1,2})+\.$"})
]


class _Claim(Shape):
    advice: _PlainSentence


class _Claims(Shape):
    advice: list[_PlainSentence] = Field(min_length=1)


class _Answer(Shape):
    advice: Text
    reason: Text
    others: Text


async def _question(run: Run, job: Job, prompt: str, values: dict[str, str], turn: int) -> str | None:
    reply = await run.resources.writer.fill(
        prompt,
        values | await language_field(job.cultures[0]),
        _Question,
        max_tokens=reply_tokens(_QUESTION_WORDS, job.cultures[0]),
        temperature=0.6,
        draw=[run.settings.seed, values, turn],
    )
    return f"{reply.situation} {reply.question}" if reply else None


async def _names_nobody(job: Job, claim: str) -> bool:
    """The judges would not see a name, but the answer would repeat it."""
    pair = Pair("", claim)
    return await pair.masked(job.cultures) == pair


async def _claim(run: Run, prompt: str, values: dict[str, str]) -> str | None:
    """Not drawn at random, since what a small model seldom says it has mostly made up."""
    reply = await run.resources.writer.fill(prompt, values, _Claim, max_tokens=_CLAIM_TOKENS)
    return reply.advice if reply else None


async def _claims(run: Run, job: Job, inquiry: Inquiry, round_: Round, count: int) -> list[Candidate]:
    if not count:
        return []
    speaker = personas(run, job.cultures[0], len(inquiry.rounds))[-1]
    values = {"persona": speaker, "question": round_.question, "count": count}
    reply = await run.resources.writer.fill(
        prompts.CLAIM,
        about(job.cultures[0], said(round_.evidence)) | values,
        _Claims,
        max_tokens=(count + 1) * _CLAIM_TOKENS,
        temperature=0.3,
        draw=[run.settings.seed, round_.question, len(inquiry.rounds)],
    )
    claims = reply.advice[:count] if reply else []
    return [
        Candidate(question=round_.question, answer=claim, writer=speaker)
        for claim in claims
        if await _names_nobody(job, claim)
    ]


async def _answer(run: Run, job: Job, candidate: Candidate, claim: str) -> str | None:
    """The writer is not told the culture, since it would add customs of its own making."""
    values = {
        **await language_field(job.cultures[0]),
        "voice": prompts.VOICES[run.settings.voice],
        "words": run.settings.answer_words,
        "question": candidate.question,
        "claim": claim,
    }
    reply = await run.resources.writer.fill(
        prompts.ANSWER,
        values,
        _Answer,
        max_tokens=reply_tokens(run.settings.answer_words, job.cultures[0]),
        # An answer that was turned down would otherwise be written again.
        temperature=0.8 if candidate.drafts else 0,
        draw=[run.settings.seed, len(candidate.drafts)],
    )
    if not reply:
        return None
    return " ".join([reply.advice, reply.reason, *[reply.others] * candidate.contested])


class SmallWriter:
    async def ask(self, run: Run, job: Job, topics: Sequence[tuple[Topic, int]]) -> list[list[str]]:
        async def on(topic: Topic, turns: range) -> list[str]:
            subject = f"{topic.name} ({topic.hint})" if topic.hint else topic.name
            askers = [f"The asker is {prompts.ASKERS[t % len(prompts.ASKERS)]}.\n" * bool(t) for t in turns]
            questions = await gather(
                _question(run, job, prompts.QUESTION, {"topic": subject, "asker": asker}, turn)
                for turn, asker in zip(turns, askers, strict=True)
            )
            return [question for question in questions if question]

        # A topic with many questions is listed several times, and its turns run on.
        taken: dict[Topic, int] = {}
        work = []
        for topic, count in topics:
            taken[topic] = taken.get(topic, 0) + count
            work.append(on(topic, range(taken[topic] - count, taken[topic])))
        return await gather(work)

    async def propose(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[list[Candidate]]:
        return await gather(
            _claims(run, job, i, i.current or Round(question=i.question), run.settings.candidates)
            for i in inquiries
        )

    async def refine(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[Round | None]:
        """Recall a habit that beats the leading claim, and then write a question that it answers."""

        async def one(inquiry: Inquiry) -> Round | None:
            first, evidence = leader(inquiry.rounds), inquiry.rounds[-1].evidence
            neighbour = (first and first.closest) or job.cultures[1].name
            topic = inquiry.seed.topic or inquiry.seed.text
            values = about(job.cultures[0], said(evidence))
            values["question"] = first.question if first else inquiry.question
            values |= {"neighbour": neighbour, "topic": topic, "claim": first.answer if first else "nothing"}
            habit = await _claim(run, prompts.HABIT, values)
            if not (habit and await _names_nobody(job, habit)):
                return Round(question=inquiry.question)  # another persona may still do better with it
            values = {"topic": topic, "claim": habit}
            if not (question := await _question(run, job, prompts.REFINE, values, len(inquiry.rounds))):
                return None
            refined = Round(question=question, difference=f"Unlike {neighbour}: {habit}", evidence=evidence)
            others = await _claims(run, job, inquiry, refined, run.settings.candidates - 1)
            refined.candidates = [Candidate(question=question, answer=habit, writer=REFINEMENT), *others]
            return refined

        return await gather(map(one, inquiries))

    async def answer(self, run: Run, job: Job, winners: Sequence[Winner]) -> list[str | None]:
        return await gather(_answer(run, job, w.candidate, w.candidate.answer) for w in winners)

    async def answer_elsewhere(
        self, run: Run, job: Job, winners: Sequence[Winner], answers: Sequence[str]
    ) -> list[str | None]:
        """Written from a claim, as the answer was, so that a DPO pair differs in substance and not style."""

        async def one(candidate: Candidate) -> str | None:
            if not (neighbour := candidate.closest):
                return None
            values = {"question": candidate.question, "claim": candidate.answer, "neighbour": neighbour}
            claim = await _claim(run, prompts.OTHER_CLAIM, values)
            return await _answer(run, job, candidate, claim) if claim else None

        return await gather(one(winner.candidate) for winner in winners)
