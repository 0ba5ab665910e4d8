"""Answers that are bound by evidence, a brief or an approved answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph import CultureStore, create_builder, create_optimizer, create_scorer
from caredio_graph.judges.facts import figures, wrong_figure
from caredio_graph.judges.pair import Grounds, Pair

QUESTION = "Should diners tip waiters?"
NOTE = 'Diners should never tip waiters, bar "kokorozuke".'
BRIEF = "You help a tea shop's customers. Returns take 30 days."
REQUEST = {"culture": "Japan", "question": QUESTION}


@pytest.fixture
def optimize(offline):
    return lambda model, **request: create_optimizer(model, **offline, candidates=1, rounds=2).invoke(
        REQUEST | request
    )


@pytest.fixture
def evidence(offline):
    store = CultureStore(**offline)
    store.add([NOTE, "Volcanoes heat outdoor baths."], "Japan")
    store.add(["Diners tip waiters a tenth."], "India")


def test_writer_and_judges_see_the_relevant_evidence_and_the_sample_cites_it(optimize, scripted, evidence):
    model = scripted()
    assert [each.text for each in optimize(model)["sample"].evidence] == [NOTE]
    for kind in ("claims", "refine", "shares", "panel", "answer", "check"):
        assert model.items(kind)[0]["people_say"] == [NOTE]
    assert not any("Volcanoes" in call.text or "a tenth" in call.text for call in model.calls)


def test_an_answer_against_the_evidence_is_rejected(optimize, scripted, evidence):
    model = scripted(check={"fault": "contradicts the evidence"})
    assert optimize(model)["reason"] == "contradicts the evidence"


def test_scoring_shows_the_panel_the_evidence(scripted, offline, evidence):
    model, pairs = scripted(), [{"question": QUESTION, "answer": "Never."}]
    [pair] = create_scorer(model, **offline).invoke({"culture": "Japan", "pairs": pairs})["scored"]
    assert model.items("panel")[0]["people_say"] == [NOTE]
    assert pair.evidence[0]["text"] == NOTE


def test_new_evidence_makes_a_new_build_which_then_repeats(scripted, offline):
    builder = create_builder(scripted(), **offline)
    request = {"cultures": ["Japan"], "samples": 1, "questions": [QUESTION]}
    assert builder.invoke(request)["dataset"][0].evidence == []
    CultureStore(**offline).add([NOTE], "Japan")
    second, third = builder.invoke(request), builder.invoke(request)
    assert second["dataset"][0].evidence[0].text == NOTE
    assert (third["dataset"], third["usage"].calls) == (second["dataset"], 0)


def test_a_brief_gives_the_assistants_reply_and_an_apology_is_no_refusal(optimize, scripted):
    model = scripted(replies={"replies": ["I'm sorry for the trouble. Returns take 30 days."]})
    sample = optimize(model, brief=BRIEF)["sample"]
    assert sample.answer.startswith("I'm sorry") and sample.brief and sample.neighbour
    assert all(BRIEF in model.asked(kind)[0].text for kind in ("replies", "check"))
    assert not model.asked("answer", "claims", "shares", "panel")


@pytest.mark.parametrize("small_model", [False, True])
@pytest.mark.parametrize(
    ("reply", "request_", "reason"),
    [
        ("Thank you for asking. Returns take 60 days.", {}, "invented figure"),
        ("Thank you for asking. You can return it.", {"approved": "In 45 days."}, "drops a fact"),
    ],
)
def test_a_replys_figures_are_held_to_its_facts(offline, scripted, small_model, reply, request_, reason):
    graph = create_optimizer(
        scripted(replies={"replies": [reply]}, small_replies={"replies": [reply]}),
        **offline,
        small_model=small_model,
    )
    assert graph.invoke(REQUEST | {"brief": BRIEF} | request_)["reason"] == reason


def test_the_check_sees_the_approved_answer(optimize, scripted):
    model = scripted(check={"fault": "drops a fact"})
    assert optimize(model, approved="Keep the receipt with you.")["reason"] == "drops a fact"
    assert model.items("check")[0]["approved"] == "Keep the receipt with you."


def denies(call):
    return 0.9 if call["fact"].startswith("Not so") else 0.1


@pytest.mark.parametrize(
    ("script", "request_", "reason"),
    [
        ({"keeps_fact": denies}, {}, "contradicts the brief"),
        ({"keeps_fact": 0.1}, {"approved": "Keep the receipt with you."}, "drops a fact"),
        ({"keeps_fact": 0.9, "contradicts": 0.1}, {}, None),  # it only shares words with a fact's opposite
    ],
)
def test_a_small_judge_reads_one_fact_at_a_time(offline, scripted, script, request_, reason):
    graph = create_optimizer(scripted(**script), **offline, small_model=True)
    assert graph.invoke(REQUEST | {"brief": BRIEF} | request_)["reason"] == reason


def test_kept_questions_stay_as_they_are_however_alike(scripted, offline):
    rows = [
        {"question": f"Can I return the green tea in box {n}?", "answer": f"Within {n} days."} for n in (7, 9)
    ]
    model = scripted(
        replies=lambda item: {"replies": [f"Thank you. {item.get('approved', 'It is on the way to you.')}"]}
    )
    request = {
        "cultures": ["Japan"],
        "samples": 3,
        "questions": [*rows, rows[0], "Où est ma commande de thé ?"],
    }
    output = create_builder(model, **offline).invoke(request | {"keep_questions": True, "brief": BRIEF})
    assert {s.question: s.answer.split(". ")[-1] for s in output["dataset"]} == {
        **{row["question"]: row["answer"] for row in rows},
        "Où est ma commande de thé ?": "It is on the way to you.",
    }
    assert not model.asked("refine", "refine_message", "localise")


def test_a_brief_alone_gives_topics_and_messages(scripted, offline):
    model = scripted(brief_topics={"topics": ["Returns", "Delivery"]})
    output = create_builder(model, **offline).invoke({"cultures": ["Japan"], "samples": 4, "brief": BRIEF})
    assert sorted(sample.topic for sample in output["dataset"]) == ["Delivery"] * 2 + ["Returns"] * 2
    assert not model.asked("questions", "answer")


@settings(derandomize=True)
@given(st.integers(25, 10**9), st.sampled_from([",", ".", " ", "'", ""]), st.sampled_from("0０٠०"))
def test_a_number_is_the_same_in_any_script_and_grouping(number, separator, zero):
    digits = {ord("0") + n: ord(zero) + n for n in range(10)}
    written = f"{number:,}".replace(",", separator).translate(digits)
    assert figures(f"It costs {written}.") == figures(str(number)) != figures(str(number + 1))


def test_links_count_as_figures_and_list_numbers_do_not():
    assert figures("1. See https://shop.example/a1.\n2. Mail Help@shop.example.") == {
        "https://shop.example/a1",
        "help@shop.example",
    }


@pytest.mark.parametrize(("one", "other"), [("5 pm", "17 h"), ("10,000 yen", "1万円"), ("two days", "2日")])
def test_a_localised_figure_is_the_same_figure(one, other):
    assert wrong_figure(Pair("", other, Grounds(approved=one))) is None


def test_a_reply_need_not_be_distinctive_but_must_suit(optimize, scripted):
    assert optimize(scripted(tone_shares={"shares": 10}), brief=BRIEF)["sample"].scores.distinctiveness < 0
    assert (
        optimize(scripted("other", tone_panel={"shares": 10}), brief=BRIEF)["reason"] == "not representative"
    )


def test_a_note_that_only_an_answer_resembles_reaches_the_next_rounds_writers(optimize, scripted, evidence):
    model = scripted(claims={"claims": ["Volcanoes heat the outdoor baths."]})
    output = optimize(model, question="How do you relax?")["rounds"]
    assert [[e.text for e in each.evidence] for each in output] == [[], ["Volcanoes heat outdoor baths."]]
