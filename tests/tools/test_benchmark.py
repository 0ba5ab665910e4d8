"""The baseline, and what the benchmark counts."""

import asyncio

import pytest

from caredio_graph.models.prompts import DEFAULTS
from tools.benchmark import prompts
from tools.benchmark.compare import Pipeline, measure
from tools.benchmark.job import Job
from tools.benchmark.server import Server
from tools.stand_in import Simulation, baseline
from tools.stand_in.stats import Stats


@pytest.fixture
def measured(remote, stand_in):
    server = Server(stand_in.url, Simulation(time_scale=0))
    return lambda pipeline, job: asyncio.run(measure(pipeline, server, job, {}))


def test_the_baseline_spends_what_the_authors_do(measured, stand_in, monkeypatch):
    # The authors' reply lengths are estimated from the most words that their prompts allow.
    monkeypatch.setattr(baseline, "SHARE_OF_LIMIT", 1)
    job = Job(pool=3, samples=2, concurrency=5)
    row = measured(Pipeline.BASELINE, job)
    assert stand_in.stats()["peak_at_once"] <= job.concurrency
    assert (row["calls"], row["embedding_calls"], row["delivered"]) == (58 * 3, 14 * 3 + 1, 2)
    assert row["prompt_tokens"] / 3 == pytest.approx(43_000, rel=0.1)
    assert row["reply_tokens"] / 3 == pytest.approx(10_000, rel=0.1)
    assert row["cost"] == row["prompt_tokens"] + 4 * row["reply_tokens"]
    assert set(row["kinds"]) == set(prompts.PROMPTS)
    assert not set(prompts.PROMPTS) & set(DEFAULTS)


def test_a_build_takes_at_most_eight_calls_a_question_and_a_tenth_of_the_baselines_cost(measured):
    job, few = Job(pool=96, samples=32), Job(pool=4, samples=1)
    ours, theirs = measured(Pipeline.OURS, job), measured(Pipeline.BASELINE, few)
    assert ours["delivered"] == job.samples
    assert ours["calls_a_question"] <= 8
    assert ours["cost"] / job.pool <= theirs["cost"] / few.pool / 10


def test_the_pool_is_distinct_and_seeded():
    pool = Job().questions()
    assert len(set(pool)) == 600
    assert pool == Job().questions() != Job(seed=1).questions()


def test_busy_time_adds_up_requests_and_the_span_holds_the_gaps_between_them():
    # Two requests overlap from 10 to 14 and from 11 to 13, and a third runs from 18 to 20.
    stats = Stats(iter([10, 11, 13, 14, 18, 20]).__next__)
    with stats.serving(), stats.serving():
        pass
    with stats.serving():
        pass
    assert (stats.report()["busy_seconds"], stats.report()["span_seconds"]) == (8, 10)
    stats.reset()
    assert not any(stats.report().values())
