"""How well do the scores tell a culture's own answer from another's, on answers that people wrote?"""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph import create_scorer
from caredio_graph.evaluate.blend import read_rivals
from caredio_graph.evaluate.separation import separation, to_score


def main(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines: id, question, culture, answer, other_culture, other_answer.")
    ],
    split: Annotated[str, typer.Option(help="tune or report")] = "report",
) -> None:
    half = ("tune", "report").index(split)
    rivals = [r for r in read_rivals(file) if int(hashlib.sha256(r.id.encode()).hexdigest(), 16) % 2 == half]
    scored = create_scorer(gate=False).invoke({"pairs": to_score(rivals)})["scored"]
    matchups = defaultdict(list)
    for row, pair in enumerate(rivals):
        matchups[f"{pair.culture} against {pair.other_culture}"].append(row)
    print(f"{len(rivals)} pairs of answers to {len({pair.id for pair in rivals})} questions")
    for name in ("distinctiveness", "representativeness"):
        found = separation(rivals, scored, name)
        print(f"{name}: {found.unjudged} answers unjudged, which count as 0")
        print(f"  AUC {found.auc:.3f} ({found.interval[0]:.3f} to {found.interval[1]:.3f})")
        for matchup, rows in matchups.items():
            own = [scored[2 * row + side] for row in rows for side in (0, 1)]
            part = separation([rivals[row] for row in rows], own, name)
            print(f"  {matchup}: {part.auc:.3f}, {len(rows)} pairs")


if __name__ == "__main__":
    typer.run(main)
