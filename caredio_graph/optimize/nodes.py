"""The steps of the loop."""

from collections.abc import Sequence

from caredio_graph.cultures import Culture
from caredio_graph.judges.classifier import classify
from caredio_graph.judges.gate import objection
from caredio_graph.judges.norms import recall, subjects_of
from caredio_graph.judges.pair import Pair
from caredio_graph.judges.panel import Panel
from caredio_graph.judges.run import Run, Update
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import refining, writing
from caredio_graph.optimize.ranking import converged, flaw, ranked, standing
from caredio_graph.optimize.state import Assignment, Job, OptimizeInput, OptimizeState
from caredio_graph.records import Candidate, Round, Sample, sample_id
from caredio_graph.scoring.objective import combine, distinctiveness, diversity


def _pair(candidate: Candidate) -> Pair:
    return Pair(candidate.question, candidate.answer)


def _current(state: OptimizeState) -> Round:
    assert state.current is not None
    return state.current.model_copy(deep=True)


def _needs_qualifying(candidate: Candidate) -> bool:
    return candidate.contested and candidate.writer != writing.QUALIFIED and not flaw(candidate)


async def prepare(request: OptimizeInput, run: Run) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    cultures = await run.resources.resolve(request.culture, request.contrasts)
    if isinstance(request, Assignment):
        as_of, calibration = request.as_of, request.calibration
    else:
        as_of = await run.resources.first_seen(cultures[0].spec, request.question, run.settings.seed)
        calibration = None
        await run.resources.exemplars(cultures[0], as_of)
        await run.resources.connect()
        run.report("rounds", 0, run.settings.rounds)
    question = await writing.in_own_language(run, cultures[0], request.question)
    job = Job(
        cultures=cultures,
        question=request.question,
        topic=request.topic,
        save=request.save,
        as_of=as_of,
        calibration=calibration,
    )
    blank: Update = {"sample": None, "reason": None, "rounds": [], "earlier": None, "current": None}
    return {**blank, "job": job, "next_question": question, "practice": ""}


async def _recall(run: Run, cultures: Sequence[Culture], question: str) -> Round:
    subjects = await subjects_of(run, question)
    first, *more = await gather(
        recall(run, cultures[:1] if place else cultures, subject) for place, subject in enumerate(subjects)
    )
    norms = {**first, cultures[0].name: " ".join(each[cultures[0].name] for each in (first, *more))}
    return Round(question=question, subject="; ".join(subjects), norms=norms, candidates=[])


async def generate(state: OptimizeState, run: Run) -> Update:
    """Recall each culture's norm, and write the candidates."""
    assert state.next_question is not None
    cultures, earlier = state.job.cultures, state.earlier
    # A refined question keeps to its subject, so the norms are recalled once.
    first = state.rounds[0] if state.rounds else await _recall(run, cultures, state.next_question)
    current = Round(
        question=state.next_question,
        subject=first.subject,
        norms=first.norms,
        practice=state.practice,
        candidates=[],
    )
    if earlier and _needs_qualifying(earlier):
        current.candidates = await writing.qualify(run, cultures[0], earlier)
    else:
        to_revise = None if state.practice else earlier
        current.candidates = await writing.write_candidates(
            run, cultures, current, len(state.rounds), to_revise
        )
    return {"current": current, "practice": ""}


async def classify_divergence(state: OptimizeState, run: Run) -> Update:
    """Score distinctiveness and diversity. They cost less than votes, so they come first."""
    current, cultures = _current(state), state.job.cultures
    candidates = [candidate for candidate in current.candidates if not candidate.rejected]
    origins = await gather(classify(run, cultures, _pair(c), current.norms) for c in candidates)
    vectors = await run.resources.embedder.embed([_pair(c).text for c in candidates])
    exemplars = await run.resources.exemplars(cultures[0], state.job.as_of)
    for candidate, origin, vector in zip(candidates, origins, vectors, strict=True):
        candidate.origin = origin
        candidate.scores.diversity = diversity(exemplars.nearest(vector))
        if origin:
            candidate.scores.distinctiveness = distinctiveness(origin[cultures[0].name], len(cultures) - 1)
    return {"current": current}


async def panel_vote(state: OptimizeState, run: Run) -> Update:
    """Poll the panel on the most distinctive candidates until one is typical, or else on the nearest miss."""
    current, weights = _current(state), run.settings.weights
    gammas = [
        (c, c.scores.distinctiveness) for c in current.candidates if c.scores.distinctiveness is not None
    ]
    gammas.sort(key=lambda entry: entry[1], reverse=True)
    for candidate, gamma in gammas:
        if gamma <= run.settings.min_distinctiveness:
            candidate.rejected = "not distinctive"
    queue = [entry for entry in gammas if not entry[0].rejected] or gammas[:1]
    panel = Panel(run, state.job.cultures, state.job.calibration)
    for start in range(0, len(queue), run.settings.shortlist):
        rivals = queue[start : start + run.settings.shortlist]
        rest = [weights[1] * gamma + weights[2] * (c.scores.diversity or 0) for c, gamma in rivals]
        verdicts = await panel.poll([_pair(c) for c, _ in rivals], [r / (weights[0] or 1e-9) for r in rest])
        for (candidate, _), verdict in zip(rivals, verdicts, strict=True):
            candidate.votes, candidate.contested = verdict.votes, verdict.contested
            candidate.scores.representativeness = verdict.delta
        if any((verdict.delta or 0) > 0 for verdict in verdicts):
            break
    return {"current": current}


async def select(state: OptimizeState, run: Run) -> Update:
    """Total the scores, name the round's winner, and decide whether to go on."""
    current, settings = _current(state), run.settings
    for candidate in current.candidates:
        s = candidate.scores
        if s.diversity is not None:
            candidate.scores = combine(s.representativeness, s.distinctiveness, s.diversity, settings.weights)
    scored = [i for i, c in enumerate(current.candidates) if c.scores.total is not None]
    current.winner = max(scored, key=lambda i: standing(current.candidates[i]), default=None)
    rounds = [*state.rounds, current]
    best = next((candidate for _, candidate in ranked(rounds)), None)
    go_on = False
    if not (state.earlier and _needs_qualifying(state.earlier)):
        go_on = len(rounds) < settings.rounds and not converged(rounds, settings.tolerance)
        go_on = go_on or (best is not None and _needs_qualifying(best))
    run.report("rounds", len(rounds), max(settings.rounds, len(rounds) + 1) if go_on else len(rounds))
    next_question = (best or current).question if go_on else None
    return {"rounds": rounds, "current": None, "earlier": best, "next_question": next_question}


async def refine_question(state: OptimizeState, run: Run) -> Update:
    """Rewrite the question towards the best answer or a better one, unless the best is contested."""
    cultures, best = state.job.cultures, state.earlier
    if best and _needs_qualifying(best):
        return {}
    if run.settings.broad_recall and (
        aim := await refining.towards_practice(run, cultures, state.rounds, best)
    ):
        return {"next_question": aim[0], "practice": aim[1]}
    return (
        {"next_question": await refining.towards_answer(run, cultures, best, len(state.rounds))}
        if best
        else {}
    )


async def finish(state: OptimizeState, run: Run) -> Update:
    """Deliver the best candidate of any round that passes the gate."""
    rounds = [each.model_copy(deep=True) for each in state.rounds]
    culture, order = state.job.cultures[0], ranked(rounds)
    for index, candidate in order:
        if _needs_qualifying(candidate):
            candidate.rejected = "contested"
        elif run.settings.gate and not flaw(candidate):
            candidate.rejected = await objection(run, culture, _pair(candidate))
        if not flaw(candidate):
            sample = _sample(state, run, candidate, index)
            if state.job.save:
                await run.resources.save(culture, [sample])
            return {"sample": sample, "rounds": rounds}
    losers = [c for _, c in order] or [c for each in rounds for c in each.candidates]
    return {"reason": flaw(losers[0]) if losers else "no usable answer", "rounds": rounds}


def _sample(state: OptimizeState, run: Run, candidate: Candidate, index: int) -> Sample:
    culture, *contrasts = state.job.cultures
    return Sample(
        id=sample_id(culture.key, candidate.question, candidate.answer),
        culture=culture.name,
        topic=state.job.topic,
        question=candidate.question,
        answer=candidate.answer,
        scores=candidate.scores,
        language=culture.language,
        contrasts=[contrast.name for contrast in contrasts],
        contested=candidate.writer == writing.QUALIFIED,
        starting_question=state.job.question,
        round=index + 1,
        model=run.resources.writer.name,
        judges=[judge.name for judge in run.resources.judges],
        votes_from=sorted({vote.source for vote in candidate.votes if vote.probability is not None}),
        seed=run.settings.seed,
    )
