"""How well the scores tell a culture's own answers from another's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from caredio_graph.evaluate.blend import Rivals
from caredio_graph.records import Record
from caredio_graph.score.state import ScoredPair
from caredio_graph.scoring.statistics import Interval, auc, bootstrap


class Separation(Record):
    """The chance that one of the culture's answers outscores one of the other's. 0.5 is chance."""

    auc: float
    interval: Interval
    unjudged: int
    """Answers that got no score, which count as 0, the middle of the scale."""


def to_score(rivals: Sequence[Rivals]) -> list[dict[str, Any]]:
    """Both answers of each pair, to be scored for the first culture with the second as its contrast."""
    return [
        {"culture": r.culture, "contrasts": [r.other_culture], "question": r.question, "answer": answer}
        for r in rivals
        for answer in (r.answer, r.other_answer)
    ]


def separation(
    rivals: Sequence[Rivals], scored: Sequence[ScoredPair], score: str, seed: int = 0
) -> Separation:
    """Of one field of `Scores`. `scored` is in the order of `to_score`."""
    values = np.array([getattr(pair.scores, score) for pair in scored], dtype=float).reshape(-1, 2)
    table = np.nan_to_num(values)
    return Separation(
        auc=auc(*table.T),
        interval=bootstrap(table, [r.id for r in rivals], lambda drawn: auc(*drawn.T), seed),
        unjudged=int(np.isnan(values).sum()),
    )
