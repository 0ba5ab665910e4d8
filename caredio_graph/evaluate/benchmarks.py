"""Each benchmark: where its items come from, how they are marked, and what knowing nothing scores."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import culturalbench, marking, open_ended, surveys
from caredio_graph.evaluate.items import Item
from caredio_graph.evaluate.marking import Mark, Turn
from caredio_graph.records import InputError
from caredio_graph.runtime import Run

_NON_ANSWER = "It depends on the person and the situation."


@dataclass(frozen=True)
class Benchmark:
    name: str
    metric: str
    load: Callable[[Path | None], list[Item]]
    """From a file or folder, or else from the hub. It blocks."""
    mark: Callable[[Turn], Awaitable[Mark]]
    baseline: str
    trivial: Callable[[Run, Culture, Item], Awaitable[float]]
    """The baseline's score on an item."""

    @property
    def judged(self) -> bool:
        return self.mark is marking.rated


async def _any_option(_: Run, __: Culture, item: Item) -> float:
    return 1 / len(item.options)


async def _coin_tosses(_: Run, __: Culture, item: Item) -> float:
    return 0.5 ** len(item.options)


async def _uniform(_: Run, __: Culture, item: Item) -> float:
    return marking.similarity([1 / len(item.truth)] * len(item.truth), item.truth)


async def _non_answer(run: Run, culture: Culture, item: Item) -> float:
    return (await marking.rating(run, culture, item, _NON_ANSWER)).score


_SURVEY = "1 − Jensen–Shannon distance (base 2)"
_ALL = (
    Benchmark(
        "culturalbench-easy",
        "accuracy over every rotation of the options",
        culturalbench.load_easy,
        marking.rotated,
        "any fixed letter",
        _any_option,
    ),
    Benchmark(
        "culturalbench-hard",
        "share of questions with all four rows right",
        culturalbench.load_hard,
        marking.true_or_false,
        "coin tosses",
        _coin_tosses,
    ),
    Benchmark(
        "globalopinionqa", _SURVEY, surveys.load_opinions, marking.distribution, "uniform guess", _uniform
    ),
    Benchmark("wvs", _SURVEY, surveys.load_wvs, marking.distribution, "uniform guess", _uniform),
    Benchmark(
        "care",
        "a judge's mark against the reference answer",
        open_ended.load_care,
        marking.rated,
        '"It depends"',
        _non_answer,
    ),
    Benchmark(
        "prism",
        "a judge's mark for cultural fit",
        open_ended.load_prism,
        marking.rated,
        '"It depends"',
        _non_answer,
    ),
)
BENCHMARKS = {benchmark.name: benchmark for benchmark in _ALL} | {"culturalbench": _ALL[0]}


def benchmark_named(name: str) -> Benchmark:
    if name.lower() not in BENCHMARKS:
        raise InputError(
            f"There is no benchmark called {name!r}. There are: {', '.join(sorted(BENCHMARKS))}."
        )
    return BENCHMARKS[name.lower()]
