"""The steps of the loop."""

from caredio_graph.judges.facts import contradiction
from caredio_graph.judges.gate import objection
from caredio_graph.judges.placing import diversity_of
from caredio_graph.knowledge.library import REJECTED_IN_REVIEW
from caredio_graph.models.tasks import gather
from caredio_graph.optimize import judging, opening, refining, replying, writing
from caredio_graph.optimize.ranking import converged, flaw, leader, ranked, standing
from caredio_graph.optimize.state import Job, OptimizeInput, OptimizeState
from caredio_graph.records import Candidate, Round, Sample, brief_id, sample_id
from caredio_graph.runtime import Run, Update


def _copy(current: Round | None) -> Round:
    assert current is not None
    candidates = [c.model_copy(update={"scores": c.scores.model_copy()}) for c in current.candidates]
    return current.model_copy(update={"candidates": candidates})


async def prepare(request: OptimizeInput, run: Run) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    cultures = await run.resources.resolve(request.culture, request.contrasts)
    as_of = await run.resources.journal.first_seen(cultures[0].spec, request.question, run.settings.seed)
    evidence_as_of = await run.resources.library.open(cultures[0])
    await run.resources.connect()
    run.report("rounds", 0, run.settings.rounds)
    job = Job(
        cultures=cultures,
        as_of=as_of,
        evidence_as_of=evidence_as_of,
        keep_question=request.keep_question or bool(request.approved),
        alone=True,
        **request.model_dump(include={"question", "topic", "save", "brief", "approved"}),
    )
    blank: Update = {"sample": None, "reason": None, "rounds": [], "contested": None, "current": None}
    return {**blank, "job": job, "next_question": None, "practice": ""}


async def generate(state: OptimizeState, run: Run) -> Update:
    """Recall each culture's norm, look up the evidence, and write the candidates."""
    job, current, best = state.job, await opening.new_round(state, run), leader(state.rounds)
    count, number = job.candidates or run.settings.candidates, len(state.rounds)
    if state.contested:
        current.candidates = await writing.qualify(run, job.cultures[0], state.contested)
    elif job.grounds().is_reply:
        current.candidates = await replying.write_replies(run, job, current, number, count)
    else:
        # While screening, a revision takes no fresh answer's only place, and mends no poor answer.
        start_afresh = state.practice or (job.part == "round" and (count == 1 or (best and flaw(best))))
        current.candidates = await writing.write_candidates(
            run, job.cultures, current, number, count, None if start_afresh else best
        )
    await opening.cite(run, job, current)
    return {"current": current, "practice": ""}


async def classify_divergence(state: OptimizeState, run: Run) -> Update:
    """Score distinctiveness and diversity. They cost less than votes, so they come first."""
    current, job = _copy(state.current), state.job
    candidates = [candidate for candidate in current.candidates if not candidate.rejected]
    await gather(judging.place(run, job, candidate, current.norms) for candidate in candidates)
    novelties = await diversity_of(run, job.cultures[0], job.as_of, [job.pair_of(c) for c in candidates])
    for candidate, novelty in zip(candidates, novelties, strict=True):
        candidate.scores.diversity = novelty
    return {"current": current}


async def panel_vote(state: OptimizeState, run: Run) -> Update:
    """Poll the panel on the most distinctive candidates until one is typical, or else on the nearest miss."""
    current, job = _copy(state.current), state.job
    placed = [c for c in current.candidates if c.scores.distinctiveness is not None]
    placed.sort(key=lambda c: c.scores.distinctiveness or 0, reverse=True)
    distinctive = [candidate for candidate in placed if not candidate.rejected]
    if job.part == "round":
        await judging.glance(run, job, distinctive, leader(state.rounds))
    else:
        await judging.poll(run, job, placed if run.settings.exhaustive else distinctive or placed[:1])
    return {"current": current}


async def select(state: OptimizeState, run: Run) -> Update:
    """Name the round's winner, and decide whether to go on."""
    current, settings = _copy(state.current), run.settings
    scored = [i for i, c in enumerate(current.candidates) if c.scores.total is not None]
    current.winner = max(scored, key=lambda i: standing(current.candidates[i]), default=None)
    rounds = [*state.rounds, current]
    go_on = (
        not state.contested and len(rounds) < settings.rounds and not converged(rounds, settings.tolerance)
    )
    run.report("rounds", len(rounds), settings.rounds if go_on else len(rounds))
    next_question = current.question if go_on else None
    return {"rounds": rounds, "current": None, "contested": None, "next_question": next_question}


async def refine_question(state: OptimizeState, run: Run) -> Update:
    """Rewrite the question towards the best answer, or a better one."""
    cultures, rounds, best = state.job.cultures, state.rounds, leader(state.rounds)
    if state.job.keep_question:
        return {"next_question": rounds[-1].question}
    if state.job.brief:
        return {"next_question": await refining.for_assistant(run, state.job, rounds)}
    # What people have said outranks a practice that the model recalls.
    recalling = run.settings.broad_recall and not any(c.evidence for c in rounds[-1].candidates)
    if recalling and (aim := await refining.towards_practice(run, cultures, rounds, best)):
        return {"next_question": aim[0], "practice": aim[1]}
    if best is None:
        return {"next_question": rounds[-1].question}
    return {"next_question": await refining.towards_answer(run, cultures, rounds, best)}


async def finish(state: OptimizeState, run: Run) -> Update:
    """Deliver the best candidate of any round that passes the gate. A contested one is rewritten first."""
    job, rounds = state.job, [_copy(each) for each in state.rounds]
    order = ranked(rounds)
    may_rewrite = all(candidate.rejected != "contested" for _, candidate in order)
    for index, candidate in order:
        rewritten = candidate.writer == writing.QUALIFIED
        if job.part == "finish" and not (flaw(candidate) or rewritten):
            await judging.confirm(run, job, candidate, rounds[index].norms)
        if candidate.contested and not (flaw(candidate) or rewritten or job.grounds().is_reply):
            candidate.rejected = "contested"
            if may_rewrite:
                return {"rounds": rounds, "contested": candidate, "next_question": candidate.question}
        if run.settings.gate and not flaw(candidate):
            pair = job.pair_of(candidate)
            candidate.rejected = await contradiction(run, pair) or await objection(run, job.cultures[0], pair)
        if not flaw(candidate):
            if sample := await _deliver(run, job, _sample(state, run, candidate, index)):
                return {"sample": sample, "rounds": rounds}
            candidate.rejected = REJECTED_IN_REVIEW
    loser = order[0][1] if order else leader(rounds) or next((c for r in rounds for c in r.candidates), None)
    return {"reason": flaw(loser) if loser else "no usable answer", "rounds": rounds}


async def _deliver(run: Run, job: Job, sample: Sample) -> Sample | None:
    library = run.resources.library
    [kept] = await library.reviewed(job.cultures[0], [sample]) if job.alone else [sample]
    if kept and job.save:
        await library.save(job.cultures[0], [kept])
    return kept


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
        contested=candidate.contested or candidate.writer == writing.QUALIFIED,
        starting_question=state.job.question,
        round=index + 1,
        model=run.resources.writer.name,
        judges=[judge.name for judge in run.resources.judges],
        votes_from=sorted({vote.source for vote in candidate.votes if vote.probability is not None}),
        seed=run.settings.seed,
        brief=brief_id(state.job.brief),
        approved=state.job.approved,
        evidence=candidate.evidence,
    )
