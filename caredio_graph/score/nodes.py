"""The steps of scoring."""

import time
from collections import defaultdict

from caredio_graph.cultures import Culture
from caredio_graph.judges.classifier import classify
from caredio_graph.judges.norms import norms_for
from caredio_graph.judges.pair import Grounds, Pair
from caredio_graph.judges.panel import CALIBRATION_ANSWERS, CALIBRATION_FROM, Panel
from caredio_graph.judges.placing import diversity_of, gamma_of
from caredio_graph.models.tasks import each, gather
from caredio_graph.records import CaredioError, InputError, digest, sample_id
from caredio_graph.runtime import Run, Update
from caredio_graph.score.state import GivenPair, Group, Job, ScoredPair, ScoreInput, ScoreState
from caredio_graph.scoring.objective import combine, merit, shortfall

_EMBEDDED_AT_ONCE = 2_048


async def prepare(request: ScoreInput, run: Run) -> Update:
    """Resolve every pair's cultures, and check the store and the models before any spending."""
    resolved: dict[tuple[str, ...], list[Culture]] = {}

    async def resolve(*names: str) -> list[Culture]:
        if names not in resolved:
            resolved[names] = await run.resources.resolve(names[0], names[1:])
        return resolved[names]

    rows: dict[tuple[Culture, ...], list[int]] = defaultdict(list)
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
        rows[tuple(await resolve(culture, *contrasts))].append(row)
    as_of = time.time()
    groups = [
        Group(
            cultures=list(cultures),
            rows=members,
            evidence_as_of=await run.resources.library.open(cultures[0]),
        )
        for cultures, members in rows.items()
    ]
    await run.resources.connect(writer=run.settings.classifier != "model")
    return {"job": Job(pairs=request.pairs, top=request.top, as_of=as_of), "groups": groups, "scored": []}


async def calibrate_panel(state: ScoreState, run: Run) -> Update:
    """Weigh the members by their votes on a seeded draw of the pairs."""

    async def calibrate(group: Group) -> Group:
        pairs = {Pair(state.job.pairs[row].question, state.job.pairs[row].answer) for row in group.rows}
        if len(pairs) < CALIBRATION_FROM:
            return group
        drawn = sorted(pairs, key=lambda pair: digest(run.settings.seed, pair.text))[:CALIBRATION_ANSWERS]
        return group.model_copy(update={"calibration": await Panel(run, group.cultures).calibrate(drawn)})

    return {"groups": await gather(calibrate(group) for group in state.groups)}


async def judge(state: ScoreState, run: Run) -> Update:
    """Score each pair on its own."""
    pairs = state.job.pairs
    todo = [(row, group) for group in state.groups for row in group.rows]
    tick = run.counter("scoring", len(todo))
    novelty: dict[int, float] = {}
    for group in state.groups:
        for start in range(0, len(group.rows), _EMBEDDED_AT_ONCE):
            rows, culture = group.rows[start : start + _EMBEDDED_AT_ONCE], group.cultures[0]
            batch = [Pair(pairs[row].question, pairs[row].answer) for row in rows]
            ids = [sample_id(culture.key, pair.question, pair.answer) for pair in batch]
            novelty.update(
                zip(rows, await diversity_of(run, culture, state.job.as_of, batch, ids), strict=True)
            )

    async def one(job: tuple[int, Group]) -> tuple[int, ScoredPair]:
        try:
            scored = await _score(run, pairs[job[0]], job[1], novelty[job[0]])
        except CaredioError as error:
            raise type(error)(f"At pair {job[0] + 1}: {error}") from error
        tick()
        return job[0], scored

    by_row = dict(await each(todo, one, run.settings.questions_at_once))
    scored = [by_row[row] for row in range(len(pairs))]
    if state.job.top:
        scored.sort(key=lambda pair: merit(pair.scores, shortfall(pair.scores)), reverse=True)
    return {"scored": scored[: state.job.top]}


async def _score(run: Run, given: GivenPair, group: Group, novelty: float) -> ScoredPair:
    cultures = group.cultures
    evidence = await run.resources.library.evidence_for(cultures[0], group.evidence_as_of, given.question)
    pair = Pair(given.question, given.answer, Grounds(tuple(each.text for each in evidence)))
    own_id = sample_id(cultures[0].key, pair.question, pair.answer)
    norms = {}
    if run.settings.classifier != "model":
        norms = await norms_for(run, cultures, pair.question)
    origin = await classify(run, cultures, pair, norms)
    [verdict] = await Panel(run, cultures, group.calibration).poll([pair])
    fields = given.model_dump()
    return ScoredPair.model_validate(
        {
            **fields,
            "id": fields["id"] if isinstance(fields.get("id"), str | int) else own_id,
            "topic": str(fields.get("topic") or ""),
            "culture": cultures[0].name,
            "language": cultures[0].language,
            "contrasts": [contrast.name for contrast in cultures[1:]],
            "scores": combine(verdict.delta, gamma_of(origin, cultures), novelty, run.settings.weights),
            "origin": origin,
            "votes": verdict.votes,
            "contested": verdict.contested,
            **({"evidence": [each.model_dump() for each in evidence]} if evidence else {}),
        }
    )
