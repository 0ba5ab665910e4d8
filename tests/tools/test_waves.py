"""A build waits for at most sixteen waves of chat calls, however many samples it has."""

import asyncio
import json
import time

import pytest

from caredio_graph import create_builder
from tools.benchmark.waves import UNLIMITED, LockStepModel, waves_of

MOST_WAVES = 16


class HardToPlease(LockStepModel):
    """Turns down every other answer of a check, so that one pass of answers is not enough."""

    def reply(self, request):
        kind, message = super().reply(request)
        if kind == "check":
            reviews = json.loads(message.text)["items"]
            reviews[::2] = [review | {"fault": "unhelpful"} for review in reviews[::2]]
            message.content = json.dumps({"items": reviews})
        return kind, message


def test_a_wave_holds_the_calls_that_wait_for_no_other_however_late_they_come():
    model = LockStepModel()

    async def chain(length, delay):
        for _ in range(length):
            await asyncio.to_thread(time.sleep, delay)
            await model.ainvoke("Hello")

    waves = waves_of(lambda: asyncio.gather(chain(3, 0), chain(2, 0.05), chain(1, 0.1)))
    assert [wave.total() for wave in waves] == [3, 2, 1]


@pytest.mark.parametrize("brief", ["", "You help the guests of a small hotel."], ids=["advice", "brief"])
@pytest.mark.parametrize(("model", "passes"), [(LockStepModel, 1), (HardToPlease, 2)])
def test_a_build_has_at_most_sixteen_waves(offline, model, passes, brief):
    builder = create_builder(model(), concurrency=UNLIMITED, **offline)
    waves = waves_of(lambda: builder.ainvoke({"cultures": ["Japan"], "samples": 24, "brief": brief}))
    assert len(waves) <= MOST_WAVES
    # The count is of the longest path: three rounds, and at least this many passes of answers.
    assert sum(bool({"shares", "tone_shares"} & set(wave)) for wave in waves) == 3
    assert sum("check" in wave for wave in waves) >= passes
