"""Which questions of a build go on, and which claims get an answer."""

import json

import pytest

from caredio_graph import create_builder, create_reviewer

THINGS = ["shoes", "gifts", "meals", "debts", "exams", "bosses", "guests", "graves"]
QUESTIONS = [f"What should I do about the {thing}?" for thing in THINGS]
REQUEST = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 1, "questions": QUESTIONS}


def place(text):
    return next(place for place, thing in enumerate(THINGS) if thing in text)


def ranked(scripted, claim=lambda thing: f"Mind {thing}.", **script):
    """A model by which the earlier questions have the better claims."""
    return scripted(
        claims=lambda item: {"claims": [claim(THINGS[place(item["question"])])]},
        **{"shares": lambda item: {"shares": 95 - 4 * place(item["question"])}} | script,
    )


def courses(result, workspace):
    path = (workspace / result["reports"][0].dataset).with_suffix(".rounds.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_every_question_gets_two_rounds_and_only_the_promising_a_third(scripted, offline):
    def refine(item):
        last = item["tried"][-1]
        return {"question": last["question"], "claims": [f"{last['claims'][0]['claim']} More."]}

    def shares(item):
        return {"shares": 72 - 2 * place(item["question"]) + 10 * item["claims"][0].count("More")}

    result = create_builder(ranked(scripted, refine=refine, shares=shares), **offline).invoke(REQUEST)
    found = [(len(each["rounds"]), each["stopped"]) for each in courses(result, offline["workspace"])]
    assert found == [(3, "round limit")] * 2 + [(2, "screened out")] * 6
    assert result["reports"][0].stopped == {"screened out": 6, "round limit": 2}


def test_most_questions_stop_by_tolerance_and_cost_few_calls(remote):
    result = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 16})
    [report] = result["reports"]
    assert report.stopped["tolerance"] > report.questions / 2
    assert sum(report.stopped.values()) == report.questions
    assert result["usage"].calls <= 8 * report.questions
    assert 1 <= report.panel_effective_size <= 15


def test_a_group_shares_each_call_and_only_winners_get_an_answer(scripted, offline):
    model = ranked(scripted)
    result = create_builder(model, **offline, rounds=1).invoke(REQUEST)
    assert [len(call.items) for call in model.asked("claims", "shares")] == [8, 8]
    assert [item["question"] for item in model.items("answer")] == QUESTIONS[:2]
    assert (result["dataset"][0].question, result["reports"][0].dropped) == (QUESTIONS[0], {"outscored": 7})


def test_the_next_claims_get_answers_when_the_best_ones_fail(scripted, offline):
    model = ranked(scripted, check=lambda item: {"fault": "unhelpful"} if place(item["question"]) < 3 else {})
    result = create_builder(model, **offline, rounds=1).invoke(REQUEST)
    assert [sample.question for sample in result["dataset"]] == [QUESTIONS[3]]
    assert result["reports"][0].dropped["unhelpful"] == 3


SAME = [{"custom": "care", "ids": [2, 1, 99]}]


@pytest.mark.parametrize("looks", [(SAME, []), ([], SAME)], ids=["seen at once", "seen among the finalists"])
def test_no_two_samples_rest_on_one_claim(scripted, offline, looks):
    model = ranked(scripted, repeats=[{"groups": groups} for groups in looks])
    result = create_builder(model, **offline, rounds=1).invoke(REQUEST | {"samples": 2, "pool": 5})
    assert [sample.question for sample in result["dataset"]] == [QUESTIONS[0], QUESTIONS[2]]
    assert result["reports"][0].dropped == {"outscored": 2, "repeated claim": 1}
    assert courses(result, offline["workspace"])[1]["reason"] == "repeated claim"


def test_a_question_that_loses_its_custom_falls_back_on_another_rounds_claim(scripted, offline):
    def shares(item):
        return {"shares": (95 if "mother" in item["claims"][0] else 75) - place(item["question"])}

    def refine(item):
        return {"question": item["tried"][0]["question"], "claims": ["Ask your mother."]}

    model = ranked(scripted, refine=refine, shares=shares)
    result = create_builder(model, **offline, rounds=2).invoke(REQUEST | {"samples": 3})
    found = [(sample.claims[0].text, sample.round) for sample in result["dataset"]]
    assert found == [("Ask your mother.", 2), ("Mind gifts.", 1), ("Mind meals.", 1)]
    assert (
        courses(result, offline["workspace"])[1]["rounds"][1]["candidates"][0]["rejected"] == "repeated claim"
    )


def test_the_very_same_claim_is_a_repeat_whatever_the_judge_says_unless_questions_are_kept(scripted, offline):
    builder = create_builder(
        ranked(scripted, lambda _: "Ask your mother.", repeats="No idea."), **offline, rounds=1
    )
    assert len(builder.invoke(REQUEST | {"samples": 8})["dataset"]) == 1
    assert len(builder.invoke(REQUEST | {"samples": 8, "keep_questions": True})["dataset"]) == 8


def test_a_claim_that_a_reviewer_rejected_does_not_return_in_other_words(scripted, offline):
    builder = create_builder(ranked(scripted), **offline, rounds=1)
    [first] = builder.invoke(REQUEST)["dataset"]
    create_reviewer(**offline).invoke(
        {"culture": "Japan", "verdicts": [{"id": first.id, "verdict": "reject"}]}
    )
    rebuilt = builder.invoke(REQUEST, context={"voice": "member", "answer_words": 20})
    assert [sample.question for sample in rebuilt["dataset"]] == [QUESTIONS[1]]


def test_the_full_method_asks_every_member_about_every_claim(builder, remote):
    request = {"cultures": ["Japan"], "samples": 1, "pool": 6}
    found = courses(builder(exhaustive=True, rounds=3).invoke(request), remote["workspace"])
    assert {len(c["votes"]) for each in found for one in each["rounds"] for c in one["candidates"]} == {15}
    assert "screened out" not in {each["stopped"] for each in found}
