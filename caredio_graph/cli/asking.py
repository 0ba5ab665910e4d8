"""`caredio ask`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import caredio_graph
from caredio_graph.cli.options import CULTURE_HELP, MODEL_SETTINGS, culture_spec, with_settings

commands = typer.Typer()


@commands.command()
@with_settings(only=MODEL_SETTINGS)
def ask(
    settings: dict[str, Any],
    question: Annotated[str, typer.Argument(help="What to ask.")],
    culture: Annotated[str | None, typer.Option(metavar="C", help=CULTURE_HELP)] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="The most exemplars to use.")] = 3,
    adapter: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Answer with this adapter, from `caredio train`.")
    ] = None,
) -> None:
    """Answer a question for a culture, from its stored exemplars and evidence."""
    from caredio_graph.cli.display import say
    from caredio_graph.records import InputError

    if not question.strip():
        raise InputError("The question is empty.")
    culture = culture and culture_spec(culture, settings)
    system = _use_adapter(adapter, culture, settings)
    opening = [("system", system)] if system else []
    request = {"messages": [*opening, ("user", question)], "culture": culture, "k": k}
    events: Any = caredio_graph.create_chat(**settings).stream(request, stream_mode=["messages", "values"])
    result: dict[str, Any] = {}
    writing = None
    for mode, event in events:
        if mode == "values":
            result = event
        elif text := event[0].text:
            # A reply that broke off and was asked for again starts on a new line.
            sys.stdout.write(text if writing in (None, event[0].id) else f"\n{text}")
            sys.stdout.flush()
            writing = event[0].id
    print(flush=True)
    if result["messages"][-1].response_metadata.get("finish_reason") == "length":
        say("The reply was cut off at the model's token limit.", "yellow")
    for sample in result["exemplars"]:
        say(f"Exemplar {sample.id}: {sample.question} {sample.answer}", "dim")
    for evidence in result["evidence"]:
        say(f"Evidence {evidence.id} ({evidence.source or 'no source'}): {evidence.text}", "dim")
    if culture and not (result["exemplars"] or result["evidence"]):
        say(
            result["notice"] or "Nothing stored bears on this question, so only the profile was used.",
            "yellow",
        )


def _use_adapter(folder: Path | None, culture: str | None, settings: dict[str, Any]) -> str | None:
    """Make the adapter the model, and return the system prompt that it was trained under."""
    from caredio_graph.cultures import resolve_culture
    from caredio_graph.files import read_profiles
    from caredio_graph.models.local.adapters import adapter_in
    from caredio_graph.settings import Settings

    if folder is None:
        return None
    adapter = adapter_in(folder, settings["model"])
    settings["model"] = adapter.spec
    profiles = read_profiles(Settings.read(**settings).profiles)
    return adapter.system_prompt(culture and resolve_culture(culture, profiles).name)
