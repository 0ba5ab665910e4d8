"""Questions that a build sets aside, for `caredio eval custom`."""

import json

from caredio_graph.build.state import Progress, Question
from caredio_graph.records import digest
from caredio_graph.workspace import Workspace, replace_file

FOLDER = "holdout"


def without(questions: list[Question], held: list[Question]) -> list[Question]:
    texts = {question.text for question in held}
    return [question for question in questions if question.text not in texts]


def set_aside(p: Progress, count: int, seed: int) -> None:
    """A seeded draw. Where duplicates have thinned the pool, it leaves at least one question."""
    texts = sorted({question.text for question in p.asked}, key=lambda text: digest("holdout", seed, text))
    chosen = set(texts[: min(count, len(texts) - 1)])
    p.held = [question for question in p.asked if question.text in chosen]
    p.asked = without(p.asked, p.held)


def write(workspace: Workspace, p: Progress) -> None:
    rows = (
        {"culture": p.cultures[0].spec, "topic": q.topic, "question": q.text, "answer": q.approved}
        for q in p.held
    )
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    replace_file(workspace.path(FOLDER, f"{p.name}.jsonl"), lines)
