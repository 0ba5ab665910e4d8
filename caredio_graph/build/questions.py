"""Drawing a culture's starting questions."""

from collections import Counter
from collections.abc import Sequence

from caredio_graph.build.state import BuildInput, GivenQuestion, Plan, Progress, Question
from caredio_graph.cultures import Topic, builtin_topics
from caredio_graph.optimize.method import OwnParts, method_of
from caredio_graph.optimize.writer import is_neutral
from caredio_graph.records import digest
from caredio_graph.runtime import Run
from caredio_graph.scoring.selection import distinct

# The most questions that are asked for on one topic in one go.
_A_TOPIC = 16
# Of the user's questions, this many pools' worth are read, to make up for duplicates.
_READ = 2


def given(request: BuildInput) -> list[Question]:
    """The user's own questions. An approved answer counts only where its question stays as it is."""
    rows = [GivenQuestion(question=row) if isinstance(row, str) else row for row in request.questions]
    return [
        Question(text=row.question, topic=row.topic, approved=row.answer.strip() * request.keep_questions)
        for row in rows
    ]


def topics_in_order(names: Sequence[str], seed: int) -> list[Topic]:
    """The user's topics or the built-in ones, in a seeded order.

    Most built-in topics are norms. They take turns with the rest, so that a small pool covers values too.
    """
    topics = [Topic(name=name) for name in dict.fromkeys(names)] or builtin_topics()
    seen: Counter[bool] = Counter()
    turns = {}
    for topic in sorted(topics, key=lambda topic: digest(seed, topic.name)):
        turns[topic] = seen[topic.group == "norms"]
        seen[topic.group == "norms"] += 1
    return sorted(turns, key=turns.__getitem__)


def _allotted(plan: Plan) -> list[tuple[Topic, int]]:
    """The pool, dealt out over the topics in turn. In a small pool, the later topics get none."""
    laps, more = divmod(plan.pool, len(plan.topics))
    counts = [(topic, laps + (place < more)) for place, topic in enumerate(plan.topics)]
    return [(topic, min(n - done, _A_TOPIC)) for topic, n in counts for done in range(0, n or 1, _A_TOPIC)]


async def _written(run: Run, plan: Plan, p: Progress, own: OwnParts) -> list[Question]:
    job, topics = p.job(), _allotted(plan)
    texts = await method_of(run, job, own).writer.ask(run, job, topics)
    return [
        Question(text=text, topic=topic.name)
        for (topic, _), own_texts in zip(topics, texts, strict=True)
        for text in own_texts
        if await is_neutral(text, p.cultures, f"{topic.name} {topic.hint} {plan.brief}")
    ]


async def _distinct(run: Run, p: Progress, questions: Sequence[Question]) -> list[int]:
    if p.keep_questions:  # two that read alike may well have different answers
        first = {(q.text, q.approved): row for row, q in reversed(list(enumerate(questions)))}
        return sorted(first.values())
    vectors = await run.resources.embedder.embed([question.text for question in questions])
    return distinct(vectors, run.settings.duplicate_similarity)


async def draw(run: Run, plan: Plan, p: Progress, own: OwnParts) -> None:
    """Fill the pool in one wave of calls. A question that is unusable or a duplicate is not replaced."""
    questions = plan.questions[: _READ * plan.pool] or await _written(run, plan, p, own)
    kept = (await _distinct(run, p, questions))[: plan.pool]
    read = kept[-1] + 1 if len(kept) == plan.pool else len(questions)
    p.asked, p.drawn = [questions[row] for row in kept], read if plan.questions else plan.pool
    p.dropped = dict(+Counter({"unusable question": p.drawn - read, "duplicate question": read - len(kept)}))
