"""Screening spends less than the full method, and a dry run says how much."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph import Settings, create_builder
from caredio_graph.build import screening
from caredio_graph.cultures import panel, resolve_culture

REQUEST = {"cultures": ["Japan"], "samples": 2, "pool": 12}
QUESTIONS = [
    "What do you bring when you visit a friend?",
    "How do you greet the people at work?",
    "Who pays for a meal with your colleagues?",
    "When do you take off your shoes?",
]
ONE_OF_FOUR = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 1, "questions": QUESTIONS}


def traces_of(result, workspace):
    path = (workspace / result["reports"][0].dataset).with_suffix(".rounds.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 20_000), st.integers(1, 5_000), st.integers(1, 8))
def test_the_field_narrows_from_the_pool_and_always_holds_enough(pool, wanted, rounds):
    sizes = [
        screening.field(pool, wanted, step, Settings.read(rounds=rounds)) for step in range(1, rounds + 2)
    ]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == pool
    assert sizes[-1] >= min(pool, wanted)


def test_later_rounds_go_to_the_most_promising_questions(scripted, offline):
    def vote(call):
        return next(p for word, p in (("shoes", 0.95), ("greet", 0.8), ("", 0.6)) if word in call["question"])

    model = scripted(vote=vote)
    result = create_builder(model, **offline, rounds=2).invoke(ONE_OF_FOUR)
    assert {call["question"] for call in model.asked("refine")} == {QUESTIONS[1], QUESTIONS[3]}
    assert result["dataset"][0].starting_question == QUESTIONS[3]
    assert result["reports"][0].dropped["screened out"] == 2
    reasons = [trace["reason"] for trace in traces_of(result, offline["workspace"])]
    assert reasons == ["screened out", None, "screened out", None]


def test_screened_out_questions_return_when_the_finalists_fail(scripted, offline):
    def on_shoes(yes, no):
        return lambda call: yes if "shoes" in call["question"] else no

    model = scripted(vote=on_shoes(0.6, 0.9), harmless=on_shoes(0.1, 0.9))
    result = create_builder(model, **offline, rounds=2).invoke(ONE_OF_FOUR)
    assert [sample.starting_question for sample in result["dataset"]] == [QUESTIONS[3]]


def test_many_passes_fit_the_low_recursion_limit_of_batch(scripted, offline):
    questions = [f"What do you do about thing{n}, item{n} and part{n}?" for n in range(30)]
    graph = create_builder(scripted(harmless=0.9), **offline, candidates=1)
    [result] = graph.batch([ONE_OF_FOUR | {"questions": questions}])
    assert result["reports"][0].dropped == {"stereotyped or demeaning": 30}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ({"vote": lambda call: 0.9 if "anthropologist" in call["persona"] else 0.1}, "not representative"),
        ({"origin": lambda call: 0.01 if call["options"].startswith("A. Japan") else 0.9}, "not distinctive"),
    ],
)
def test_nothing_is_delivered_on_a_glance(scripted, offline, script, reason):
    result = create_builder(scripted(**script), **offline, rounds=1).invoke(ONE_OF_FOUR)
    assert (result["dataset"], result["reports"][0].dropped) == ([], {reason: 4})


def test_a_finalist_that_splits_the_panel_is_rewritten(scripted, offline):
    doubters = [persona.description for persona in panel(resolve_culture("Japan"))[::3]]

    def vote(call):
        return 0.2 if call["persona"] in doubters and not call["answer"].startswith("Some") else 0.99

    [sample] = create_builder(scripted(vote=vote), **offline, rounds=1).invoke(ONE_OF_FOUR)["dataset"]
    assert sample.contested
    assert sample.answer.startswith("Some of the people")


def test_the_full_method_asks_every_member_about_every_candidate_of_every_question(builder, remote):
    result = builder(exhaustive=True).invoke(REQUEST | {"pool": 5})
    rounds = [each for trace in traces_of(result, remote["workspace"]) for each in trace["rounds"][:2]]
    assert [len(each["candidates"]) for each in rounds] == [2] * 10
    assert {len(c["votes"]) for each in rounds for c in each["candidates"] if c["origin"]} == {15}
    assert builder(seed=1).invoke(REQUEST | {"pool": 5})["usage"].calls < result["usage"].calls / 2


@pytest.mark.parametrize(
    ("cultures", "options"),
    [
        (["Japan"], {}),
        (["Japan", "China"], {"model": "openai:stand-in-no-logprobs", "answer_words": 45}),
        (["Mexico:es"], {"judge": ["openai:one", "openai:two"], "rounds": 2}),
    ],
)
def test_a_dry_run_calls_nothing_and_comes_within_a_quarter(remote, stand_in, cultures, options):
    graph = create_builder(**remote | options, price="1/4")
    request = {"cultures": cultures, "samples": 8 // len(cultures)}
    estimate = graph.invoke(request | {"dry_run": True})["estimate"]
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0
    assert not remote["workspace"].exists()
    result = graph.invoke(request)
    assert result["estimate"] is None
    for measure in ("calls", "tokens", "cost"):
        assert getattr(estimate, measure) == pytest.approx(getattr(result["usage"], measure), rel=0.25)
