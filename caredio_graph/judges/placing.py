"""Where a pair stands among others: its origin and distinctiveness, and its diversity."""

from collections.abc import Mapping, Sequence

from caredio_graph.cultures import Culture
from caredio_graph.judges.pair import Pair
from caredio_graph.runtime import Run
from caredio_graph.scoring.objective import distinctiveness, diversity


def gamma_of(origin: Mapping[str, float], cultures: Sequence[Culture]) -> float | None:
    return distinctiveness(origin[cultures[0].name], len(cultures) - 1) if origin else None


async def diversity_of(
    run: Run, culture: Culture, as_of: float, pairs: Sequence[Pair], ids: Sequence[str] = ()
) -> list[float]:
    """Each pair's distance from the exemplars, apart from the one with its own id."""
    exemplars = await run.resources.library.exemplars(culture, as_of)
    if not exemplars:
        return [diversity(0)] * len(pairs)
    vectors = await run.resources.embedder.embed([pair.text for pair in pairs])
    return [
        diversity(exemplars.nearest(v, own)) for v, own in zip(vectors, ids or [""] * len(pairs), strict=True)
    ]
