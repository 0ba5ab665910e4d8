"""The writer for a large model, which draws claims from its own knowledge, for many questions in a call."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

from caredio_graph.cultures import Topic, builtin_topics
from caredio_graph.models.lists import Entry, Form, listed
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import prompts
from caredio_graph.optimize.state import Inquiry, Job
from caredio_graph.optimize.writer import Winner, job_fields, personas, reply_tokens
from caredio_graph.records import Candidate, Evidence, Round
from caredio_graph.runtime import Run

REFINEMENT = "refinement"
QUESTION_WORDS = 28
# Calls that cannot see each other all reach for the same few customs, so there are few of them.
QUESTIONS_AT_ONCE = 40

_CLAIM_TOKENS = 80
# Long answers get worse, and slower, when many share a call.
_ANSWERS_AT_ONCE = 4


class _Asked(Shape):
    topic: int
    question: Text


class _Pool(Shape):
    questions: list[_Asked]


class Answer(Entry):
    answer: Text | None


class _Claims(Entry):
    claims: list[Text]


class _Refined(Entry):
    difference: str
    question: Text
    claims: list[Text]


def said(evidence: Sequence[Evidence]) -> list[str]:
    return [each.text for each in evidence]


def _tried(inquiry: Inquiry) -> list[dict[str, Any]]:
    """The rounds so far, as the writer is shown them."""

    def shown(candidate: Candidate) -> dict[str, Any]:
        shares = candidate.shares or {name: 100 * chance for name, chance in candidate.origin.items()}
        panel = {} if candidate.panel is None else {"panel here": round(candidate.panel)}
        return {"claim": candidate.answer, **{name: round(share) for name, share in shares.items()}, **panel}

    def leading(round_: Round) -> list[Candidate]:
        return sorted(round_.candidates, key=lambda c: -(c.scores.distinctiveness or 0))[:2]

    def grades(round_: Round) -> dict[str, float]:
        return next((c.grades.model_dump() for c in round_.candidates if c.grades), {})

    return [
        {"question": r.question, **grades(r), "claims": [shown(c) for c in leading(r)]}
        for r in inquiry.rounds
    ]


def _menus(topics: Sequence[tuple[Topic, int]]) -> list[list[int]]:
    """The topics' places, dealt out so that each call has about as many questions to write."""
    calls = min(math.ceil(sum(count for _, count in topics) / QUESTIONS_AT_ONCE), len(topics))
    return [list(range(call, len(topics), calls)) for call in range(calls)]


class KnowledgeWriter:
    async def ask(self, run: Run, job: Job, topics: Sequence[tuple[Topic, int]]) -> list[list[str]]:
        """Cultures differ on few of the built-in topics, so the writer may move questions among those."""
        fields, free = await job_fields(run, job), set(await asyncio.to_thread(builtin_topics))
        found: list[list[str]] = [[] for _ in topics]

        async def write(menu: list[int]) -> None:
            most = {p: 2 * topics[p][1] + 1 if topics[p][0] in free else topics[p][1] for p in menu}
            menu, count = [p for p in menu if most[p]], sum(topics[p][1] for p in menu)
            shown = [
                {"topic": topics[p][0].name, "example": topics[p][0].hint, "most": most[p]} for p in menu
            ]
            reply = await run.resources.writer.fill(
                prompts.QUESTIONS,
                fields | {"count": count, "topics": listed(shown)},
                _Pool,
                max_tokens=(count + 1) * reply_tokens(QUESTION_WORDS, job.cultures[0]),
                temperature=0.9,
                draw=[run.settings.seed, menu[0]],
            )
            for each in reply.questions[:count] if reply else ():
                if 0 < each.topic <= len(menu):
                    found[menu[each.topic - 1]].append(each.question)

        await gather(map(write, _menus(topics)))
        return found

    async def propose(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[list[Candidate]]:
        speakers = personas(run, job.cultures[0], len(inquiries[0].rounds))
        items = [
            {"question": i.question, "people_say": i.current and said(i.current.evidence), "tried": _tried(i)}
            for i in inquiries
        ]
        entries = await Form(prompts.CLAIMS, _Claims, temperature=0.7).ask(
            run.resources.writer,
            await job_fields(run, job) | {"personas": "\n".join(f"- {each}" for each in speakers)},
            items,
            tokens=lambda _: len(speakers) * _CLAIM_TOKENS,
            fits=lambda _, entry: bool(entry.claims),
            draw=[run.settings.seed],
        )
        return [
            [
                Candidate(question=inquiry.question, answer=claim, writer=speaker)
                for claim, speaker in zip(entry.claims if entry else (), speakers, strict=False)
            ]
            for inquiry, entry in zip(inquiries, entries, strict=True)
        ]

    async def refine(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[Round | None]:
        """The claims come with the question, which saves a wave of calls in each round."""
        count = max(run.settings.candidates - 1, 1)
        items = [
            {
                "topic": i.seed.topic or f"that of the question: {i.seed.text}",
                "people_say": said(i.rounds[-1].evidence),
                "tried": _tried(i),
            }
            for i in inquiries
        ]
        entries = await Form(prompts.REFINE, _Refined, temperature=0.7).ask(
            run.resources.writer,
            await job_fields(run, job) | {"count": count},
            items,
            tokens=lambda _: reply_tokens(QUESTION_WORDS, job.cultures[0]) + (count + 2) * _CLAIM_TOKENS,
            fits=lambda _, entry: bool(entry.claims),
            draw=[run.settings.seed],
        )

        def next_round(entry: _Refined) -> Round:
            claims = [Candidate(question=entry.question, answer=c, writer=REFINEMENT) for c in entry.claims]
            return Round(question=entry.question, difference=entry.difference, candidates=claims[:count])

        return [next_round(entry) if entry else None for entry in entries]

    async def answer(self, run: Run, job: Job, winners: Sequence[Winner]) -> list[str | None]:
        items = [
            {
                "question": c.question,
                "claim": c.answer,
                "views_differ": c.contested,
                "people_say": said(c.evidence),
                "objected_to": [draft.objection or draft.rejected for draft in c.drafts],
            }
            for c in (winner.candidate for winner in winners)
        ]
        entries = await Form(prompts.ANSWER, Answer, _ANSWERS_AT_ONCE, temperature=0.6).ask(
            run.resources.writer,
            await job_fields(run, job) | {"voice": prompts.VOICES[run.settings.voice]},
            items,
            tokens=lambda _: reply_tokens(run.settings.answer_words, job.cultures[0]),
            draw=[run.settings.seed],
        )
        return [entry.answer if entry else None for entry in entries]

    async def answer_elsewhere(
        self, run: Run, job: Job, winners: Sequence[Winner], answers: Sequence[str]
    ) -> list[str | None]:
        items = [
            {"question": w.candidate.question, "answer": answer, "other_culture": w.candidate.closest}
            for w, answer in zip(winners, answers, strict=True)
        ]
        form = Form(prompts.ELSEWHERE, Answer, 1 if run.settings.small_model else _ANSWERS_AT_ONCE, 0.6)
        entries = await form.ask(
            run.resources.writer,
            {},
            items,
            tokens=lambda item: 100 + len(item["answer"].encode()),
            draw=[run.settings.seed],
        )
        return [entry.answer if entry else None for entry in entries]
