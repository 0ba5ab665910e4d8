"""`caredio check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.evaluating import SETTINGS, AsJson
from caredio_graph.cli.options import CULTURE_HELP, Contrast, culture_spec, names, with_settings
from caredio_graph.records import InputError

commands = typer.Typer()


@commands.command()
@with_settings(only=(*SETTINGS, "classifier"))
def check(
    settings: dict[str, Any],
    culture: Annotated[str | None, typer.Option(metavar="C", help=CULTURE_HELP)] = None,
    contrast: Contrast = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Pairs of people's answers, or BLEnD's folder. Default: the hub's."
        ),
    ] = None,
    survey: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Views with known shares by country, to try the judge's shares on."
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", help="The most pairs of answers, and views of a survey, to judge.")
    ] = 30,
    as_json: AsJson = False,
) -> None:
    """Before you spend: do the models answer, what do they support, and can they judge a culture?"""
    from caredio_graph.cli import display, findings, output, progress, summary
    from caredio_graph.evaluate.checking import CheckOutput, create_checker

    if (data or contrast) and not culture:
        raise InputError("Name the culture to check, as in --culture Japan.")
    request = {
        "culture": culture and culture_spec(culture, settings),
        "contrasts": names(contrast),
        "limit": limit,
    }
    result = progress.run(create_checker(data=data, survey=survey, **settings), request)
    found = CheckOutput(**{name: result[name] for name in CheckOutput.model_fields})
    if as_json:
        output.write([found], None)
    else:
        findings.of_check(found)
    display.warn(*found.notes)
    summary.of_usage(result)
