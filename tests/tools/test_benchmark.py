"""The baseline, its simulation, and what the benchmark counts."""

import asyncio
from statistics import correlation, fmean, linear_regression, stdev

import aiohttp
import pytest

from caredio_graph.models.prompts import DEFAULTS
from tools.benchmark import baseline, prompts
from tools.benchmark.client import Client
from tools.benchmark.compare import Pipeline, measure
from tools.benchmark.job import Job
from tools.benchmark.server import Server
from tools.stand_in import Simulation, truth
from tools.stand_in.languages import starting_question
from tools.stand_in.server import create_app, listening
from tools.stand_in.simulation import chance
from tools.stand_in.stats import Stats

# The authors' reply lengths are estimated from the most words that their prompts allow.
SIMULATION = Simulation(time_scale=0, reply_length=1)


@pytest.fixture(scope="module")
def run():
    """The rounds of a small pool, half of whose answers are flawed, and the answers delivered."""

    async def build():
        async with (
            listening(create_app(Simulation(time_scale=0, flawed=0.5))) as url,
            aiohttp.ClientSession() as session,
        ):
            client = Client(session, url, "stand-in", 0, asyncio.Semaphore(10))
            histories = await baseline.optimize(client, Job(pool=12))
            return histories, await baseline.select(client, histories, 4)

    return asyncio.run(build())


@pytest.fixture
def rounds(run):
    return [done for history in run[0] for done in history]


async def test_the_baseline_spends_what_the_authors_do():
    job = Job(pool=3, samples=2, concurrency=5)
    async with listening(create_app(SIMULATION)) as url:
        server = Server(url, SIMULATION)
        row = await asyncio.to_thread(asyncio.run, measure(Pipeline.BASELINE, server, job, {}))
        assert (await asyncio.to_thread(server.stats))["peak_at_once"] <= job.concurrency
    assert (row["calls"], row["embedding_calls"], row["delivered"]) == (58 * 3, 14 * 3 + 1, 2)
    assert row["prompt_tokens"] / 3 == pytest.approx(43_000, rel=0.1)
    assert row["reply_tokens"] / 3 == pytest.approx(10_000, rel=0.1)
    assert row["cost"] == row["prompt_tokens"] + 4 * row["reply_tokens"]
    assert set(row["kinds"]) == set(prompts.PROMPTS)
    assert not set(prompts.PROMPTS) & set(DEFAULTS)


def test_merging_and_selecting_each_beat_unselected_answers(run):
    def quality(answers):
        return fmean(truth(answer, "Japan").quality for answer in answers)

    histories, delivered = run
    unselected = quality(answer for first, _ in histories for answer in first.candidates)
    assert quality(delivered) > quality(last.answer for _, last in histories) > unselected


def test_the_second_round_answers_a_refined_question(run):
    assert all(starting_question(last.question) == (first.question, 1) for first, last in run[0])


def test_splitting_and_merging_lose_nothing(rounds):
    offsets = []
    for done in rounds:
        for answer, texts in zip(done.candidates, done.split_answers[3:], strict=True):
            whole, points = truth(answer, "Japan"), [truth(text, "Japan") for text in texts]
            assert fmean(point.quality for point in points) == pytest.approx(whole.quality, abs=0.05)
            assert [point.flaw for point in points if point.flaw] == ([whole.flaw] if whole.flaw else [])
            offsets += [point.typicality - whole.typicality for point in points]
        merged, points = truth(done.answer, "Japan"), [truth(point.text, "Japan") for point in done.merged]
        assert merged.quality == pytest.approx(fmean(point.quality for point in points), abs=0.051)
        assert bool(merged.flaw) == any(point.flaw for point in points)
    assert stdev(offsets) == pytest.approx(SIMULATION.point_spread, rel=0.15)


def test_distance_tells_distinctiveness_about_as_well_as_a_judge(rounds):
    points, rng = [point for done in rounds for point in done.points], chance("judge")
    true = [truth(point.text, "Japan").distinctiveness for point in points]
    judged = [rng.gauss(value, SIMULATION.judge_noise) for value in true]
    distances = [point.distance for point in points]
    assert correlation(true, distances) == pytest.approx(correlation(true, judged), abs=0.1)
    assert linear_regression(true, distances).intercept == pytest.approx(baseline._FAR, abs=0.025)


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
