"""What the model holds to be each culture's practice: what candidates are written from, and set against.

Asked to name the custom for one situation, a small model invents one. Asked what a culture is known for in
a broad area of life, it mostly recalls real ones. So it is asked about the areas nearest the question, and
a larger model about the question's own subject.
"""

import re
from collections.abc import Sequence

import numpy as np

from caredio_graph.cultures import Culture
from caredio_graph.judges import brief_prompts, prompts
from caredio_graph.judges.pair import about
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import Vectors

_NEAREST_AREAS = 2
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[.!?][\"”]) ")
_LEAD_IN = re.compile(
    r"^\s*[-*•]\s+|(?<!\S)\d\.\s+|\*\*|\b(?:Lastly|Additionally|Furthermore), ", re.MULTILINE
)


def sentences(norm: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(norm) if sentence]


async def relevance(run: Run, question: str, texts: Sequence[str]) -> Vectors:
    """Each text's cosine similarity to the question."""
    vectors = await run.resources.embedder.embed([question, *texts])
    similarities: Vectors = vectors[1:] @ vectors[0]
    return similarities


async def subjects_of(run: Run, question: str) -> list[str]:
    """What to ask the cultures about, the most fitting first."""
    if run.settings.broad_recall:
        order = np.argsort(-await relevance(run, question, prompts.AREAS), kind="stable")
        return [prompts.AREAS[row] for row in order[:_NEAREST_AREAS]]
    return [f'the matter of the question "{question}"']


async def _ask_each(run: Run, cultures: Sequence[Culture], prompt: str, **values: str) -> dict[str, str]:
    """The request names one culture, so all that list it share the reply."""
    norms = await gather(
        run.resources.writer.write(
            prompt,
            {**about(culture), **values},
            lambda text: " ".join(_LEAD_IN.sub("", text).split()),
            max_tokens=200,
        )
        for culture in cultures
    )
    return {culture.name: norm or "" for culture, norm in zip(cultures, norms, strict=True)}


async def recall(run: Run, cultures: Sequence[Culture], subject: str) -> dict[str, str]:
    """Each culture's norm, by name."""
    return await _ask_each(run, cultures, prompts.NORM, subject=subject)


async def manners(run: Run, cultures: Sequence[Culture]) -> dict[str, str]:
    """How each culture expects an assistant to speak, by name."""
    return await _ask_each(run, cultures, brief_prompts.MANNERS)


async def norms_for(run: Run, cultures: Sequence[Culture], question: str) -> dict[str, str]:
    return await recall(run, cultures, (await subjects_of(run, question))[0])
