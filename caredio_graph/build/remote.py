"""A build whose questions go through the loop on a server's workers."""

import uuid
import zlib

from caredio_graph import records
from caredio_graph.build import nodes
from caredio_graph.build.handover import Delivery, Order, Surveyor
from caredio_graph.build.jobs import connected
from caredio_graph.build.state import BuildInput, BuildState
from caredio_graph.optimize.method import OwnParts
from caredio_graph.optimize.state import Assignment, GroupOutput
from caredio_graph.records import InputError, Usage, digest
from caredio_graph.runtime import Run, Update


def _heed(delivery: Delivery) -> GroupOutput | None:
    outcome = delivery.outcome
    assert outcome is not None
    if outcome.problem:
        raise getattr(records, outcome.kind)(f"A worker says: {outcome.problem}")
    return outcome.result and outcome.result.model_copy(update={"usage": delivery.usage})


class Workers:
    """Stands in for two of the build's nodes."""

    def __init__(self, surveyor: Surveyor, own: OwnParts) -> None:
        self._own = own
        self._surveyor = surveyor

    async def prepare(self, request: BuildInput, run: Run) -> Update:
        """Check, before any chat call, that the server would do what this process would."""
        if request.dry_run:
            return await nodes.prepare(request, run, self._own)
        if run.settings.capped:
            raise InputError(
                "--max-cost and --max-tokens cannot be kept with --server, since its workers spend on their "
                "own. Run without them: --dry-run estimates the cost, and the server's CAREDIO_MAX_TOKENS "
                "caps each step."
            )
        for culture in request.cultures:  # a misspelling need not wait for the queue
            await run.resources.resolve(culture, request.contrasts)
        key, order = uuid.uuid4().hex, Order(setup=await self._surveyor.setup(run))
        async with connected(run.settings) as jobs:
            delivery = await jobs.run(key, order, seconds=run.settings.timeout, retries=1)
            await jobs.forget(key)
        _heed(delivery)
        return {**await nodes.prepare(request, run, self._own), "usage": delivery.usage}

    async def optimize(self, state: BuildState, run: Run) -> Update:
        """Run each step as a job, unless the journal has its result."""
        settings, journal, setup = run.settings, run.resources.journal, await self._surveyor.setup(run)

        async def loop(assignment: Assignment) -> GroupOutput:
            key = digest("step", setup.settings, setup.hashes, assignment.model_dump(mode="json"))
            if known := await journal.get(key):
                output = GroupOutput.model_validate_json(zlib.decompress(known[key]))
                output.usage = Usage(replayed=output.usage.calls + output.usage.replayed)
                return output
            order = Order(setup=setup, assignment=assignment)
            delivery = await jobs.run(key, order, seconds=settings.server_timeout, retries=settings.retries)
            try:
                result = _heed(delivery)
                assert result is not None
                await journal.put({key: zlib.compress(result.model_dump_json().encode())})
                return result
            finally:
                await jobs.forget(key)

        async with connected(settings) as jobs:
            return await nodes.optimize(state, run, self._own, loop)
