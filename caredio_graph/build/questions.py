"""Drawing a culture's starting questions."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from caredio_graph.build import prompts
from caredio_graph.build.state import BuildInput, GivenQuestion, Plan, Progress, Question
from caredio_graph.cultures import Topic, builtin_topics
from caredio_graph.judges.prompts import AREAS
from caredio_graph.models.tasks import each
from caredio_graph.optimize.writing import clean_question, is_neutral, language_field, reply_tokens, unwrapped
from caredio_graph.records import MAX_TOPIC_CHARS, ModelError, digest
from caredio_graph.runtime import Run
from caredio_graph.scoring.selection import distinct

# A build draws at most this many pools' worth of questions.
_BOUND = 2
_MOST_BRIEF_TOPICS = 50


def given(request: BuildInput) -> list[Question]:
    """The user's own questions. An approved answer counts only where its question stays as it is."""
    rows = [GivenQuestion(question=row) if isinstance(row, str) else row for row in request.questions]
    return [
        Question(text=row.question, topic=row.topic, approved=row.answer.strip() * request.keep_questions)
        for row in rows
    ]


async def topics_of(run: Run, brief: str, pool: int) -> list[Topic]:
    """What people would ask the brief's assistant about."""
    count = min(max(pool // len(prompts.MESSAGE_FORMS), 6), _MOST_BRIEF_TOPICS)

    def parse(text: str) -> list[str] | None:
        lines = (unwrapped(line).strip(" -*•") for line in text.splitlines())
        return [line for line in lines if 0 < len(line) <= MAX_TOPIC_CHARS and line[-1] not in ":："] or None

    values = {"brief": brief, "count": count}
    names = await run.resources.writer.write(prompts.BRIEF_TOPICS, values, parse, max_tokens=20 * count)
    if not names:
        raise ModelError(
            f"{run.resources.writer.name} listed no topics for the brief. Give them with --topics."
        )
    return [Topic(name=name) for name in dict.fromkeys(names)]


async def topics_in_order(run: Run, names: Sequence[str]) -> list[Topic]:
    """The user's topics or the built-in ones, in a seeded order.

    A small model has something true to say only near the areas that it recalls by, so the third of the
    topics that lie nearest go first.
    """
    topics = [Topic(name=name) for name in dict.fromkeys(names)] or [*await asyncio.to_thread(builtin_topics)]
    later = [False] * len(topics)
    if run.settings.broad_recall:
        vectors = await run.resources.embedder.embed([*AREAS, *(topic.name for topic in topics)])
        nearness = (vectors[len(AREAS) :] @ vectors[: len(AREAS)].T).max(axis=1)
        later = (nearness < np.quantile(nearness, 2 / 3)).tolist()
    rows = sorted(
        range(len(topics)), key=lambda row: (later[row], digest(run.settings.seed, topics[row].name))
    )
    return [topics[row] for row in rows]


def limit(plan: Plan) -> int:
    """The most questions that one culture may draw."""
    return min(len(plan.questions), _BOUND * plan.pool) if plan.questions else _BOUND * plan.pool


async def _distinct(run: Run, progress: Progress, questions: Sequence[Question]) -> list[int]:
    if progress.keep_questions:  # two that read alike may well have different answers
        first = {(q.text, q.approved): row for row, q in reversed(list(enumerate(questions)))}
        return sorted(first.values())
    vectors = await run.resources.embedder.embed([question.text for question in questions])
    return distinct(vectors, run.settings.duplicate_similarity, len(progress.asked))


async def draw(run: Run, plan: Plan, progress: Progress, count: int, tick: Callable[[], None]) -> None:
    """Add `count` new questions to those asked, or as many as the bound allows."""
    wanted = len(progress.asked) + count
    dropped = Counter(progress.dropped)

    async def one(number: int) -> Question | None:
        question = plan.questions[number] if plan.questions else await _write(run, plan, progress, number)
        tick()
        return question

    while len(progress.asked) < wanted and progress.drawn < limit(plan):
        numbers = range(progress.drawn, min(progress.drawn + wanted - len(progress.asked), limit(plan)))
        written = [question for question in await each(numbers, one, run.settings.concurrency) if question]
        questions = progress.asked + written
        kept = await _distinct(run, progress, questions)
        dropped += Counter(
            {
                "unusable question": len(numbers) - len(written),
                "duplicate question": len(questions) - len(kept),
            }
        )
        progress.asked, progress.drawn = [questions[row] for row in kept], numbers.stop
    progress.dropped = dict(dropped)


async def _write(run: Run, plan: Plan, progress: Progress, number: int) -> Question | None:
    """The request depends on the language and not the culture, so cultures share questions and norms."""
    culture = progress.cultures[0]
    lap, place = divmod(number, len(plan.topics))
    topic = plan.topics[place]
    forms = prompts.MESSAGE_FORMS if plan.brief else prompts.FORMS[: 2 if run.settings.broad_recall else None]
    form = forms[(int(digest(run.settings.seed, topic.name), 16) + lap) % len(forms)]
    text = await run.resources.writer.write(
        prompts.MESSAGE if plan.brief else prompts.QUESTION,
        {
            "brief": plan.brief,
            "topic": topic.hint or topic.name,
            "form": form,
            **await language_field(culture),
        },
        clean_question,
        max_tokens=reply_tokens(25, culture),
        temperature=0.7 if lap < len(forms) else 1.0,
        draw=(run.settings.seed, lap),
    )
    return (
        Question(text=text, topic=topic.name)
        if text and await is_neutral(text, progress.cultures, f"{topic.name} {topic.hint} {plan.brief}")
        else None
    )
