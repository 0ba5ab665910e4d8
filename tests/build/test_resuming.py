"""The same request gives the same dataset, whatever happens on the way."""

import asyncio
import itertools
import json
import threading

import pytest
from aiohttp import web

from caredio_graph import CaredioError, create_builder
from caredio_graph.optimize.state import GROUP
from tools.stand_in.simulation import hashed

# Three groups of questions, and then two groups of answers.
REQUEST = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 8, "pool": 20}
AT_ONCE = 4


@pytest.fixture
def undisturbed(builder, stand_in, tmp_path):
    """The result in a workspace of its own, one request at a time."""
    result = builder(workspace=tmp_path / "undisturbed", concurrency=1).invoke(REQUEST)
    assert result["dataset"] and result["reports"][0].questions > 2 * GROUP
    assert stand_in.stats()["peak_at_once"] == 1
    stand_in.reset()
    return result


def test_a_rerun_gives_the_same_dataset_with_no_call(builder, stand_in):
    first = builder().invoke(REQUEST)
    stand_in.reset()
    again = builder().invoke(REQUEST)
    assert (again["dataset"], again["reports"]) == (first["dataset"], first["reports"])
    assert len(first["dataset"]) == 8
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == again["usage"].calls == 0


def test_the_order_in_which_replies_arrive_changes_nothing(builder, stand_in, undisturbed):
    async def shuffle(call):
        await asyncio.sleep(hashed(call.text) % 100 / 1000)

    stand_in.intercept = shuffle
    result = builder(concurrency=32).invoke(REQUEST)
    assert (result["dataset"], result["reports"]) == (undisturbed["dataset"], undisturbed["reports"])


@pytest.mark.parametrize("share", [0.05, 0.4, 0.9])
def test_a_build_that_runs_out_of_quota_continues_later(builder, stand_in, undisturbed, share):
    calls, needed = itertools.count(), undisturbed["usage"].calls

    async def quota(call):
        error = {"message": "You exceeded your current quota.", "code": "insufficient_quota"}
        return web.json_response({"error": error}, status=429) if next(calls) >= share * needed else None

    stand_in.intercept = quota
    with pytest.raises(CaredioError, match="quota"):
        builder(concurrency=AT_ONCE).invoke(REQUEST)
    stand_in.intercept = None
    assert builder().invoke(REQUEST)["dataset"] == undisturbed["dataset"]
    assert stand_in.stats()["calls"] <= needed + 2 * AT_ONCE


async def test_a_running_build_refuses_a_copy_and_continues_once_cancelled(builder, stand_in, undisturbed):
    voting, release = threading.Event(), threading.Event()

    async def hold_the_votes(call):
        if call.kind == "panel":
            voting.set()
            while not release.is_set():  # noqa: ASYNC110 (the event is another thread's)
                await asyncio.sleep(0.01)
            return web.Response(status=503)
        return None

    stand_in.intercept = hold_the_votes
    running = asyncio.create_task(builder(concurrency=AT_ONCE).ainvoke(REQUEST))
    try:
        assert await asyncio.to_thread(voting.wait, 120)
        with pytest.raises(CaredioError, match="already running"):
            await builder().ainvoke(REQUEST)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
    finally:
        stand_in.intercept = None
        release.set()
    resumed = await builder().ainvoke(REQUEST)
    assert resumed["dataset"] == undisturbed["dataset"]
    assert 0 < resumed["usage"].calls < undisturbed["usage"].calls


def test_another_seed_gives_new_data_and_leaves_the_first_repeatable(builder):
    first, other = (builder(seed=seed, rounds=1).invoke(REQUEST)["dataset"] for seed in (0, 1))
    assert other
    assert not {sample.answer for sample in first} & {sample.answer for sample in other}
    assert builder(rounds=1).invoke(REQUEST)["dataset"] == first


def test_the_workspace_keeps_what_a_build_cost_when_it_is_repeated(remote):
    builder = create_builder(**remote)
    paid, _ = (builder.invoke({"cultures": ["Japan", "India"], "samples": 2})["usage"] for _ in range(2))
    kept = [
        json.loads(path.read_bytes())["usage"] for path in remote["workspace"].glob("datasets/*.build.json")
    ]
    assert len(kept) == 2
    assert sum(usage["calls"] for usage in kept) == pytest.approx(paid.calls, abs=1)
