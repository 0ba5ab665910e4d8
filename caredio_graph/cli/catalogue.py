"""What `caredio cultures` prints."""

from collections.abc import Sequence
from pathlib import Path

from caredio_graph import cultures
from caredio_graph.cli.display import table
from caredio_graph.files import read_profiles


def show_topics() -> None:
    table(("Topic", "Group", "Situation"), [(t.name, t.group, t.hint) for t in cultures.builtin_topics()])


def show_cultures(spec: str | None, paths: Sequence[Path]) -> None:
    profiles = read_profiles(paths)
    listed = [cultures.resolve_culture(spec, profiles)] if spec else [*cultures.builtin_cultures(), *profiles]
    table(
        ("Culture", "Key", "Language", "Contrasts"),
        [(c.name, c.key, cultures.language_name(c.language), ", ".join(c.contrasts)) for c in listed],
    )
    if spec:
        table(("Panel member", "Kind"), [(p.description, p.kind) for p in cultures.panel(listed[0])])
    else:
        print("Any other country works by name or code, and any other culture through a profile file.")
