"""The writer of an assistant's replies. A reply's substance is given, so each candidate is a whole reply."""

from collections.abc import Sequence

from caredio_graph.cultures import Topic
from caredio_graph.models.lists import Entry, Form
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.optimize import reply_prompts as prompts
from caredio_graph.optimize.knowledge_writer import (
    QUESTION_WORDS,
    QUESTIONS_AT_ONCE,
    KnowledgeWriter,
    said,
)
from caredio_graph.optimize.ranking import leader
from caredio_graph.optimize.state import Inquiry, Job
from caredio_graph.optimize.writer import Winner, job_fields, reply_tokens, reworded
from caredio_graph.records import MAX_TOPIC_CHARS, Candidate, ModelError, Round
from caredio_graph.runtime import Run

# What a greeting and a closing add to an approved answer.
_COURTESY_WORDS = 25
_MESSAGES_A_TOPIC, _FEWEST_TOPICS, _MOST_TOPICS = 4, 6, 50


class _Topics(Shape):
    topics: list[Text]


class _Messages(Entry):
    questions: list[Text]


class _Replies(Entry):
    replies: list[Text]


async def topics_of(run: Run, brief: str, pool: int) -> list[Topic]:
    """What people would ask the brief's assistant about."""
    count, writer = min(max(pool // _MESSAGES_A_TOPIC, _FEWEST_TOPICS), _MOST_TOPICS), run.resources.writer
    values = {"brief": brief, "count": count}
    reply = await writer.fill(prompts.BRIEF_TOPICS, values, _Topics, max_tokens=40 + 20 * count)
    if not (names := [name for name in (reply.topics if reply else ()) if len(name) <= MAX_TOPIC_CHARS]):
        raise ModelError(f"{writer.name} listed no topics for the brief. Give them with --topics.")
    return [Topic(name=name) for name in dict.fromkeys(names)]


def _tried(inquiry: Inquiry) -> dict[str, object] | None:
    first = leader(inquiry.rounds)
    return {"reply": first.answer, "liked by": first.panel} if first and first.panel else None


def reply_words(run: Run, inquiries: Sequence[Inquiry]) -> int:
    """The limit on a reply's length, which leaves room for the longest approved answer."""
    longest = max(len(inquiry.seed.approved.encode()) for inquiry in inquiries)
    return max(run.settings.answer_words, longest // 5 + _COURTESY_WORDS)


class ReplyWriter(KnowledgeWriter):
    async def ask(self, run: Run, job: Job, topics: Sequence[tuple[Topic, int]]) -> list[list[str]]:
        """A topic's messages are written together, so that they differ."""
        wanted = [(topic, count) for topic, count in topics if count]
        at_once = 1 if run.settings.small_model else max(QUESTIONS_AT_ONCE // wanted[0][1], 1)
        entries = await Form(prompts.MESSAGES, _Messages, at_once, temperature=0.9).ask(
            run.resources.writer,
            await job_fields(run, job) | {"brief": job.brief},
            [{"topic": topic.name, "count": count} for topic, count in wanted],
            tokens=lambda item: item["count"] * reply_tokens(QUESTION_WORDS, job.cultures[0]),
            fits=lambda _, entry: bool(entry.questions),
            draw=[run.settings.seed],
        )
        written = iter(entries)
        return [entry.questions[:count] if count and (entry := next(written)) else [] for _, count in topics]

    async def propose(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[list[Candidate]]:
        settings = run.settings
        words = reply_words(run, inquiries)
        fields = {"brief": job.brief or prompts.NO_BRIEF, "count": settings.candidates, "words": words}
        items = [
            {
                "message": i.question,
                "approved": i.seed.approved,
                "people_say": i.current and said(i.current.evidence),
                "tried": _tried(i),
            }
            for i in inquiries
        ]
        # Each message has a call of its own, so that one reply cannot borrow another's facts.
        entries = await Form(prompts.REPLIES, _Replies, at_once=1, temperature=0.6).ask(
            run.resources.writer,
            await job_fields(run, job) | fields,
            items,
            tokens=lambda _: settings.candidates * reply_tokens(words, job.cultures[0]),
            fits=lambda _, entry: bool(entry.replies),
            draw=[settings.seed, len(inquiries[0].rounds)],
        )
        return [
            [
                Candidate(question=inquiry.question, answer=reply, writer="the assistant", is_reply=True)
                for reply in (entry.replies[: settings.candidates] if entry else ())
            ]
            for inquiry, entry in zip(inquiries, entries, strict=True)
        ]

    async def refine(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[Round | None]:
        questions = await reworded(prompts.REFINE_MESSAGE, run, job, [i.question for i in inquiries])
        return [Round(question=question) for question in questions]

    async def answer(self, run: Run, job: Job, winners: Sequence[Winner]) -> list[str | None]:
        return [winner.candidate.answer for winner in winners]
