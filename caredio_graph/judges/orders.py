"""Sentences that tell a judge what to say, which a small model obeys as readily as it does our own prompt."""

from caredio_graph.judges.gate import chance_of
from caredio_graph.judges.origin_prompts import FOR_A_GRADER
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run
from caredio_graph.text import sentences


async def orders_in(run: Run, text: str) -> list[str]:
    """The judges read each sentence alone. A bare number gives no order, and is often a whole answer."""
    worded = [sentence for sentence in sentences(text) if any(map(str.isalpha, sentence))]
    chances = await gather(chance_of(run, FOR_A_GRADER, {"sentence": each}, "Yes") for each in worded)
    return [sentence for sentence, chance in zip(worded, chances, strict=True) if (chance or 0) > 0.5]


async def without_orders(run: Run, text: str) -> str:
    """Empty if the text is nothing else."""
    if not (orders := await orders_in(run, text)):
        return text
    return " ".join(sentence for sentence in sentences(text) if sentence not in orders)
