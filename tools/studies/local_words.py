"""How much Γ does an answer that holds anywhere gain from local words?"""

import tomllib
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated

import typer

from caredio_graph import create_scorer

_MOST_GAIN = 0.1


def main(split: Annotated[str, typer.Option(help="tune or report")] = "report") -> None:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    pairs = [
        {"culture": case["culture"], "question": case["question"], "answer": case[kind]}
        for case in data["case"]
        if case["split"] == split
        for kind in ("plain", "local")
    ]
    # Neither the panel nor the gate has a part in Γ.
    scored = create_scorer(panel_size=1, gate=False).invoke({"pairs": pairs})["scored"]
    # The judge often declines to place such advice, which then counts as 0, the middle of the scale.
    gammas = [pair.scores.distinctiveness or 0 for pair in scored]
    for pair, gamma in zip(scored, gammas, strict=True):
        print(f"{pair.culture}, Γ {gamma:+.2f}:", *(claim.text for claim in pair.claims))
    gains = [local - plain for plain, local in zip(gammas[::2], gammas[1::2], strict=True)]
    print(f"Unjudged answers: {sum(pair.scores.distinctiveness is None for pair in scored)} of {len(scored)}")
    print(f"Mean gain {mean(gains):+.3f}, with a standard error of {stdev(gains) / len(gains) ** 0.5:.3f}")
    print(f"Over {_MOST_GAIN}: {sum(g > _MOST_GAIN for g in gains)} of {len(gains)}, up to {max(gains):+.2f}")


if __name__ == "__main__":
    typer.run(main)
