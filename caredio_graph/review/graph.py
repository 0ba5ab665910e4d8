"""The review graph."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer, interrupt
from pydantic import ValidationError

from caredio_graph.cultures import Culture
from caredio_graph.records import InputError, Sample, by_either_id, explain
from caredio_graph.review.agreement import agreement
from caredio_graph.review.recording import judged, record, waiting
from caredio_graph.review.state import ReviewInput, ReviewOutput, ReviewState, Verdict
from caredio_graph.runtime import Graph, Resources, Run, Update, node, router

_HOW = (
    'Resume with "accept", "reject", "skip" or "stop", or with an object such as {"verdict": "edit", '
    '"answer": "…", "consensus": 4, "salience": 3, "comment": "…"}. Ratings run from 1 to 5, and are of the '
    "sample as shown: consensus is how widely the culture shares it, and salience how much it sets it apart. "
    "The claims are what the answer was written from, and their shares are a model's estimates, in percent."
)


async def _record_given(
    run: Run, culture: Culture, verdicts: Sequence[Verdict], reviewer: str
) -> list[Sample]:
    """All of them or, if one is wrong, none."""
    library, given = run.resources.library, [v for v in verdicts if v.verdict not in ("skip", "stop")]
    known = {s.id: s for s in await asyncio.to_thread(library.store.exemplars.records, culture)}
    known |= by_either_id(await library.reviews(culture))
    changes: dict[str, tuple[Sample, Sample]] = {}
    for verdict in given:
        try:
            if not (sample := known.get(verdict.id)):
                raise InputError(f"{culture.name} has no such sample. Check the id and the workspace.")
            change = sample, judged(culture, sample, verdict, reviewer)
            if changes.setdefault(sample.id, change) != change:
                raise InputError("It has two different verdicts. Remove one.")
        except InputError as error:
            raise InputError(
                f"Sample {verdict.id!r}: {error} None of {culture.name}'s was recorded."
            ) from None
    await record(run.resources, culture, list(changes.values()))
    return [after for _, after in changes.values()]


async def prepare(request: ReviewInput, run: Run) -> Update:
    """Record the verdicts that were given, or else queue the samples to ask about."""
    culture, library = await run.resources.culture(request.culture), run.resources.library
    await library.check_all(culture)
    start = {
        "subject": culture,
        "spec": request.culture,
        "signed": request.reviewer,
        "queue": [],
        "reviewed": [],
    }
    if request.verdicts is not None:
        return {**start, "reviewed": await _record_given(run, culture, request.verdicts, request.reviewer)}
    return {
        **start,
        "queue": [s.id for s in (await waiting(run.resources, request.culture))[: request.limit]],
    }


async def ask(state: ReviewState, run: Run) -> Update:
    """Show one sample with its claims but not its scores, and record the verdict at once."""
    culture, (first, *rest) = state.subject, state.queue
    found = await asyncio.to_thread(run.resources.library.store.exemplars.records, culture, [first])
    if not found:  # someone else has rejected or edited it meanwhile
        problem = 'Someone else has reviewed this sample, so your verdict was not kept. Resume with "skip".'
        while interrupt({"id": first, "problem": problem}) not in ("skip", {"verdict": "skip"}):
            pass
        return {"queue": rest}
    sample, problem = found[0], ""
    shown = sample.model_dump(include={"id", "culture", "topic", "question", "answer", "claims"})
    while True:
        reply = interrupt({**shown, "left": len(rest), "how": _HOW, "problem": problem})
        try:
            verdict = Verdict.model_validate(reply)
            if verdict.verdict in ("skip", "stop"):
                return {"queue": rest if verdict.verdict == "skip" else []}
            after = judged(culture, sample, verdict, state.signed)
            break
        except (ValidationError, InputError) as error:
            problem = explain(error) if isinstance(error, ValidationError) else str(error)
    await record(run.resources, culture, [(sample, after)])
    return {"queue": rest, "reviewed": [*state.reviewed, after]}


async def compare(state: ReviewState, run: Run) -> Update:
    """Set the panel's scores against all of the culture's reviews."""
    library = run.resources.library
    return {
        "agreement": await asyncio.to_thread(agreement, await library.reviews(state.subject)),
        "waiting": len(await waiting(run.resources, state.spec)),
    }


def _next(state: ReviewState) -> str:
    return "ask" if state.queue else "compare"


def create_reviewer(
    embeddings: str | Embeddings | None = None, *, checkpointer: Checkpointer = None, **settings: Any
) -> Graph:
    """Puts stored samples to a person, one `interrupt()` each: `{"culture": "Japan"}`.

    Outside a server, interrupts need a checkpointer. Other keywords are fields of `Settings`.
    """
    resources = Resources(None, embeddings, None, None, settings)
    graph = StateGraph(ReviewState, input_schema=ReviewInput, output_schema=ReviewOutput)
    graph.add_node("prepare", node(prepare, resources, first=True), input_schema=ReviewInput)
    graph.add_node("ask", node(ask, resources))
    graph.add_node("compare", node(compare, resources))
    graph.add_edge(START, "prepare")
    for step in ("prepare", "ask"):
        graph.add_conditional_edges(step, router(_next), ["ask", "compare"])
    graph.add_edge("compare", END)
    return graph.compile(checkpointer, name="review")
