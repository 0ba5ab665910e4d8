"""What a model holds to be each culture's usual answer, and the classifier that compares claims with it."""

from collections.abc import Sequence
from dataclasses import replace

from caredio_graph.cultures import Culture
from caredio_graph.judges.assessor import Placing
from caredio_graph.judges.norm_prompts import NORM
from caredio_graph.judges.pair import Pair, about
from caredio_graph.models.shapes import Shape, Text
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import softmax

_COSINE_TEMPERATURE = 0.1


class _Usual(Shape):
    norm: Text


async def norms_for(run: Run, cultures: Sequence[Culture], question: str) -> dict[str, str]:
    """By name; empty where the model gave none. A request names one culture, so all that list it share it."""
    replies = await gather(
        run.resources.writer.fill(NORM, {**about(culture), "question": question}, _Usual, max_tokens=200)
        for culture in cultures
    )
    return {c.name: reply.norm if reply else "" for c, reply in zip(cultures, replies, strict=True)}


async def by_embeddings(
    run: Run, cultures: Sequence[Culture], claims: Sequence[Pair]
) -> list[Placing | None]:
    """How near each claim lies to each culture's norm."""
    questions = list(dict.fromkeys(claim.question for claim in claims))
    norms = dict(zip(questions, await gather(norms_for(run, cultures, q) for q in questions), strict=True))

    async def place(claim: Pair) -> Placing | None:
        texts = [claim.answer, *norms[claim.question].values()]
        if not all(masked := [(await replace(claim, answer=t).masked(cultures)).answer for t in texts]):
            return None
        vectors = await run.resources.embedder.embed(masked)
        return Placing.of_origin(cultures, softmax(vectors[1:] @ vectors[0] / _COSINE_TEMPERATURE))

    return await gather(map(place, claims))
