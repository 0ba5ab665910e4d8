"""Does the data align a model better than role-play does, on CulturalBench and GlobalOpinionQA?"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, TypeVar

import typer
from scipy.stats import norm

from caredio_graph import Sample, create_builder
from caredio_graph.cultures import resolve_culture
from caredio_graph.evaluate import create_evaluator
from caredio_graph.evaluate.benchmarks import BENCHMARKS
from caredio_graph.evaluate.conditions import ALIGNMENTS
from caredio_graph.evaluate.items import select
from caredio_graph.evaluate.results import Answer, Evaluation
from caredio_graph.evaluate.statistics import gain_interval
from caredio_graph.models.tasks import each
from caredio_graph.runtime import Resources
from caredio_graph.settings import DEFAULT_MODEL
from caredio_graph.train import train_adapter
from caredio_graph.workspace import replace_file
from tools.studies.role_play import role_play

T = TypeVar("T")

_OURS, _PLAIN = "LoRA on our data", "LoRA on role-play answers"
# From half the width of a 95% interval to the gain that such a study finds four times in five.
_DETECTABLE = float((norm.ppf(0.975) + norm.ppf(0.8)) / norm.ppf(0.975))


@dataclass(frozen=True)
class Size:
    model: str
    cultures: Sequence[str]
    samples: int
    answer_words: int | None
    batch_size: int
    items: Mapping[str, int | None]
    """The most for each culture, by benchmark."""


_SMALL = Size(
    model=DEFAULT_MODEL,
    cultures=("China", "Japan", "South Korea"),
    samples=16,
    answer_words=None,
    batch_size=2,  # eight at a time would leave only 18 steps
    items={"culturalbench": None, "globalopinionqa": 50},
)
_PAPER = Size(
    model="huggingface:Qwen/Qwen2.5-7B-Instruct",
    cultures=("CN", "DE", "IN", "ID", "IT", "JP", "MX", "NG", "PL", "RO", "RU", "SG", "KR", "GB", "US"),
    samples=200,
    answer_words=150,
    batch_size=8,
    items={"culturalbench": None, "globalopinionqa": None},
)


def _apart(stage: Callable[..., T], *arguments: Any) -> T:
    """In a process of its own, so that the last stage's weights are gone when the next one's load."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(stage, *arguments).result()


async def _pairs(size: Size) -> dict[str, list[Sample]]:
    """Ours, and as many plain answers: one to the question that each of ours started from."""
    # The plain answers are a member's, so ours are too: the adapters then differ only in their data.
    settings: dict[str, Any] = {"answer_words": size.answer_words, "voice": "member"}
    request = {"cultures": list(size.cultures), "samples": size.samples}
    built = await create_builder(size.model, **settings).ainvoke(request)
    resources = Resources(size.model, None, None, None, settings)

    async def plain(sample: Sample) -> Sample:
        pair = await role_play(resources, sample)
        return sample.model_copy(update={"question": pair.question, "answer": pair.answer})

    answers = await each(built["dataset"], plain, resources.settings.questions_at_once)
    return {_OURS: built["dataset"], _PLAIN: answers}


def _write_data(size: Size, folders: Mapping[str, Path]) -> None:
    for name, samples in asyncio.run(_pairs(size)).items():
        rows = (sample.model_dump(include={"culture", "question", "answer", "voice"}) for sample in samples)
        replace_file(folders[name].with_suffix(".jsonl"), (json.dumps(row) for row in rows))


def _train(size: Size, folder: Path) -> None:
    train_adapter(
        folder.with_suffix(".jsonl"),
        out=folder,
        model=size.model,
        role_play=True,
        batch_size=size.batch_size,
        validation=0,
        progress=lambda line: typer.echo(line, err=True),
    )


def _evaluate(
    size: Size, benchmark: str, data: Path | None, folders: Mapping[str, Path]
) -> tuple[Evaluation, list[Answer]]:
    graph = create_evaluator(benchmark, size.model, data=data, adapters=list(folders.values()))
    request = {"cultures": list(size.cultures), "align": list(ALIGNMENTS), "limit": size.items[benchmark]}
    result = graph.invoke(request)
    return result["evaluation"], result["answers"]


def table(evaluation: Evaluation, answers: Sequence[Answer]) -> Iterator[str]:
    """Markdown, in points out of 100. The conditions are in the order that the study asks for them."""
    scores = defaultdict(list)
    for answer in answers:
        scores[answer.condition].append(100 * answer.score)
    named = dict(zip((*ALIGNMENTS, _PLAIN, _OURS), scores.values(), strict=True))
    questions = [answer.question for answer in answers[: evaluation.n]]

    def gain(name: str, over: str) -> str:
        low, high = gain_interval(named[name], named[over], questions, evaluation.seed)
        mean = fmean(named[name]) - fmean(named[over])
        return f"{mean:+.1f} ({low:+.1f} to {high:+.1f}) | {_DETECTABLE * (high - low) / 2:.1f}"

    yield f"\n{evaluation.benchmark}: {evaluation.n} items, {evaluation.model}\n"
    yield "| Condition | Score | Unreadable | Gain over role-play | Detectable gain |\n" + "| --- " * 5 + "|"
    if baseline := evaluation.baseline:
        yield f"| {baseline.name} | {100 * baseline.score:.1f} | | | |"
    for name, condition in zip(named, evaluation.conditions, strict=True):
        low, high = condition.interval
        score = f"{100 * condition.score:.1f} ({100 * low:.1f} to {100 * high:.1f})"
        versus = "|" if name == "role-play" else gain(name, "role-play")
        yield f"| {name} | {score} | {condition.unreadable} | {versus} |"
    yield f"| {_OURS}, over {_PLAIN} | | | {gain(_OURS, _PLAIN)} |"
    yield from evaluation.notes


def main(
    culturalbench: Annotated[Path | None, typer.Option(help="The Easy file. Default: the hub's.")] = None,
    globalopinionqa: Annotated[Path | None, typer.Option(help="Its file. Default: the hub's.")] = None,
    paper: Annotated[bool, typer.Option(help="15 cultures, 200 samples, a 7B model and every item.")] = False,
    model: Annotated[str | None, typer.Option(help="Another huggingface:NAME.")] = None,
    samples: Annotated[int | None, typer.Option(help="Another number for each culture.")] = None,
    out: Annotated[Path, typer.Option(help="For the training data and the adapters.")] = Path("study"),
) -> None:
    size = _PAPER if paper else _SMALL
    size = replace(size, model=model or size.model, samples=samples or size.samples)
    folders = {_PLAIN: out / "role-play", _OURS: out / "ours"}
    files = {"culturalbench": culturalbench, "globalopinionqa": globalopinionqa}
    for benchmark, data in files.items():  # a missing file or culture fails now, not after hours
        select(BENCHMARKS[benchmark].load(data), list(map(resolve_culture, size.cultures)), (), None, 0)
    out.mkdir(parents=True, exist_ok=True)
    _apart(_write_data, size, folders)
    for folder in folders.values():
        _apart(_train, size, folder)
    for benchmark, data in files.items():
        print(*table(*_apart(_evaluate, size, benchmark, data, folders)), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
