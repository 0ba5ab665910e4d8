"""`caredio report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph.cli.options import CULTURE_HELP, culture_spec, with_settings

commands = typer.Typer()


@commands.command()
@with_settings(only=("workspace", "chroma_url", "profiles"))
def report(
    settings: dict[str, Any],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the page.")] = Path("report.html"),
    culture: Annotated[
        list[str] | None, typer.Option(metavar="C", help=f"{CULTURE_HELP} Repeatable. Default: all.")
    ] = None,
    latest: Annotated[
        bool, typer.Option("--latest", help="Only the newest build of each culture and language.")
    ] = False,
) -> None:
    """Write one HTML page of the samples, their rounds, the cost and any evaluations."""
    from caredio_graph.report import write_report

    cultures = [culture_spec(each, settings) for each in culture or ()]
    written = write_report(out, cultures=cultures, latest=latest, **settings)
    for note in written.notes:
        typer.echo(note, err=True)
    typer.echo(
        f"Wrote {written.path}: samples {written.samples:,}, builds {written.builds:,}, "
        f"evaluations {written.evaluations:,}. Open it in a browser:\n{written.path.resolve().as_uri()}",
        err=True,
    )
