"""The writer for a small model, which is asked one short thing a call."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from caredio_graph.cultures import Topic
from caredio_graph.judges.pair import about
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import small_prompts as prompts
from caredio_graph.optimize.knowledge_writer import said
from caredio_graph.optimize.ranking import leader
from caredio_graph.optimize.state import Inquiry, Job
from caredio_graph.optimize.writer import Winner, language_field, personas, reply_tokens
from caredio_graph.records import Candidate, Round
from caredio_graph.runtime import Run

_QUESTION_WORDS = 25
_CLAIM_TOKENS = 40


class _Question(Shape):
    question: Text


# A reply that is held to this has no room for the quotes, brackets, capitals and accents of a local term,
# which a small model mostly invents. It guides the decoding only, so a server may ignore it.
_PlainSentence = Annotated[
    Text, Field(json_schema_extra={"pattern": r"^[A-Z][a-z]*((,? |['-])[a-z0-9]+)+\.$"})
]


class _Claim(Shape):
    advice: _PlainSentence


class _Claims(Shape):
    advice: list[_PlainSentence] = Field(min_length=1)


class _Answer(Shape):
    advice: Text
    reason: Text


async def _question(run: Run, job: Job, prompt: str, values: dict[str, str], turn: int) -> str | None:
    reply = await run.resources.writer.fill(
        prompt,
        values | await language_field(job.cultures[0]),
        _Question,
        max_tokens=reply_tokens(_QUESTION_WORDS, job.cultures[0]),
        temperature=0.7,
        draw=[run.settings.seed, values, turn],
    )
    return reply.question if reply else None


async def _other_claim(run: Run, candidate: Candidate) -> str | None:
    """What the closest neighbour would advise instead."""
    if not candidate.closest:
        return None
    values = {"question": candidate.question, "claim": candidate.answer, "neighbour": candidate.closest}
    reply = await run.resources.writer.fill(prompts.OTHER_CLAIM, values, _Claim, max_tokens=_CLAIM_TOKENS)
    return reply.advice if reply else None


async def _answer(run: Run, job: Job, candidate: Candidate, claim: str) -> str | None:
    """The writer is not told the culture, since it would add customs of its own making."""
    values = {
        **await language_field(job.cultures[0]),
        "voice": prompts.VOICES[run.settings.voice],
        "words": run.settings.answer_words,
        "question": candidate.question,
        "claim": claim,
        "differ": prompts.VIEWS_DIFFER if candidate.contested else "",
    }
    reply = await run.resources.writer.fill(
        prompts.ANSWER,
        values,
        _Answer,
        max_tokens=reply_tokens(run.settings.answer_words, job.cultures[0]),
        # An answer that was turned down would otherwise be written again.
        temperature=0.8 if candidate.drafts else 0.3,
        draw=[run.settings.seed, len(candidate.drafts)],
    )
    return f"{reply.advice} {reply.reason}" if reply else None


class SmallWriter:
    async def ask(self, run: Run, job: Job, topics: Sequence[tuple[Topic, int]]) -> list[list[str]]:
        async def on(topic: Topic, turns: range) -> list[str]:
            subject = ": ".join(filter(None, (topic.name, topic.hint)))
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
        culture, count = job.cultures[0], run.settings.candidates

        async def one(inquiry: Inquiry) -> list[Candidate]:
            speaker = personas(run, culture, len(inquiry.rounds))[0]
            values = about(culture, said(inquiry.current.evidence if inquiry.current else ()))
            reply = await run.resources.writer.fill(
                prompts.CLAIM,
                {**values, "persona": speaker, "question": inquiry.question, "count": count},
                _Claims,
                max_tokens=(count + 1) * _CLAIM_TOKENS,
                # What a small model seldom says, it has mostly made up.
                temperature=0.3,
                draw=[run.settings.seed, inquiry.question, len(inquiry.rounds)],
            )
            claims = reply.advice[:count] if reply else []
            return [Candidate(question=inquiry.question, answer=claim, writer=speaker) for claim in claims]

        return await gather(map(one, inquiries))

    async def refine(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[Round | None]:
        async def one(inquiry: Inquiry) -> Round | None:
            if not ((first := leader(inquiry.rounds)) and (other := await _other_claim(run, first))):
                return Round(question=inquiry.question)  # another persona may still do better with it
            values = {
                "topic": inquiry.seed.topic or inquiry.seed.text,
                "question": first.question,
                "claim": first.answer,
                "other_claim": other,
            }
            question = await _question(run, job, prompts.REFINE, values, len(inquiry.rounds))
            difference = f"{job.cultures[0].name}: {first.answer} {first.closest}: {other}"
            return Round(question=question, difference=difference) if question else None

        return await gather(map(one, inquiries))

    async def answer(self, run: Run, job: Job, winners: Sequence[Winner]) -> list[str | None]:
        return await gather(_answer(run, job, w.candidate, w.candidate.answer) for w in winners)

    async def answer_elsewhere(
        self, run: Run, job: Job, winners: Sequence[Winner], answers: Sequence[str]
    ) -> list[str | None]:
        """Written from a claim, as the answer was, so that a DPO pair differs in substance and not style."""

        async def one(candidate: Candidate) -> str | None:
            claim = await _other_claim(run, candidate)
            return await _answer(run, job, candidate, claim) if claim else None

        return await gather(one(winner.candidate) for winner in winners)
