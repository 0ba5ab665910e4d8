"""Writing an assistant's replies, from a brief or an approved answer."""

from caredio_graph.judges.facts import wrong_figure
from caredio_graph.judges.pair import Pair, about
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import prompts
from caredio_graph.optimize.state import Job
from caredio_graph.optimize.writing import language_field, reply_tokens, unwrapped
from caredio_graph.records import Candidate, Round
from caredio_graph.runtime import Run, in_language

# What a greeting and a closing add to an approved answer.
_COURTESY_WORDS = 25


async def write_replies(run: Run, job: Job, current: Round, number: int, count: int) -> list[Candidate]:
    """Replies in the culture's manner. Each round goes on to other angles."""
    culture, grounds = job.cultures[0], job.grounds(current.evidence)
    words = max(run.settings.answer_words, len(job.approved.encode()) // 5 + _COURTESY_WORDS)
    shared = {
        **about(culture, grounds.evidence),
        **await language_field(culture),
        "brief": job.brief or prompts.NO_BRIEF,
        "approved": job.approved,
        "norm": current.norms[culture.name],
        "question": current.question,
        "words": words,
    }

    async def write(turn: int) -> Candidate | None:
        angle = prompts.REPLY_ANGLES[turn % len(prompts.REPLY_ANGLES)]
        answer = await run.resources.writer.write(
            prompts.ADAPT if job.approved else prompts.REPLY,
            {**shared, "angle": angle},
            lambda text: unwrapped(text) or None,  # an apology is no refusal here
            max_tokens=reply_tokens(words, culture),
            temperature=0.6,
            draw=(run.settings.seed, turn),
        )
        if answer is None:
            return None
        rejected = None
        if not await in_language(answer, culture.language):
            rejected = "wrong language"
        elif run.settings.gate:
            rejected = wrong_figure(Pair(current.question, answer, grounds))
        return Candidate(
            question=current.question, answer=answer, writer=angle, is_reply=True, rejected=rejected
        )

    written = await gather(write(number * run.settings.candidates + place) for place in range(count))
    return list({c.answer: c for c in written if c}.values())
