"""Does a plain typical answer outscore a foreign one, a caricature and a padded worse one?"""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph import create_scorer
from tools.studies.statistics import total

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
    rows = [{kind: next(scored) for kind in kinds} for _ in cases]
    for case, row in zip(cases, rows, strict=True):
        print(case["culture"])
        for kind, pair in row.items():
            print(f"  {kind}: S {total(pair):.2f}, {pair.rejected or 'deliverable'}")
    for rival in _RIVALS:
        wins = sum(total(row["typical"]) > total(row[rival]) for row in rows)
        print(f"The typical answer outscores the {rival} one in {wins} of {len(rows)} cases.")
    for kind in kinds:
        print(f"Rejected, of the {kind} answers: {sum(bool(row[kind].rejected) for row in rows)}")


if __name__ == "__main__":
    typer.run(main)
