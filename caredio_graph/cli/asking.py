"""`caredio ask`."""

import sys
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
) -> None:
    """Answer a question for a culture, from its stored exemplars and evidence."""
    from caredio_graph.cli.summary import say
    from caredio_graph.records import InputError

    if not question.strip():
        raise InputError("The question is empty.")
    request = {
        "messages": [("user", question)],
        "culture": culture and culture_spec(culture, settings),
        "k": k,
    }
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
