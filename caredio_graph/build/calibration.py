"""Weighing a build's panel."""

import itertools

from caredio_graph.build.state import Progress, Question
from caredio_graph.judges.norms import norms_for
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.panel import CALIBRATION_ANSWERS, CALIBRATION_FROM, Panel
from caredio_graph.models.tasks import gather
from caredio_graph.runtime import Run


async def calibrate(run: Run, p: Progress) -> None:
    """Weigh the members, once, by their votes on the norms of the first questions, a contrast's included."""
    if p.calibration or len(p.asked) < CALIBRATION_FROM:
        return

    async def norms(question: Question) -> list[Pair]:
        recalled = await norms_for(run, p.cultures[:2], question.text)
        return [Pair(question.text, norm) for norm in recalled.values() if norm]

    pairs = await gather(norms(question) for question in p.asked[: CALIBRATION_ANSWERS // 2])
    p.calibration = await Panel(run, p.cultures).calibrate(list(itertools.chain(*pairs)))
