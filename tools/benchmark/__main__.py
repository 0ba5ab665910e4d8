"""python -m tools.benchmark"""

import asyncio
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from caredio_graph.cultures import builtin_cultures, resolve_culture
from caredio_graph.records import CaredioError
from tools.benchmark import results
from tools.benchmark.compare import Pipeline
from tools.benchmark.job import Job
from tools.benchmark.server import serving
from tools.stand_in import Simulation

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Pool = Annotated[int, typer.Option(min=1, help="Starting questions.")]
Samples = Annotated[int, typer.Option(min=1, help="Samples to deliver.")]
Words = Annotated[int, typer.Option(min=10, help="The words asked for in an answer.")]
Concurrency = Annotated[int, typer.Option(min=1, help="The limit of requests at once.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the pool and the pipelines' draws.")]
TimeScale = Annotated[float, typer.Option(min=0, help="Multiplies the server's delays.")]
Flags = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=X", help="A flag of the stand-in. Repeatable.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--setting", metavar="NAME=X", help="A setting of our builds. Repeatable.")
]
Out = Annotated[Path | None, typer.Option(dir_okay=False, help="Append the results here, as JSON Lines.")]


def _assignments(texts: list[str] | None) -> dict[str, str]:
    return {name.replace("-", "_"): value for name, _, value in (t.partition("=") for t in texts or [])}


def _simulation(flags: list[str] | None, time_scale: float) -> Simulation:
    try:
        return Simulation(
            **{"time_scale": time_scale} | {k: float(v) for k, v in _assignments(flags).items()}
        )
    except (TypeError, ValueError) as error:
        raise typer.BadParameter(f"{error}. See python -m tools.stand_in -h.", param_hint="--set") from None


@app.callback()
def isolate() -> None:
    """Benchmarks on the stand-in server. Every figure is simulated."""
    # The developer's own key, models, store and tracing must play no part.
    for name in list(os.environ):
        if name.startswith(("CAREDIO_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
            del os.environ[name]
    os.environ.update(OPENAI_API_KEY="any", no_proxy="127.0.0.1")


@app.command()
def compare(
    pipeline: Annotated[list[Pipeline] | None, typer.Option(help="Repeatable. Default: all.")] = None,
    pool: Pool = Job.pool,
    samples: Samples = Job.samples,
    culture: Annotated[str, typer.Option(help="A country, told from its own contrasts.")] = Job.culture,
    words: Words = Job.words,
    concurrency: Concurrency = Job.concurrency,
    seed: Seed = Job.seed,
    time_scale: TimeScale = 1,
    flags: Flags = None,
    settings: Settings = None,
    out: Out = None,
) -> None:
    """Calls, cost and time of each pipeline, on one pool of questions."""
    from tools.benchmark.compare import compare

    job = Job(pool, samples, resolve_culture(culture).name, words, concurrency, seed)
    with serving(_simulation(flags, time_scale)) as server:
        rows = asyncio.run(compare(pipeline or list(Pipeline), server, job, _assignments(settings)))
    results.report(rows, out)


@app.command()
def overhead(
    pool: Pool = 150,
    samples: Samples = 50,
    concurrency: Concurrency = Job.concurrency,
    seed: Seed = Job.seed,
    time_scale: TimeScale = 0,
    flags: Flags = None,
    settings: Settings = None,
    out: Out = None,
) -> None:
    """Our CPU time for each chat call, against a bare ChatOpenAI loop."""
    from tools.benchmark.overhead import overhead

    job = Job(pool, samples, concurrency=concurrency, seed=seed)
    with serving(_simulation(flags, time_scale)) as server:
        results.report(asyncio.run(overhead(server, job, _assignments(settings))), out)


@app.command()
def scale(
    samples: Annotated[
        int, typer.Option(min=10, help="For each culture, in the larger build.")
    ] = Job.samples,
    culture: Annotated[list[str] | None, typer.Option(help="Repeatable. Default: all built in.")] = None,
    concurrency: Concurrency = 64,
    time_scale: TimeScale = 0,
    flags: Flags = None,
    out: Out = None,
) -> None:
    """Time, memory and disk of `caredio build`, against a build a tenth the size."""
    from tools.benchmark.scale import scale

    cultures = culture or [each.name for each in builtin_cultures()]
    with serving(_simulation(flags, time_scale)) as server:
        results.report(scale(server, cultures, samples, concurrency), out)


@app.command()
def waves(pool: Pool = Job.pool, samples: Samples = Job.samples, settings: Settings = None) -> None:
    """The chat calls of a build from topics, in the waves that must follow one another."""
    from tools.benchmark import ours
    from tools.benchmark.waves import UNLIMITED, LockStepModel, waves_of
    from tools.stand_in.embeddings import WordEmbeddings

    job = Job(pool, samples, concurrency=UNLIMITED)
    options = {"model": LockStepModel(), "embeddings": WordEmbeddings(), **_assignments(settings)}
    for number, wave in enumerate(waves_of(lambda: ours.build(None, job, given=False, **options)), 1):
        print(f"{number}: {', '.join(f'{calls} {kind}' for kind, calls in wave.most_common())}")


if __name__ == "__main__":
    try:
        app(prog_name="python -m tools.benchmark")
    except CaredioError as error:
        sys.exit(f"Error: {error}")
