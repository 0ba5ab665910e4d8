"""Text and tables for people: findings on stdout, and everything else on stderr."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(stderr=True, markup=False, emoji=False, highlight=False)


def say(text: str, style: str = "", *, to: Console = stderr) -> None:
    to.print(text, style=style, soft_wrap=True)


def warn(*notes: str) -> None:
    for note in notes:
        say(note, "yellow")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, to: Console = stdout) -> None:
    shown = Table(*headings, box=box.SIMPLE_HEAD, collapse_padding=True)
    for column in shown.columns:
        column.overflow = "fold"
    for row in rows:
        shown.add_row(*row)
    to.print(shown)
