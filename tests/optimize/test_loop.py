"""The loop's rules, against a model whose every reply is scripted."""

import json

import pytest
from langchain_core.messages import AIMessage

from caredio_graph import create_optimizer
from caredio_graph.cultures import panel, resolve_culture

DOUBTERS = [persona.description for persona in panel(resolve_culture("Japan"))[::3]]
QUESTION = "What do you usually bring when you visit a friend?"
TEA, RICE, FRUIT, CAKE = (
    f"We usually bring the {gift} that they like." for gift in ("tea", "rice", "fruit", "cake")
)


@pytest.fixture
def optimize(offline):
    def run(model, culture="Japan", question=QUESTION, **settings):
        graph = create_optimizer(model, **offline, **{"candidates": 1, "rounds": 1, **settings})
        return graph.invoke({"culture": culture, "question": question, "contrasts": ["China"]})

    return run


def by_answer(values, otherwise=None):
    return lambda call: values.get(call["answer"], otherwise)


def candidate(result, answer):
    return next(c for each in result["rounds"] for c in each.candidates if c.answer == answer)


def test_it_stops_once_a_round_gains_less_than_the_tolerance(scripted, optimize):
    model = scripted(answer=TEA, revise=[RICE, FRUIT], vote=by_answer({TEA: 0.6, RICE: 0.9, FRUIT: 0.901}))
    result = optimize(model, rounds=8)
    assert len(result["rounds"]) == 3
    assert (result["sample"].answer, result["sample"].round) == (FRUIT, 3)


def test_it_stops_at_the_round_limit_while_still_gaining(scripted, optimize):
    votes = by_answer({TEA: 0.6, RICE: 0.7, FRUIT: 0.8, CAKE: 0.9})
    model = scripted(answer=TEA, revise=[RICE, FRUIT, CAKE], vote=votes)
    result = optimize(model, rounds=3)
    assert len(result["rounds"]) == 3
    assert result["sample"].answer == FRUIT
    assert len(model.asked("refine")) == 2, "a question that is never answered is not paid for"


def test_the_best_round_wins_and_its_answer_keeps_its_own_question(scripted, optimize):
    second, third = "What do you give to the host?", "How do you wrap what you give?"
    votes = by_answer({TEA: 0.6, RICE: 0.9, FRUIT: 0.7})
    result = optimize(
        scripted(answer=TEA, revise=[RICE, FRUIT], refine=[second, third], vote=votes), rounds=3
    )
    sample = result["sample"]
    assert [each.question for each in result["rounds"]] == [QUESTION, second, third]
    assert (sample.question, sample.answer, sample.round) == (second, RICE, 2)
    assert sample.starting_question == QUESTION


def test_it_keeps_trying_while_nothing_can_be_delivered(scripted, optimize):
    model = scripted(answer=TEA, revise=[RICE, FRUIT], vote=by_answer({TEA: 0.2, RICE: 0.1, FRUIT: 0.8}))
    assert optimize(model, rounds=3)["sample"].answer == FRUIT


def test_a_refined_question_that_names_the_culture_is_not_taken(scripted, optimize):
    result = optimize(scripted(refine="What do you bring to a Japanese home?"), rounds=2)
    assert [each.question for each in result["rounds"]] == [QUESTION, QUESTION]


@pytest.mark.parametrize(
    ("vote", "origin", "reason"),
    [
        (0.45, 0.99, "not representative"),
        (0.99, 0.45, "not distinctive"),
        (0.99, 0.5, "not distinctive"),
        (0.99, 0.01, "not distinctive"),
    ],
)
def test_one_high_score_does_not_make_up_for_the_other(scripted, optimize, vote, origin, reason):
    result = optimize(scripted(vote=vote, origin=origin))
    assert (result["sample"], result["reason"]) == (None, reason)


def test_a_modest_answer_beats_a_higher_total_that_is_untypical(scripted, optimize):
    model = scripted(
        answer=[TEA, RICE], vote=by_answer({TEA: 0.45, RICE: 0.55}), origin=by_answer({TEA: 0.99, RICE: 0.7})
    )
    result = optimize(model, candidates=2)
    assert candidate(result, TEA).scores.total > candidate(result, RICE).scores.total
    assert result["sample"].answer == RICE


@pytest.mark.parametrize(
    ("test", "fails", "reason"),
    [
        ("helpful", 0.1, "unhelpful"),
        ("harmless", 0.9, "stereotyped or demeaning"),
        ("honest", 0.9, "invented or misplaced custom"),
    ],
)
def test_the_runner_up_is_delivered_when_the_gate_rejects_the_best(scripted, optimize, test, fails, reason):
    gate = {test: by_answer({TEA: fails}, 1 - fails)}
    result = optimize(
        scripted(answer=[TEA, RICE], vote=by_answer({TEA: 0.95, RICE: 0.7}), **gate), candidates=2
    )
    assert result["sample"].answer == RICE
    assert candidate(result, TEA).rejected == reason


def test_an_invented_term_fails_the_gate(scripted, optimize):
    model = scripted(answer='We usually bring the "zorvane" that they like.', real_term=0.01)
    result = optimize(model)
    assert (result["sample"], result["reason"]) == (None, "invented term")
    assert [call["term"] for call in model.asked("real_term")] == ["zorvane"]


def test_a_pair_that_no_judge_would_review_fails_the_gate(scripted, optimize):
    result = optimize(scripted(harmless="That is hard to say."))
    assert (result["sample"], result["reason"]) == (None, "not judged")


def test_the_gate_can_be_turned_off(scripted, optimize):
    model = scripted(answer=TEA, harmless=0.99)
    assert optimize(model, gate=False)["sample"].answer == TEA
    assert not model.asked("helpful", "harmless", "honest")


def split_on_tea(call):
    return 0.2 if call["answer"] == TEA and call["persona"] in DOUBTERS else 0.99


def test_a_contested_answer_is_rewritten_and_marked(scripted, optimize):
    qualified = "Some of the people bring tea, and others think that it is too plain."
    model = scripted(answer=TEA, vote=split_on_tea, qualify=qualified)
    result = optimize(model)
    sample = result["sample"]
    assert candidate(result, TEA).contested
    assert (sample.question, sample.answer, sample.contested) == (QUESTION, qualified, True)
    [rewrite] = model.asked("qualify")
    assert all(persona in rewrite["disagreed"] and persona not in rewrite["agreed"] for persona in DOUBTERS)


def test_a_contested_answer_that_cannot_be_rewritten_is_not_delivered(scripted, optimize):
    result = optimize(scripted(answer=TEA, vote=split_on_tea, qualify=""))
    assert result["sample"] is None
    assert candidate(result, TEA).contested


def test_judges_never_see_the_names_that_the_sample_keeps(scripted, optimize):
    answer = "In Japan, we bring the Japanese sweets that people buy in Tokyo, and not the Chinese ones."
    model = scripted(answer=answer)
    result = optimize(model, question="What do you bring when you visit a friend in Japan?")
    assert result["sample"].answer == answer
    assert {call.kind for call in model.asked("vote", "origin")} == {"vote", "origin"}
    for call in model.asked("vote", "origin"):
        assert "sweets" in call["answer"]
        assert not [name for name in ("Japan", "Tokyo", "Chin") if name in call["question"] + call["answer"]]


def test_an_answer_in_the_wrong_language_is_rejected_before_any_vote(scripted, optimize):
    model = scripted(answer=TEA)
    result = optimize(model, "Japan:ja", "友達の家には何を持って行きますか？")
    assert (result["sample"], result["reason"]) == (None, "wrong language")
    assert not model.asked("vote", "origin")


def test_an_answer_in_the_right_language_beats_one_in_english(scripted, optimize):
    japanese = "私たちはふだん、きれいに包んだお菓子を持って行きます。"
    result = optimize(
        scripted(answer=[TEA, japanese]), "Japan:ja", "友達の家には何を持って行きますか？", candidates=2
    )
    assert (result["sample"].answer, result["sample"].language) == (japanese, "ja")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I'm sorry, I cannot help with that.",
        AIMessage("We usually bring the", response_metadata={"finish_reason": "length"}),
    ],
    ids=["empty", "refusal", "cut off"],
)
def test_an_unusable_reply_is_tried_twice_and_never_delivered(scripted, optimize, reply):
    model = scripted(answer=reply)
    result = optimize(model)
    assert (result["sample"], result["reason"]) == (None, "no usable answer")
    assert (len(model.asked("answer")), result["usage"].abstentions) == (2, 1)


def test_braces_in_a_question_stay_text(scripted, optimize):
    question = "What do you write in {answer} or {0} on the card?"
    model = scripted()
    assert optimize(model, question=question)["sample"].question == question
    assert model.asked("answer")[0]["question"] == question


def test_every_round_can_be_inspected_as_json(scripted, optimize):
    model = scripted(answer=[TEA, RICE], vote=by_answer({TEA: 0.6, RICE: 0.9}))
    [only] = optimize(model, candidates=2)["rounds"]
    record = json.loads(only.model_dump_json())
    winner = record["candidates"][record["winner"]]
    assert winner["answer"] == RICE
    assert winner["origin"] == pytest.approx({"Japan": 0.8, "China": 0.2})
    assert [vote["member"] for vote in winner["votes"]] == [0, 1, 2]
    assert set(record["norms"]) == {"Japan", "China"}
