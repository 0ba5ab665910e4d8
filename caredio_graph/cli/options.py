"""The options that commands share, and how a user's mistake is shown."""

import errno
import functools
import inspect
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from caredio_graph.records import CaredioError, InputError, explain

if TYPE_CHECKING:
    from caredio_graph.files.reading import Check

Brief = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your assistant's role, product and fixed facts. Gives its replies."),
]
Contrast = Annotated[
    str | None, typer.Option(metavar="A,B", help="Cultures to tell it from. Default: its near neighbours.")
]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write JSON Lines here instead of to stdout.")]
Profiles = Annotated[
    list[Path] | None, typer.Option("--profile", metavar="FILE", help="A culture's profile. Repeatable.")
]
CULTURE_HELP = "A country by name or code, or a profile file. Add a language as in Japan:ja."
_PANEL = "Settings (also CAREDIO_*)"


def _setting(kind: Any, text: str, metavar: str | None = None) -> Any:
    return Annotated[kind | None, typer.Option(help=text, metavar=metavar, rich_help_panel=_PANEL)]


_SETTINGS = {
    "model": _setting(str, "The model that writes, as provider:name. Default: a local 2B model.", "SPEC"),
    "judge": _setting(list[str], "A model for the panel. Repeatable. Default: the model.", "SPEC"),
    "embeddings": _setting(str, "The embedding model. Default: a local one.", "SPEC"),
    "base_url": _setting(str, "The address of the remote models' server.", "URL"),
    "workspace": _setting(Path, "Holds the exemplars, journal and datasets. Default: ./caredio-data.", "DIR"),
    "chroma_url": _setting(str, "Keep exemplars on this Chroma server.", "URL"),
    "seed": _setting(int, "The same seed continues a run, and another gives new data. Default: 0.", "N"),
    "concurrency": _setting(int, "Requests at once. Default: 64 local, 16 remote.", "N"),
    "max_cost": _setting(float, "Stop before the run costs more than this.", "DOLLARS"),
    "max_tokens": _setting(int, "Stop before the run uses more tokens than this.", "N"),
    "price": _setting(
        list[str], "Dollars for a million prompt and reply tokens. Repeatable.", "[SPEC=]PROMPT/REPLY"
    ),
    "classifier": _setting(str, "What scores distinctiveness: model (default), embeddings or both.", "KIND"),
    "exhaustive": Annotated[
        bool | None,
        typer.Option(
            "--exhaustive",
            help="The full method: every question, candidate and member. Many times the cost.",
            rich_help_panel=_PANEL,
        ),
    ],
    "profiles": Profiles,
}
_WRITING = {
    "answer_words": _setting(int, "About how long an answer is. Default: 100, or 45 if local.", "N"),
    "candidates": _setting(int, "Claims in a round. Default: 4, or 3 if local.", "N"),
    "rounds": _setting(int, "The most rounds for a question. Default: 3, or 2 if local.", "N"),
    "voice": _setting(str, "Who speaks in an answer: assistant (default) or member.", "WHO"),
}
STORE_SETTINGS = (
    "embeddings",
    "base_url",
    "workspace",
    "chroma_url",
    "max_cost",
    "max_tokens",
    "price",
    "profiles",
)
MODEL_SETTINGS = ("model", *STORE_SETTINGS)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with a message, not a traceback, on anything that the user can mend."""
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command continues from here.", err=True)
        raise typer.Exit(130) from None
    except BrokenPipeError:
        raise
    except (CaredioError, ValidationError, OSError, sqlite3.Error) as error:
        typer.echo(f"Error: {explain(error) if isinstance(error, ValidationError) else error}", err=True)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            typer.echo("No file was replaced by a part of one. Make room, and run it again.", err=True)
        raise typer.Exit(1) from None


def with_settings(
    *, writes: bool = False, only: Sequence[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the shared options, or some of them, which reach it as one `settings` dictionary."""
    shared = {name: _SETTINGS[name] for name in only or _SETTINGS} | (_WRITING if writes else {})

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            settings = {name: arguments.pop(name) for name in shared}
            with plain_errors():
                command(settings, **arguments)

        parameters = list(inspect.signature(command).parameters.values())[1:] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in shared.items()
        ]
        wrapper.__dict__["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def culture_spec(argument: str, settings: dict[str, Any]) -> str:
    """A culture argument may be a profile's file. Graphs read no paths, so it becomes a setting."""
    from caredio_graph.files import read_profiles
    from caredio_graph.files.formats import STRUCTURED
    from caredio_graph.settings import Settings

    suffixes = (".toml", *STRUCTURED)
    file, _, language = argument.rpartition(":")
    if argument.lower().endswith(suffixes):
        file, language = argument, ""
    if not file.lower().endswith(suffixes):
        return argument
    first, *others = read_profiles([Path(file)])
    if others:
        raise InputError(f"{file} holds several cultures. Name one, and give the file with --profile.")
    settings["profiles"] = [*Settings.read(profiles=settings["profiles"]).profiles, Path(file)]
    return f"{first.name}:{language}".removesuffix(":")


def own_cultures(settings: dict[str, Any], **what: bool) -> "Check":
    """Checks the culture that each row of a file names, while the row's line is known."""
    from caredio_graph.files import culture_check
    from caredio_graph.settings import Settings

    return culture_check(Settings.read(profiles=settings["profiles"]).profiles, **what)
