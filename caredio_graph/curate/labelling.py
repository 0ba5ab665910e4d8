"""Sorting prompts into domains."""

from collections.abc import Sequence

import numpy as np

from caredio_graph.cultures.taxonomy import Taxonomy
from caredio_graph.curate import prompts
from caredio_graph.curate.comparing import embed
from caredio_graph.judges.gate import chance_of
from caredio_graph.models.tasks import each, gather
from caredio_graph.runtime import Run


async def label(
    run: Run, questions: Sequence[str], taxonomy: Taxonomy, threshold: float, stage: str = "classifying"
) -> list[dict[str, str]]:
    """Each question's domains, likeliest first, with the nearest subdomain of each; none if unjudged."""
    domains, embedder = taxonomy.domains, run.resources.embedder
    subdomains = [await embedder.embed(domain.subdomains) for domain in domains]
    vectors = await embed(embedder, questions)
    tick = run.counter(stage, len(questions))

    async def one(row: int) -> dict[str, str]:
        chances = await gather(
            chance_of(run, prompts.DOMAIN, {"question": questions[row], "about": d.about or d.name}, "Yes")
            for d in domains
        )
        tick()
        nearness = [each @ vectors[row] for each in subdomains]
        # Judges without log-probabilities tie often, and then the embeddings decide.
        ranked = sorted(
            ((chance, nearness[d].max(), d) for d, chance in enumerate(chances) if chance is not None),
            reverse=True,
        )
        chosen = [d for place, (chance, _, d) in enumerate(ranked) if chance >= threshold or not place]
        return {domains[d].name: domains[d].subdomains[np.argmax(nearness[d])] for d in chosen}

    return await each(range(len(questions)), one, run.settings.questions_at_once)
