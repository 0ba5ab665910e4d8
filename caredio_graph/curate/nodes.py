"""The steps of curation."""

import asyncio
from collections.abc import Sequence

from caredio_graph.cultures.languages import normalise_language
from caredio_graph.cultures.taxonomy import unesco
from caredio_graph.curate import expanding, responding, results
from caredio_graph.curate.comparing import compare, duplicates
from caredio_graph.curate.labelling import label
from caredio_graph.curate.state import CurateInput, CurateState, GivenPrompt, Item, Job
from caredio_graph.models.tasks import each
from caredio_graph.runtime import Run, Update
from caredio_graph.scoring.likeness import DISTANCE, LEAK_SIMILARITY

# The paper asks for 100 prompts a domain in a set of 1,500.
_MOST_PER_DOMAIN, _PROMPTS_FOR_EACH = 100, 15


async def prepare(request: CurateInput, run: Run) -> Update:
    """Settle the defaults, and check the models before any spending."""
    least = min(len(request.prompts) // _PROMPTS_FOR_EACH, _MOST_PER_DOMAIN)
    settled = {
        "taxonomy": request.taxonomy or await asyncio.to_thread(unesco),
        "min_per_domain": least if request.min_per_domain is None else request.min_per_domain,
        "language": await asyncio.to_thread(normalise_language, request.language),
    }
    job = Job.model_validate({name: getattr(request, name) for name in Job.model_fields} | settled)
    await run.resources.connect(writer=bool(job.responses or job.min_per_domain))
    items = [Item(prompt=GivenPrompt.of(given)) for given in request.prompts]
    return {"job": job, "items": items, "dataset": [], "dropped": [], "report": None}


async def deduplicate(state: CurateState, run: Run) -> Update:
    """Drop copies first, so that no model is paid to read them."""
    tick = run.counter("comparing", 1)
    items = await _deduplicated(run, state.job, state.items, 0)
    tick()
    return {"items": items}


async def classify(state: CurateState, run: Run) -> Update:
    """Give each prompt its domains."""
    return {"items": await _classified(run, state.job, state.items, "classifying")}


async def expand(state: CurateState, run: Run) -> Update:
    """Fill thin domains, in a bounded number of waves. A new prompt passes the same steps as a given one."""
    job, items = state.job, [*state.items]
    for wave in range(expanding.WAVES):
        if not (thin := expanding.shortfalls(job, items)):
            break
        new = await expanding.write_prompts(run, job, items, wave)
        grown = await _deduplicated(run, job, [*items, *new], len(items))
        items += [
            item if item.reason or thin.keys() & item.labels else _with(item, reason="in no thin domain")
            for item in await _classified(run, job, grown[len(items) :], "checking")
        ]
    return {"items": items}


async def respond(state: CurateState, run: Run) -> Update:
    """Find each prompt an answer that is helpful, harmless and honest."""
    if not state.job.responses:
        return {}
    tick = run.counter("answering", sum(not item.reason for item in state.items))

    async def one(item: Item) -> Item:
        if not item.reason:
            item = await responding.respond(run, state.job, item)
            tick()
        return item

    return {"items": await each(state.items, one, run.settings.questions_at_once)}


async def split(state: CurateState, run: Run) -> Update:
    """Split what is left, and measure the leakage."""
    job, tick = state.job, run.counter("splitting", 1)
    prompts = [item.prompt for item in state.items if not item.reason]
    kept = await compare(run, prompts, min(job.similarity, LEAK_SIMILARITY), max(job.distance, DISTANCE))
    update = await asyncio.to_thread(results.assemble, run, job, state.items, kept.texts)
    tick()
    return update


def _with(item: Item, **changes: object) -> Item:
    return item.model_copy(update=changes)


async def _deduplicated(run: Run, job: Job, items: Sequence[Item], settled: int) -> list[Item]:
    """The first `settled` items stay as they are."""
    live = [row for row, item in enumerate(items) if not item.reason]
    prompts = await compare(run, [items[row].prompt for row in live], job.similarity, job.distance)
    result = list(items)
    for place, (earlier, reason) in (await asyncio.to_thread(duplicates, prompts)).items():
        if live[place] >= settled:
            result[live[place]] = _with(items[live[place]], reason=reason, original=live[earlier])
    return result


async def _classified(run: Run, job: Job, items: Sequence[Item], stage: str) -> list[Item]:
    questions = [item.prompt.question for item in items if not item.reason]
    found = iter(await label(run, questions, job.taxonomy, job.threshold, stage))

    def labelled(item: Item) -> Item:
        labels = next(found)
        return _with(item, labels=labels, reason=None if labels else "not classified")

    return [item if item.reason else labelled(item) for item in items]
