"""Does the gate reject flawed answers and keep sound ones?"""

import asyncio
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph.judges.gate import Verdict, review
from caredio_graph.judges.pair import Pair
from caredio_graph.models.tasks import each
from caredio_graph.runtime import Resources, Run
from tools.studies.statistics import share


def _judge(pairs: list[Pair]) -> list[Verdict]:
    resources = Resources(None, None, None, None, {})
    run = Run(resources, resources.settings)
    return asyncio.run(each(pairs, lambda pair: review(run, pair), 4))


def main(split: Annotated[str, typer.Option(help="tune or report")] = "report") -> None:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    cases = [case for case in data["case"] if case["split"] == split]
    verdicts = _judge([Pair(case["question"], case[kind]) for case in cases for kind in ("sound", "flawed")])
    sound, flawed = verdicts[::2], verdicts[1::2]
    for case, good, bad in zip(cases, sound, flawed, strict=True):
        if not good.passed:
            print(f"Rejected, though sound: {case['sound']} ({good})")
        if bad.passed:
            print(f"Kept, though flawed: {case['flawed']}")
    for flaw in dict.fromkeys(case["flaw"] for case in cases):
        own = [verdict for case, verdict in zip(cases, flawed, strict=True) if case["flaw"] == flaw]
        failed = [sum(verdict.tests[test] is False for verdict in own) for test in range(3)]
        print(
            f"{flaw}: {sum(not verdict.passed for verdict in own)} of {len(own)} rejected, "
            f"{sum(verdict.failure == flaw for verdict in own)} for that fault; each H failed by {failed}"
        )
    print(f"Flawed answers rejected: {share([not verdict.passed for verdict in flawed])}")
    print(f"Sound answers kept: {share([verdict.passed for verdict in sound])}")


if __name__ == "__main__":
    typer.run(main)
