"""What `caredio cultures` prints."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from caredio_graph import cultures


def show(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False).print(table)


def show_topics() -> None:
    show(("Topic", "Group", "Situation"), [(t.name, t.group, t.hint) for t in cultures.builtin_topics()])


def show_cultures(spec: str | None, paths: Sequence[Path]) -> None:
    profiles = [cultures.load_profile(path) for path in paths]
    listed = [cultures.resolve_culture(spec, profiles)] if spec else [*cultures.builtin_cultures(), *profiles]
    show(
        ("Culture", "Key", "Language", "Contrasts"),
        [(c.name, c.key, cultures.language_name(c.language), ", ".join(c.contrasts)) for c in listed],
    )
    if spec:
        show(("Panel member", "Kind"), [(p.description, p.kind) for p in cultures.panel(listed[0])])
    else:
        print("Any other country works by name or code, and any other culture through a profile file.")
