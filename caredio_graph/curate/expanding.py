"""Writing prompts for thin domains."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from caredio_graph.cultures import builtin_cultures, is_written_in, language_name
from caredio_graph.cultures.taxonomy import Domain
from caredio_graph.curate import prompts
from caredio_graph.curate.state import GivenPrompt, Item, Job
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import each
from caredio_graph.records import digest
from caredio_graph.runtime import Run

# The most times that prompts are written for a thin domain.
WAVES = 4
_QUESTION_TOKENS = 160


class _Written(Shape):
    question: Text


def shortfalls(job: Job, items: Sequence[Item]) -> dict[str, int]:
    """How many prompts each thin domain lacks."""
    sizes = Counter(domain for item in items if not item.reason for domain in item.labels)
    return {name: lack for name in job.taxonomy.names if (lack := job.min_per_domain - sizes[name]) > 0}


async def write_prompts(run: Run, job: Job, items: Sequence[Item], wave: int) -> list[Item]:
    """As many as are lacking, across subdomains, and about the set's cultures or the built-in ones."""
    stated = sorted({item.prompt.culture for item in items} - {""})
    cultures = stated or [culture.name for culture in await asyncio.to_thread(builtin_cultures)]
    language, lacking = await asyncio.to_thread(language_name, job.language), shortfalls(job, items)
    todo = [(domain, n) for domain in job.taxonomy.domains for n in range(lacking.get(domain.name, 0))]
    tick = run.counter("writing", len(todo))

    async def one(task: tuple[Domain, int]) -> Item | None:
        domain, number = task
        start = int(digest(run.settings.seed, domain.name, wave), 16)
        lap, place = divmod(start + number, len(domain.subdomains))
        # Each subdomain meets every culture before any comes round again, in another form.
        round_, turn = divmod(lap + place, len(cultures))
        values = {
            "language": language,
            "culture": cultures[turn],
            "topic": domain.subdomains[place],
            "form": prompts.FORMS[(round_ + turn + place) % len(prompts.FORMS)],
        }
        reply = await run.resources.writer.fill(
            prompts.NEW_PROMPT,
            values,
            _Written,
            max_tokens=_QUESTION_TOKENS,
            temperature=0.9,
            draw=(run.settings.seed, wave, number),
        )
        tick()
        if reply is None:
            return None
        question = reply.question
        wrong = not await asyncio.to_thread(is_written_in, question, job.language)
        prompt = GivenPrompt(question=question, culture=cultures[turn])
        return Item(prompt=prompt, generated=True, reason="wrong language" if wrong else None)

    return [item for item in await each(todo, one, run.settings.concurrency) if item]
