"""`caredio curate`, `caredio leakage` and `caredio taxonomy`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.options import Out, with_settings
from caredio_graph.records import InputError

commands = typer.Typer()

PROMPTS_HELP = "Prompts, as JSON Lines, JSON, CSV, TSV, xlsx or one a line."
JUDGED_SETTINGS = (
    "model",
    "judge",
    "embeddings",
    "base_url",
    "workspace",
    "seed",
    "concurrency",
    "max_cost",
    "max_tokens",
    "price",
)
TaxonomyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own domains. Default: UNESCO's nine.")
]
AnswerWords = Annotated[
    int | None, typer.Option(metavar="N", help="The most words in an answer. Default: 45 local, 150 remote.")
]
_WRITTEN_ANEW = ("split", "domains", "subdomains", "tangibility")
_Distance = Annotated[
    int, typer.Option(metavar="BITS", help="Alike if their SimHashes differ in fewer bits.")
]
_Similarity = Annotated[float, typer.Option(metavar="COSINE", help="Or if their embeddings are this near.")]


@commands.command()
@with_settings(only=JUDGED_SETTINGS)
def curate(
    settings: dict[str, Any],
    file: Annotated[Path, typer.Argument(help=PROMPTS_HELP)],
    taxonomy: TaxonomyFile = None,
    threshold: Annotated[float, typer.Option(metavar="P", help="The least probability of a domain.")] = 0.5,
    min_per_domain: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Write prompts for domains with fewer; 0 for none. Default: 1 for 15 prompts, up to 100.",
        ),
    ] = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of new prompts.")] = "en",
    distance: _Distance = 10,
    similarity: _Similarity = 0.95,
    responses: Annotated[int, typer.Option(metavar="K", help="The most answers to draw in a round.")] = 3,
    redraws: Annotated[int, typer.Option(metavar="N", help="Further rounds, with feedback.")] = 2,
    no_responses: Annotated[bool, typer.Option("--no-responses", help="Stop after the prompts.")] = False,
    answer_words: AnswerWords = None,
    shares: Annotated[str, typer.Option(metavar="A/B/C", help="Train, validation and test.")] = "80/10/10",
    dropped: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write each dropped row and its reason here. Default: the workspace."
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the funnel here, as JSON.")
    ] = None,
    out: Out = None,
) -> None:
    """Sort prompts into domains, drop duplicates, fill thin domains, answer them and split them."""
    from caredio_graph import files
    from caredio_graph.cli import display, output, progress, summary
    from caredio_graph.curate.graph import create_curator
    from caredio_graph.records import digest
    from caredio_graph.settings import Settings
    from caredio_graph.workspace import Workspace

    output.check(out, file, taxonomy)
    output.check(dropped, file, taxonomy, out)
    output.check(report, file, taxonomy, out, dropped)
    if shares.count("/") != 2:
        raise InputError("--shares takes three numbers, for train, validation and test, as in 80/10/10.")
    prompts = files.read_prompts(file)
    if replaced := [name for name in _WRITTEN_ANEW if any(name in prompt for prompt in prompts)]:
        display.warn(f"The output will have new values in place of your {', '.join(replaced)}.")
    request = {
        "prompts": prompts,
        "taxonomy": taxonomy and files.read_taxonomy(taxonomy),
        "threshold": threshold,
        "min_per_domain": min_per_domain,
        "language": language,
        "distance": distance,
        "similarity": similarity,
        "responses": 0 if no_responses else responses,
        "redraws": redraws,
        "shares": shares.split("/"),
    }
    result = progress.run(create_curator(**settings, answer_words=answer_words), request)
    output.write(result["dataset"], out)
    output.write([result["report"]] if report else [], report)
    if result["dropped"] and not dropped:
        name = f"{digest([row.model_dump() for row in result['dropped']])[:8]}.jsonl"
        dropped = Workspace(Settings.read(**settings).workspace).path("dropped", name)
    if dropped:
        output.write(result["dropped"], dropped, even_if_empty=True)
    summary.of_curation(result["report"], dropped)
    summary.of_usage(result)
    if not result["dataset"]:
        raise typer.Exit(1)


@commands.command()
@with_settings(only=("embeddings", "base_url", "workspace", "max_cost", "max_tokens", "price"))
def leakage(
    settings: dict[str, Any],
    dataset: Annotated[Path, typer.Argument(help=PROMPTS_HELP)],
    benchmark: Annotated[Path, typer.Argument(help="The benchmark's file, in any of the same formats.")],
    distance: _Distance = 10,
    similarity: _Similarity = 0.9,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 if any question leaks.")] = False,
    out: Out = None,
) -> None:
    """List a dataset's questions that are in a benchmark, word for word or nearly."""
    from caredio_graph import files
    from caredio_graph.cli import output
    from caredio_graph.cli.display import say
    from caredio_graph.curate.leakage import find_leakage

    output.check(out, dataset, benchmark)
    ours, theirs = (files.read_prompts(path, answers=False) for path in (dataset, benchmark))
    matches = find_leakage(ours, theirs, similarity=similarity, distance=distance, **settings)
    output.write(matches, out, even_if_empty=True)
    leaks, repeats = sum(m.leaks for m in matches), sum(m.kind == "repeat" for m in matches)
    say(
        f"{leaks:,} of {len(ours):,} questions ({leaks / len(ours):.1%}) are among the benchmark's "
        f"{len(theirs):,}: {repeats:,} word for word and {leaks - repeats:,} nearly."
    )
    if len(matches) > leaks:
        say(f"{len(matches) - leaks:,} more ask much the same about another culture or name.")
    if check and leaks:
        raise typer.Exit(3)


@commands.command("taxonomy")
def show_taxonomy() -> None:
    """Print UNESCO's domains as a TOML file, to edit for `curate --taxonomy` or `build --topics`."""
    from caredio_graph.cultures.packaged import read_text

    print(read_text("unesco.toml"), end="")
