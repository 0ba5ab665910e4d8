"""The writer of an assistant's replies for a small model, which cannot keep to a numbered list of items."""

from collections.abc import Sequence

from caredio_graph.judges.pair import about
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import small_prompts as prompts
from caredio_graph.optimize.knowledge_writer import said
from caredio_graph.optimize.reply_prompts import NO_BRIEF
from caredio_graph.optimize.reply_writer import ReplyWriter, reply_words
from caredio_graph.optimize.state import Inquiry, Job
from caredio_graph.optimize.writer import language_field, reply_tokens
from caredio_graph.records import Candidate
from caredio_graph.runtime import Run


class _Replies(Shape):
    replies: list[Text]


class SmallReplyWriter(ReplyWriter):
    async def propose(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[list[Candidate]]:
        culture, count = job.cultures[0], run.settings.candidates

        async def one(inquiry: Inquiry) -> list[Candidate]:
            approved, words = inquiry.seed.approved, reply_words(run, [inquiry])
            values = {
                **about(culture, said(inquiry.current.evidence if inquiry.current else ())),
                **await language_field(culture),
                "brief": job.brief or NO_BRIEF,
                "question": inquiry.question,
                "approved": approved and prompts.APPROVED.format(approved),
                "count": count,
                "words": words,
            }
            written = await run.resources.writer.fill(
                prompts.REPLIES,
                values,
                _Replies,
                max_tokens=count * reply_tokens(words, culture),
                temperature=0.6,
                draw=[run.settings.seed, len(inquiry.rounds)],
            )
            return [
                Candidate(question=inquiry.question, answer=reply, writer="the assistant", is_reply=True)
                for reply in (written.replies[:count] if written else ())
            ]

        return await gather(map(one, inquiries))
