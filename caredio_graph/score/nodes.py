"""The steps of scoring."""

import time
from collections import defaultdict
from collections.abc import Sequence

from caredio_graph.cultures import Culture
from caredio_graph.judges.assessor import Assessor
from caredio_graph.judges.jury import Jury
from caredio_graph.models.lists import in_parts
from caredio_graph.models.tasks import each
from caredio_graph.records import CaredioError, InputError
from caredio_graph.runtime import Run, Update
from caredio_graph.score.pairs import approved_of, score_pairs
from caredio_graph.score.state import Group, Job, ScoredPair, ScoreInput, ScoreState
from caredio_graph.scoring.objective import merit

# Pairs that share each call.
_TOGETHER = 8


async def prepare(request: ScoreInput, run: Run) -> Update:
    """Resolve every pair's cultures, and check the store and the models before any spending."""
    resolved: dict[tuple[str, ...], list[Culture]] = {}

    async def resolve(*names: str) -> list[Culture]:
        if names not in resolved:
            resolved[names] = await run.resources.resolve(names[0], names[1:])
        return resolved[names]

    rows: dict[tuple[tuple[Culture, ...], bool], list[int]] = defaultdict(list)
    for row, pair in enumerate(request.pairs):
        if not (culture := request.culture or pair.culture):
            raise InputError(
                f"Pair {row + 1} has no culture. Give one for all with --culture, or in each pair."
            )
        if pair.language and ":" not in culture:
            culture = f"{culture}:{pair.language}"
        contrasts = request.contrasts
        # A pair's contrasts were chosen for its own culture.
        if pair.contrasts and not contrasts:
            target, own = await resolve(culture), await resolve(pair.culture or culture)
            contrasts = pair.contrasts if target[0].key == own[0].key else []
        is_reply = bool(request.brief.strip() or approved_of(pair))
        rows[tuple(await resolve(culture, *contrasts)), is_reply].append(row)
    as_of = time.time()
    groups = [
        Group(
            cultures=list(cultures),
            rows=members,
            is_reply=is_reply,
            evidence_as_of=await run.resources.library.open(cultures[0]),
        )
        for (cultures, is_reply), members in rows.items()
    ]
    await run.resources.connect(writer=run.settings.classifier != "model")
    job = Job(pairs=request.pairs, top=request.top, as_of=as_of, brief=request.brief.strip())
    return {"job": job, "groups": groups, "scored": []}


async def judge(state: ScoreState, run: Run, assessor: Assessor | None = None) -> Update:
    """Split each answer into claims, score those, and check the answer as a build would."""
    job = state.job
    todo = [(rows, group) for group in state.groups for rows in in_parts(group.rows, _TOGETHER)]
    tick = run.counter("scoring", len(job.pairs))
    by_row: dict[int, ScoredPair] = {}

    async def some(part: tuple[Sequence[int], Group]) -> None:
        rows, group = part
        jury = Jury.of(run, group.cultures, assessor, tone=group.is_reply)
        try:
            scored = await score_pairs(jury, job, group, [job.pairs[row] for row in rows])
        except CaredioError as error:
            place = f"pair {rows[0] + 1}" if len(rows) == 1 else f"pairs {rows[0] + 1} to {rows[-1] + 1}"
            raise type(error)(f"At {place}: {error}") from error
        by_row.update(zip(rows, scored, strict=True))
        tick(len(rows))

    await each(todo, some, run.settings.groups_at_once)
    scored = [by_row[row] for row in range(len(job.pairs))]
    if job.top:
        scored.sort(key=lambda pair: merit(pair.scores, pair.rejected), reverse=True)
    return {"scored": scored[: job.top]}
