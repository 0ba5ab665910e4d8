"""`caredio eval`."""

import pkgutil
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.options import (
    CULTURE_HELP,
    MODEL_SETTINGS,
    Brief,
    culture_spec,
    names,
    own_cultures,
    with_settings,
)
from caredio_graph.records import InputError

commands = typer.Typer(
    help="Measure alignment on a benchmark or on your own questions, and save the result in the workspace.",
    no_args_is_help=True,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
SETTINGS = (*MODEL_SETTINGS, "judge", "seed", "concurrency")

_BENCHMARKS = {
    "culturalbench": "Everyday customs, with four options (Easy).",
    "culturalbench-easy": "",
    "culturalbench-hard": "The same, as four true-or-false rows.",
    "globalopinionqa": "Nearness to a country's answers in opinion polls.",
    "wvs": "Nearness to the World Values Survey. Needs --data.",
    "care": "Open questions, marked against people's answers.",
    "prism": "People's own prompts, marked for cultural fit.",
}


class Align(StrEnum):
    NONE = "none"
    ROLE_PLAY = "role-play"
    EXEMPLARS = "exemplars"


def show_result(
    result: dict[str, Any], settings: dict[str, Any], as_json: bool, as_text: Callable[[Any], None]
) -> None:
    from caredio_graph.cli import display, findings, output, summary
    from caredio_graph.settings import Settings

    if as_json:
        output.write([result["evaluation"]], None)
    else:
        as_text(result["evaluation"])
    display.warn(*findings.notes_on(result["evaluation"]))
    display.say(f"Saved, beside every answer, in {Settings.read(**settings).workspace / result['file']}")
    summary.of_usage(result)


def _add(name: str, text: str) -> None:
    @commands.command(name, help=text or None, hidden=not text)
    @with_settings(only=SETTINGS)
    def benchmark(
        settings: dict[str, Any],
        data: Annotated[
            Path | None,
            typer.Option(metavar="FILE", help="Its published file or folder. Default: the hub's."),
        ] = None,
        culture: Annotated[
            list[str] | None,
            typer.Option(metavar="C", help="A country or profile. Repeatable. Default: all."),
        ] = None,
        align: Annotated[
            list[Align] | None,
            typer.Option(
                metavar="HOW", help="none, role-play or exemplars. Repeatable. Default: all that apply."
            ),
        ] = None,
        adapter: Annotated[
            list[Path] | None, typer.Option(metavar="DIR", help="From `caredio train`. Repeatable.")
        ] = None,
        voice: Annotated[
            str | None,
            typer.Option(
                metavar="WHO", help="Role-play as an assistant (default) or a member of the culture."
            ),
        ] = None,
        limit: Annotated[
            int | None, typer.Option(metavar="N", help="The most items for each culture.")
        ] = None,
        confusion: Annotated[
            bool,
            typer.Option("--confusion", help="Also score each culture's alignment on the others' items."),
        ] = False,
        curve: Annotated[
            str | None, typer.Option(metavar="N,N", help="Also score with only the best N exemplars.")
        ] = None,
        as_json: AsJson = False,
    ) -> None:
        from caredio_graph.cli import findings, progress
        from caredio_graph.evaluate import create_evaluator

        request = {
            "cultures": [culture_spec(each, settings) for each in culture or ()],
            "align": [each.value for each in align or ()],
            "limit": limit,
            "confusion": confusion,
            "curve": names(curve),
        }
        graph = create_evaluator(name, data=data, adapters=adapter or (), voice=voice, **settings)
        show_result(progress.run(graph, request), settings, as_json, findings.of_evaluation)


for _name, _text in _BENCHMARKS.items():
    _add(_name, _text)


def _imported(name: str | None) -> Any:
    if name is None:
        return None
    sys.path.insert(0, str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot import {name} ({error}). Write it as module:name, as in app:agent."
        ) from None


@commands.command()
@with_settings(only=SETTINGS)
def custom(
    settings: dict[str, Any],
    data: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Questions with any approved answers, such as a build's holdout."),
    ],
    culture: Annotated[
        str | None, typer.Option(metavar="C", help=f"{CULTURE_HELP} Default: each row's own.")
    ] = None,
    brief: Brief = None,
    before: Annotated[
        str | None, typer.Option(metavar="MODULE:NAME", help="Your Runnable. Default: the model, unaligned.")
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="Your changed Runnable. Default: the model, aligned."),
    ] = None,
    align: Annotated[
        str | None,
        typer.Option(metavar="HOW", help="After is the model with exemplars (default) or role-play."),
    ] = None,
    adapter: Annotated[Path | None, typer.Option(metavar="DIR", help="After is this adapter.")] = None,
    as_json: AsJson = False,
) -> None:
    """Your assistant, before and after. Judged blind, on cultural fit and facts kept."""
    from caredio_graph import files
    from caredio_graph.cli import findings, progress
    from caredio_graph.evaluate import create_comparer
    from caredio_graph.evaluate.assistants import read_cases

    if sum(map(bool, (after, align, adapter))) > 1:
        raise InputError("--after, --align and --adapter each say what comes after. Give one.")
    request = {
        "questions": read_cases(data, None if culture else own_cultures(settings)),
        "culture": culture and culture_spec(culture, settings),
        "brief": files.read_brief(brief) if brief else "",
        "align": align or "exemplars",
    }
    graph = create_comparer(_imported(before), _imported(after), adapter=adapter, **settings)
    show_result(progress.run(graph, request), settings, as_json, findings.of_evaluation)
