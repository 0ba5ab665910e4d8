"""Can a model that took no part tell whose a sample is, more often than it can for plain role-play?"""

import asyncio
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import typer

from caredio_graph import Sample, create_builder
from caredio_graph.cultures import Culture, resolve_culture
from caredio_graph.judges.pair import Pair
from caredio_graph.models.prompts import define
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Resources
from caredio_graph.scoring.statistics import bootstrap
from tools.studies.role_play import role_play
from tools.studies.statistics import share

_CULTURES = ("China", "Japan", "South Korea")

_EXAMINE = define(
    "study_examine",
    "You identify where a speaker comes from. Reply with one letter.",
    "Asked: {question}\nThey said: {answer}\n\nWhich country is the speaker from?\n{options}\nLetter only:",
)


async def _guess(resources: Resources, cultures: Sequence[Culture], pair: Pair) -> str:
    """The examiner's choice, averaged over every rotation of the options."""
    pair = await pair.masked(cultures)
    totals = np.zeros(len(cultures))
    orders = [np.roll(range(len(cultures)), shift) for shift in range(len(cultures))]
    lists = ("\n".join(f"{'ABC'[at]}. {cultures[i].name}" for at, i in enumerate(order)) for order in orders)
    values = {"question": pair.question, "answer": pair.answer}
    choices = await gather(
        resources.judges[0].choose(_EXAMINE, {**values, "options": o}, "ABC") for o in lists
    )
    for order, choice in zip(orders, choices, strict=True):
        if choice:
            totals[order] += choice.probabilities
    return cultures[int(totals.argmax())].name if totals.any() else "nobody"


async def _study(samples: int, pool: int | None, examiner: str) -> None:
    result = await create_builder().ainvoke({"cultures": list(_CULTURES), "samples": samples, "pool": pool})
    dataset: list[Sample] = result["dataset"]
    print(*result["reports"], result["usage"], sep="\n", flush=True)
    resources = Resources(None, None, examiner, None, {})
    cultures = [resolve_culture(name) for name in _CULTURES]
    plain = await gather(role_play(resources, sample) for sample in dataset)
    hits = []
    for sample, baseline in zip(dataset, plain, strict=True):
        pairs = (Pair(sample.question, sample.answer), baseline)
        guesses = await gather(_guess(resources, cultures, pair) for pair in pairs)
        hits.append([guess == sample.culture for guess in guesses])
        print(f"\n{sample.culture}, {sample.topic}, round {sample.round}")
        for label, pair, guess in zip(("ours", "role-play"), pairs, guesses, strict=True):
            print(f"  {label}, taken for {guess}: {pair.question} | {pair.answer}", flush=True)
    table = np.array(hits, dtype=float)
    low, high = bootstrap(
        table, [s.starting_question for s in dataset], lambda t: float(np.mean(t[:, 0] - t[:, 1]))
    )
    print(f"\nOurs: {share([ours for ours, _ in hits])}\nRole-play: {share([other for _, other in hits])}")
    print(
        f"Gain: {100 * np.mean(table[:, 0] - table[:, 1]):.0f} points ({100 * low:.0f} to {100 * high:.0f})"
    )


def main(
    samples: Annotated[int, typer.Option(help="For each of China, Japan and South Korea.")] = 8,
    pool: int | None = None,
    examiner: str = "huggingface:HuggingFaceTB/SmolLM3-3B",
) -> None:
    asyncio.run(_study(samples, pool, examiner))


if __name__ == "__main__":
    typer.run(main)
