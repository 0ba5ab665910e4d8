"""`caredio review`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

import caredio_graph
from caredio_graph.cli.options import CULTURE_HELP, STORE_SETTINGS, culture_spec, own_cultures, with_settings
from caredio_graph.records import Claim, InputError

commands = typer.Typer()
_KEYS = {"a": "accept", "e": "edit", "r": "reject", "s": "skip", "q": "stop"}


@commands.command()
@with_settings(only=STORE_SETTINGS)
def review(
    settings: dict[str, Any],
    culture: Annotated[str | None, typer.Option(metavar="C", help=CULTURE_HELP)] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a sheet (.xlsx or .csv) to fill in instead.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Record the verdicts in a filled sheet.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most samples. Default: all.")
    ] = None,
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="A name to keep with the verdicts.")] = "",
) -> None:
    """Accept, edit or reject a culture's samples, here or in a spreadsheet, and see how the panel agreed."""
    from caredio_graph.settings import MAX_PAIRS

    limit = MAX_PAIRS if limit is None else limit
    spec = culture and culture_spec(culture, settings)
    if sheet and export:
        raise InputError("Give --export or --import, not both.")
    if sheet:
        _import(settings, sheet, spec, reviewer)
    elif not spec:
        raise InputError(
            "Name the culture to review with --culture. `caredio store list` shows what is stored."
        )
    elif export:
        from caredio_graph.review.sheet import export_waiting

        count = export_waiting(export, spec, limit, settings)
        typer.echo(
            f"Wrote {count:,} samples. When it is filled in: caredio review --import {export}", err=True
        )
    else:
        _in_terminal(settings, {"culture": spec, "limit": limit, "reviewer": reviewer})


def _import(settings: dict[str, Any], path: Path, spec: str | None, reviewer: str) -> None:
    from caredio_graph.review.sheet import read_verdicts

    by_culture = defaultdict(list)
    for own, verdict in read_verdicts(path, own_cultures(settings, required=not spec)):
        by_culture[own or spec].append(verdict)
    graph = caredio_graph.create_reviewer(**settings)
    for name, verdicts in by_culture.items():
        _summary(name, graph.invoke({"culture": name, "verdicts": verdicts, "reviewer": reviewer}))


def _in_terminal(settings: dict[str, Any], request: dict[str, Any]) -> None:
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
    from langgraph.types import Command

    from caredio_graph.review.state import CHECKPOINTED

    saver = InMemorySaver(serde=JsonPlusSerializer(allowed_msgpack_modules=CHECKPOINTED))
    graph = caredio_graph.create_reviewer(checkpointer=saver, **settings)
    thread: Any = {"configurable": {"thread_id": "review"}}
    result = graph.invoke(request, thread)
    while interrupts := result.get("__interrupt__"):
        try:
            verdict = _verdict(interrupts[0].value)
        except (EOFError, KeyboardInterrupt):
            verdict = {"verdict": "stop"}
        result = graph.invoke(Command(resume=verdict), thread)
    _summary(request["culture"], result)


def _line(prompt: str, choices: list[str] | None = None) -> str:
    from caredio_graph.cli.display import stderr

    while True:
        reply = stderr.input(f"{prompt}: ", markup=False, emoji=False).strip()
        if choices is None or reply.casefold() in choices:
            return reply


def _verdict(shown: dict[str, Any]) -> dict[str, Any]:
    from caredio_graph.cli.display import say
    from caredio_graph.review.claims import SHARES, shares_of

    if shown["problem"]:
        say(shown["problem"], "yellow")
    if "answer" not in shown:
        return {"verdict": "skip"}
    say(f"\n{shown['question']}", "bold")
    say(shown["answer"])
    for claim in map(Claim.model_validate, shown["claims"]):
        if claim.text != shown["answer"]:  # an assistant's reply is its own claim
            say(f"Claim: {claim.text}", "dim")
        if claim.shares:
            say(f"{SHARES.capitalize()}: {shares_of(claim)}", "dim")
    prompt = f"[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit ({shown['left']} more)"
    word = _KEYS[_line(prompt, [*_KEYS, "accept", "edit", "reject", "skip", "quit"])[0].casefold()]
    verdict: dict[str, Any] = {"verdict": word}
    if word == "edit":
        verdict |= {name: _line(f"New {name} (Enter keeps it)") for name in ("question", "answer")}
    if word not in ("skip", "stop"):
        for name, meaning in (("consensus", "How widely shared"), ("salience", "How distinctive")):
            verdict[name] = _line(f"{meaning}, as it was? 1-5 (Enter skips)", ["", *"12345"]) or None
    return verdict


def _summary(culture: str | None, result: dict[str, Any]) -> None:
    from caredio_graph.cli.display import say

    say(f"\n{culture}: {len(result['reviewed']):,} recorded, and {result['waiting']:,} still to review.")
    if not (agreement := result["agreement"]):
        return
    say(
        f"Of the samples that the panel passed, reviewers have accepted {agreement.accepted}, edited "
        f"{agreement.edited} and rejected {agreement.rejected}."
    )
    if agreement.auc is not None:
        say(f"Representativeness ranks the accepted above the rest: AUC {agreement.auc:.2f} (chance: 0.50).")
    for score, name in (("Representativeness", "consensus"), ("Distinctiveness", "salience")):
        found = getattr(agreement, name)
        if found.value is None:
            say(f"{score} against {name}: too few ratings that differ ({found.n} given).")
        else:
            low, high = found.interval
            say(
                f"{score} against {name}: rank correlation {found.value:.2f} "
                f"({low:.2f} to {high:.2f}, n = {found.n})."
            )
