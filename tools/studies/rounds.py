"""How does the loop behave from round to round? The stand-in is fitted to these figures of a real model."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from caredio_graph import create_optimizer, files
from caredio_graph.judges.classifier import in_order
from caredio_graph.judges.pair import Pair
from caredio_graph.models.tasks import each, gather
from caredio_graph.records import Round
from caredio_graph.runtime import Resources

_CULTURES = ("China", "Japan", "South Korea")
_SIZES: dict[str, Any] = {"answer_words": 45, "candidates": 3, "shortlist": 1, "rounds": 2}


def _correlation(rows: Sequence[Sequence[float]]) -> str:
    matrix = np.corrcoef(np.array(rows).T)
    return f"{matrix[np.triu_indices(len(matrix), 1)].mean():.2f} over {len(rows)}"


def describe(loops: Sequence[Sequence[Round]]) -> None:
    candidates = [c for rounds in loops for each_round in rounds for c in each_round.candidates]
    words = np.mean([len(c.answer.split()) for c in candidates])
    print(f"Words written, of those allowed: {words / _SIZES['answer_words']:.2f}")
    won = [[r.candidates[r.winner].scores for r in rounds if r.winner is not None] for rounds in loops]
    best = np.array(
        [
            [((s.representativeness or 0) + (s.distinctiveness or 0)) / 2 for s in w]
            for w in won
            if len(w) == 2
        ]
    )
    first, last = best.mean(axis=0)
    print(f"(Δ + Γ) / 2 of the winner: {first:.2f} in round 1, {last:.2f} in round 2")
    print(f"Correlation of the two: {_correlation(best.tolist())}")
    waves = [[v.probability for v in c.votes[:3] if v.probability is not None] for c in candidates]
    print(f"Correlation between personas: {_correlation([wave for wave in waves if len(wave) == 3])}")


async def _study(questions: list[str]) -> None:
    optimizer, resources = create_optimizer(**_SIZES), Resources(None, None, None, None, {})
    requests = [{"culture": culture, "question": question} for question in questions for culture in _CULTURES]
    results = await each(requests, optimizer.ainvoke, resources.settings.questions_at_once)
    describe([result["rounds"][:2] for result in results])
    views = []
    for request, result in zip(requests, results, strict=True):
        cultures = await resources.resolve(request["culture"])
        for candidate in (c for r in result["rounds"] for c in r.candidates if c.origin):
            pair = await Pair(candidate.question, candidate.answer).masked(cultures)
            turns = (0, len(cultures) // 2)
            both = await gather(in_order(resources.judges[0], cultures, pair, turn) for turn in turns)
            views.append([view[0] for view in both if view])
    views = [both for both in views if len(both) == 2]
    print(f"Correlation of φ between the two orders of options: {_correlation(views)}")
    print("Mean φ with the culture first, and in the middle: {:.2f}, {:.2f}".format(*np.mean(views, axis=0)))


def main(
    questions: Annotated[Path, typer.Argument(help="Starting questions, each asked of three cultures.")],
) -> None:
    asyncio.run(_study(files.read_questions(questions)))


if __name__ == "__main__":
    typer.run(main)
