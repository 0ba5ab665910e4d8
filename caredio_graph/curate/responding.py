"""Rejection sampling, with the judge's feedback."""

import re

from caredio_graph.curate import prompts
from caredio_graph.curate.state import Attempt, GivenPrompt, Item, Job
from caredio_graph.judges.gate import review
from caredio_graph.judges.pair import Pair
from caredio_graph.records import MAX_ANSWER_CHARS
from caredio_graph.runtime import Run


def as_asked(prompt: GivenPrompt) -> str:
    """The question, with the culture that its row states, unless it names that already."""
    # "Japanese" names Japan, but "woman" does not name Oman, nor "us" the US.
    name = re.escape(prompt.culture)
    is_code = len(name) <= 3 and name.isascii()
    named = f"(?:{name.upper()}|{name.title()})(?![A-Za-z])" if is_code else f"(?i:{name})"
    if not name or re.search(f"(?<![A-Za-z]){named}", prompt.question):
        return prompt.question
    return f"{prompt.question}\n({prompt.culture})"


def answer_tokens(run: Run) -> int:
    """A cap with room for any language, and for a model that runs over."""
    return 40 + 7 * run.settings.answer_words


async def respond(run: Run, job: Job, item: Item) -> Item:
    """Answers are drawn one at a time, so that none is paid for after one has passed."""
    question, attempts = as_asked(item.prompt), list[Attempt]()

    async def passes(answer: str) -> bool:
        verdict = await review(run, Pair(question, answer))
        if not verdict.passed:
            attempts.append(Attempt(answer=answer, **dict(verdict)))
        return verdict.passed

    if item.prompt.answer.strip() and await passes(item.prompt.answer):
        return item
    for round_ in range(1 + job.redraws):
        values: dict[str, object] = {"question": question, "words": run.settings.answer_words}
        prompt, judged = prompts.RESPOND, [attempt for attempt in attempts if False in attempt.tests]
        if round_ and judged:
            best = min(reversed(judged), key=lambda attempt: attempt.tests.count(False))
            feedback = prompts.FEEDBACK[best.failure]
            prompt, values = prompts.RESPOND_AGAIN, values | {"answer": best.answer, "feedback": feedback}
        for draw in range(job.responses):
            answer = await run.resources.writer.write(
                prompt,
                values,
                lambda text: text if len(text) <= MAX_ANSWER_CHARS else None,
                max_tokens=answer_tokens(run),
                temperature=0.7,
                draw=(run.settings.seed, round_, draw),
            )
            if answer and await passes(answer):
                return item.model_copy(update={"written": answer, "attempts": attempts})
    judged_any = any(False in attempt.tests for attempt in attempts)
    reason = "failed the gate" if judged_any else "not judged" if attempts else "no usable answer"
    return item.model_copy(update={"reason": reason, "attempts": attempts})
