"""Can the judge tell a culture's own custom, in plain English, from advice that holds anywhere?"""

import asyncio
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph.judges.origin import OriginAssessor
from caredio_graph.judges.pair import Pair
from caredio_graph.models.tasks import each
from caredio_graph.runtime import Resources, Run
from tools.studies.statistics import share

_KINDS = ("own", "anywhere")


def main(split: Annotated[str, typer.Option(help="tune or report")] = "report") -> None:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    resources = Resources(None, None, None, None, {})
    run = Run(resources, resources.settings)

    async def gammas(case: dict[str, str]) -> list[float]:
        claims = [Pair(case["question"], case[kind]) for kind in _KINDS]
        placings = await OriginAssessor().classify(run, await resources.resolve(case["culture"]), claims)
        return [placing.gamma if placing else 0 for placing in placings]

    rows = asyncio.run(each([case for case in data["case"] if case["split"] == split], gammas, 4))
    for kind, column in zip(_KINDS, zip(*rows, strict=True), strict=True):
        print(f"Distinctive enough, {kind}: {share([g > run.settings.min_distinctiveness for g in column])}")
    print(f"The culture's own custom has the higher Γ: {share([own > other for own, other in rows])}")


if __name__ == "__main__":
    typer.run(main)
