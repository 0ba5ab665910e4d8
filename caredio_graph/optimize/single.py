"""The first and last steps for a question on its own, with no build to heed reviews and store the sample."""

from collections.abc import Sequence

from caredio_graph.optimize import answers
from caredio_graph.optimize.method import Method
from caredio_graph.optimize.ranking import best
from caredio_graph.optimize.state import Inquiry, Job, OptimizeInput, Seed
from caredio_graph.records import Reason
from caredio_graph.runtime import Run, Update

# The most answers that are written for one question.
_TRIES = 4


async def prepare(request: OptimizeInput, run: Run) -> Update:
    """Resolve the cultures, and check the store and the models before any spending."""
    cultures = await run.resources.resolve(request.culture, request.contrasts)
    job = Job(
        cultures=cultures,
        as_of=await run.resources.journal.first_seen(cultures[0].spec, request.question, run.settings.seed),
        evidence_as_of=await run.resources.library.open(cultures[0]),
        brief=request.brief,
        is_reply=bool(request.brief or request.approved),
        keep_question=request.keep_question or bool(request.approved),
        save=request.save,
    )
    await run.resources.connect()
    run.report("rounds", 0, run.settings.rounds)
    seed = Seed(text=request.question, topic=request.topic, approved=request.approved)
    return {**dict(Inquiry.of(seed)), "job": job, "resolved": request.culture}


async def finish(inquiries: Sequence[Inquiry], method: Method) -> None:
    """Write a full answer from the best claim of any round, and check it. If it fails, try again."""
    [inquiry], culture, library = inquiries, method.job.cultures[0], method.run.resources.library
    for _ in range(_TRIES):
        winner = best(inquiry.rounds)
        await answers.finish(inquiries, method)
        if winner and inquiry.sample:
            [inquiry.sample] = await library.reviewed(culture, [inquiry.sample])
            if not inquiry.sample:
                winner[1].rejected = inquiry.reason = Reason.REJECTED_IN_REVIEW
        if inquiry.sample or not best(inquiry.rounds):
            break
    if inquiry.sample and method.job.save:
        await library.save(culture, [inquiry.sample])
