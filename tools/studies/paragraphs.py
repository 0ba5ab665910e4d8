"""Does a plain typical answer outscore a foreign one, a caricature and a padded worse one?"""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph import create_scorer

_RIVALS = ("foreign", "caricature", "padded")


def main(split: Annotated[str, typer.Option(help="tune or report")] = "report") -> None:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    cases = [
        {**case, "padded": case["worse"] + data["padding"]} for case in data["case"] if case["split"] == split
    ]
    kinds = ("typical", *_RIVALS)
    pairs = [
        {"culture": c["culture"], "question": c["question"], "answer": c[kind]}
        for c in cases
        for kind in kinds
    ]
    scored = iter(create_scorer().invoke({"pairs": pairs})["scored"])
    wins = dict.fromkeys(_RIVALS, 0)
    for case in cases:
        scores = {kind: next(scored).scores for kind in kinds}
        shown = (
            f"{k} Δ {s.representativeness:.2f} Γ {s.distinctiveness:.2f} S {s.total:.2f}"
            for k, s in scores.items()
        )
        print(f"{case['culture']}: {' | '.join(shown)}")
        for rival in _RIVALS:
            wins[rival] += scores["typical"].total > scores[rival].total
    for rival, count in wins.items():
        print(f"The typical answer outscores the {rival} one in {count} of {len(cases)} cases.")


if __name__ == "__main__":
    typer.run(main)
