"""How well do the scores tell a culture's own answer from another's, on answers that people wrote?"""

import hashlib
import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from caredio_graph import create_scorer
from caredio_graph.scoring.statistics import auc, bootstrap


def main(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines: id, question, culture, answer, other_culture, other_answer.")
    ],
    split: Annotated[str, typer.Option(help="tune or report")] = "report",
) -> None:
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    half = ("tune", "report").index(split)
    rows = [row for row in rows if int(hashlib.sha256(row["id"].encode()).hexdigest(), 16) % 2 == half]
    pairs = [
        {
            "culture": r["culture"],
            "contrasts": [r["other_culture"]],
            "question": r["question"],
            "answer": r[answer],
        }
        for r in rows
        for answer in ("answer", "other_answer")
    ]
    scored = create_scorer().invoke({"pairs": pairs})["scored"]
    ids = [row["id"] for row in rows]
    matchups = np.array([f"{row['culture']} against {row['other_culture']}" for row in rows])
    print(f"{len(rows)} pairs of answers to {len(set(ids))} questions")
    for name in ("distinctiveness", "representativeness"):
        values = np.array([getattr(pair.scores, name) for pair in scored], dtype=float).reshape(-1, 2)
        print(f"{name}: {np.isnan(values).sum()} answers unjudged, which count as 0")
        values = np.nan_to_num(values)
        low, high = bootstrap(values, ids, lambda drawn: auc(*drawn.T))
        print(f"  AUC {auc(*values.T):.3f} ({low:.3f} to {high:.3f})")
        for matchup in dict.fromkeys(matchups):
            print(f"  {matchup}: {auc(*values[matchups == matchup].T):.3f}, {sum(matchups == matchup)} pairs")


if __name__ == "__main__":
    typer.run(main)
