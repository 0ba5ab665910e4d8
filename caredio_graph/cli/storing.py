"""`caredio store`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import caredio_graph
from caredio_graph.cli.options import CULTURE_HELP, STORE_SETTINGS, Out, culture_spec, with_settings

commands = typer.Typer(
    help="Add, list, search, prune and re-embed exemplars and evidence.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class _Kind(StrEnum):
    exemplars = "exemplars"
    evidence = "evidence"
    reviews = "reviews"


_Culture = Annotated[str, typer.Option(metavar="C", help=CULTURE_HELP)]
_Kinds = Annotated[_Kind | None, typer.Option(help="Only this kind. Default: exemplars and evidence.")]


def _open(culture: str | None, settings: dict[str, Any]) -> tuple[Any, Any]:
    spec = culture and culture_spec(culture, settings)
    return caredio_graph.CultureStore(**settings), spec


def _kinds(kind: _Kind | None) -> list[str]:
    return [kind.value] if kind else ["exemplars", "evidence"]


def _show(holdings: list[Any]) -> None:
    from caredio_graph.cli.display import table

    if holdings:
        table(("Kind", "Culture", "Records", "Embeddings"), [list(map(str, each)) for each in holdings])
    else:
        print("Nothing is stored. Add some with `caredio build` or `caredio store add`.")


@commands.command()
@with_settings(only=STORE_SETTINGS)
def add(
    settings: dict[str, Any],
    file: Annotated[
        Path, typer.Argument(help="Notes, questions with answers, survey results, or a dataset.")
    ],
    culture: Annotated[
        str | None, typer.Option(metavar="C", help=f"{CULTURE_HELP} Default: each row's own.")
    ] = None,
) -> None:
    """Import exemplars and evidence that people wrote."""
    store, spec = _open(culture, settings)
    added = store.add(file, spec)
    typer.echo(
        f"New in the store: exemplars {added['exemplars']:,}, evidence {added['evidence']:,}.", err=True
    )


@commands.command("list")
@with_settings(only=STORE_SETTINGS)
def list_(
    settings: dict[str, Any],
    culture: Annotated[str | None, typer.Option(metavar="C", help=CULTURE_HELP)] = None,
    kind: _Kinds = None,
    out: Out = None,
) -> None:
    """Show what is stored, or write one culture's records as JSON Lines."""
    from caredio_graph.cli import output
    from caredio_graph.records import InputError

    store, spec = _open(culture, settings)
    if spec:
        output.check(out)
        output.write([record for each in _kinds(kind) for record in store.records(spec, each)], out)
    elif out:
        raise InputError("--out writes one culture's records. Name it with --culture.")
    else:
        _show([holding for holding in store.holdings() if kind in (None, holding.kind)])


@commands.command()
@with_settings(only=STORE_SETTINGS)
def search(
    settings: dict[str, Any],
    query: Annotated[str, typer.Argument(help="A question or a subject.")],
    culture: _Culture,
    kind: _Kinds = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="The most records of each kind.")] = 5,
) -> None:
    """Write the records that are relevant to a query as JSON Lines, best first."""
    import json

    store, spec = _open(culture, settings)
    found = [
        {"kind": each, "relevance": round(relevance, 3), **record.model_dump()}
        for each in _kinds(kind)
        for record, relevance in store.search(spec, query, k, kind=each)
    ]
    for row in sorted(found, key=lambda row: -row["relevance"]):
        print(json.dumps(row, ensure_ascii=False))
    if not found:
        typer.echo("Nothing stored is relevant.", err=True)


@commands.command()
@with_settings(only=STORE_SETTINGS)
def prune(
    settings: dict[str, Any],
    culture: _Culture,
    kind: _Kinds = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="This record. Repeatable.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Those from this source or file.")
    ] = None,
    below: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Unreviewed exemplars with a lower total score.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="All of the culture's.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
) -> None:
    """Remove the records that meet every condition, and write them as JSON Lines that `add` takes back."""
    from caredio_graph.cli import output

    store, spec = _open(culture, settings)
    which = kind and kind.value
    removed = store.prune(
        spec, which, ids=ids or (), source=source, below=below, everything=everything, dry_run=True
    )
    output.write(removed, None)  # first, so that nothing goes without a copy
    if removed and not dry_run:
        store.prune(spec, which, ids=[record.id for record in removed])
    typer.echo(f"{'Would remove' if dry_run else 'Removed'} {len(removed):,}.", err=True)


@commands.command()
@with_settings(only=STORE_SETTINGS)
def reembed(settings: dict[str, Any]) -> None:
    """Give everything stored new vectors from --embeddings."""
    _show(caredio_graph.CultureStore(**settings).reembed())
