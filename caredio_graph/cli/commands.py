"""The commands. Each imports what it needs when it runs, which keeps `--help` quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

import caredio_graph
from caredio_graph.cli import (
    asking,
    checking,
    curating,
    evaluating,
    evaluating_hhh,
    reporting,
    reviewing,
    storing,
    training,
)
from caredio_graph.cli.options import (
    CULTURE_HELP,
    Brief,
    Contrast,
    Out,
    Profiles,
    culture_spec,
    names,
    own_cultures,
    plain_errors,
    with_settings,
)

app = typer.Typer(
    help="Build question-answer data that is representative of a culture, and distinct from its neighbours'.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
@with_settings(writes=True)
def build(
    settings: dict[str, Any],
    cultures: Annotated[list[str], typer.Argument(metavar="CULTURE[:LANGUAGE]...", help=CULTURE_HELP)],
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="For each culture. Default: 200, or one a kept question.")
    ] = None,
    pool: Annotated[
        int | None,
        typer.Option(metavar="N", help="Questions to optimise. Default: 3 a sample, or all of yours."),
    ] = None,
    contrast: Contrast = None,
    topics: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Subjects to write questions about: a list, a taxonomy, or unesco."
        ),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own starting questions.")
    ] = None,
    keep_questions: Annotated[
        bool,
        typer.Option(
            "--keep-questions", help="Leave your questions as they are, and localise their answers."
        ),
    ] = False,
    brief: Brief = None,
    holdout: Annotated[
        int, typer.Option(metavar="N", help="Questions to set aside for each culture, to evaluate with.")
    ] = 0,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate the calls, tokens and price. Calls no model.")
    ] = False,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Hand the questions to this server's workers. Token: CAREDIO_SERVER_TOKEN."
        ),
    ] = None,
    out: Out = None,
) -> None:
    """Build a dataset for each culture, and store it in the workspace."""
    from caredio_graph import files
    from caredio_graph.cli import output, progress, summary
    from caredio_graph.settings import MAX_SAMPLES

    output.check(out, topics, questions, brief)
    read = files.read_kept_questions if keep_questions else files.read_questions
    given = read(questions) if questions else []
    if samples is None:
        samples = min(pool or max(len(given) - holdout, 1), MAX_SAMPLES) if keep_questions and given else 200
    request = {
        "cultures": [culture_spec(culture, settings) for culture in cultures],
        "samples": samples,
        "pool": pool,
        "contrasts": names(contrast),
        "topics": files.read_topics(topics) if topics else [],
        "questions": given,
        "keep_questions": keep_questions,
        "brief": files.read_brief(brief) if brief else "",
        "holdout": holdout,
        "dry_run": dry_run,
    }
    result = progress.run(caredio_graph.create_builder(server=server, **settings), request)
    if dry_run:
        output.write([result["estimate"]], None)
        summary.of_estimate(result["estimate"], caredio_graph.Settings.read(**settings))
        return
    output.write(result["dataset"], out)
    summary.of_build(result, caredio_graph.Settings.read(**settings).workspace)
    if not all(report.delivered for report in result["reports"]):
        raise typer.Exit(1)


@app.command()
@with_settings(writes=True)
def optimize(
    settings: dict[str, Any],
    question: Annotated[str, typer.Argument(help="The starting question.")],
    culture: Annotated[str, typer.Option(metavar="C", help=CULTURE_HELP)],
    contrast: Contrast = None,
    keep_question: Annotated[bool, typer.Option("--keep-question", help="Refine only the answer.")] = False,
    brief: Brief = None,
    save: Annotated[bool, typer.Option("--save", help="Store the result as an exemplar.")] = False,
    trace: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each round's candidates, votes and scores here."),
    ] = None,
    out: Out = None,
) -> None:
    """Run the loop on one question, and show every round."""
    from caredio_graph import files
    from caredio_graph.cli import output, progress, summary

    output.check(out, brief)
    output.check(trace, out, brief)
    request = {
        "culture": culture_spec(culture, settings),
        "question": question,
        "contrasts": names(contrast),
        "keep_question": keep_question,
        "brief": files.read_brief(brief) if brief else "",
        "save": save,
    }
    result = progress.run(caredio_graph.create_optimizer(**settings), request)
    output.write(result["rounds"] if trace else [], trace)
    output.write([result["sample"]] if result["sample"] else [], out)
    summary.of_optimize(result)
    if not result["sample"]:
        raise typer.Exit(1)


@app.command()
@with_settings(writes=False)
def score(
    settings: dict[str, Any],
    file: Annotated[Path, typer.Argument(help="Pairs, as JSON Lines, JSON, CSV, TSV or xlsx.")],
    culture: Annotated[
        str | None, typer.Option(metavar="C", help=f"{CULTURE_HELP} Default: each row's own.")
    ] = None,
    contrast: Contrast = None,
    brief: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the answers as the replies of this assistant.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Keep only the best N, best first.")] = None,
    out: Out = None,
) -> None:
    """Score question-answer pairs that you already have."""
    from caredio_graph import files
    from caredio_graph.cli import output, progress, summary

    output.check(out, file, brief)
    request = {
        "pairs": files.read_pairs(file, None if culture else own_cultures(settings, contrasts=not contrast)),
        "culture": culture and culture_spec(culture, settings),
        "contrasts": names(contrast),
        "brief": files.read_brief(brief) if brief else "",
        "top": top,
    }
    result = progress.run(caredio_graph.create_scorer(**settings), request)
    output.write(result["scored"], out)
    summary.of_score(result)


@app.command()
def cultures(
    culture: Annotated[str | None, typer.Argument(help=f"{CULTURE_HELP} Shows its panel.")] = None,
    topics: Annotated[bool, typer.Option("--topics", help="List the built-in topics instead.")] = False,
    profiles: Profiles = None,
) -> None:
    """List the built-in cultures and their contrasts, or show one culture."""
    from caredio_graph.cli import catalogue

    with plain_errors():
        if topics:
            catalogue.show_topics()
            return
        settings = {"profiles": profiles}
        spec = culture and culture_spec(culture, settings)
        catalogue.show_cultures(spec, caredio_graph.Settings.read(**settings).profiles)


for module in (curating, asking, checking, reviewing, reporting, training):
    app.add_typer(module.commands)
evaluating.commands.add_typer(evaluating_hhh.commands)
app.add_typer(evaluating.commands, name="eval")
app.add_typer(storing.commands, name="store")
