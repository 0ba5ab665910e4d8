"""The loop's rules, against a large model whose every reply is scripted."""

import json

import pytest
from langchain_core.messages import AIMessage

from caredio_graph import KnowledgeWriter, ShareAssessor, create_optimizer
from caredio_graph.judges.assessor import Placing
from caredio_graph.records import Round

QUESTION = "What should I bring when I visit a friend?"
SECOND, THIRD = "What should I give to the host?", "How should I wrap what I give?"
TEA, RICE, FRUIT, CAKE = (f"Bring the {gift} that they like." for gift in ("tea", "rice", "fruit", "cake"))


@pytest.fixture
def optimize(offline):
    def run(model, culture="Japan", question=QUESTION, request=None, **settings):
        graph = create_optimizer(model, **offline, **{"candidates": 2, "rounds": 1, **settings})
        return graph.invoke(
            {"culture": culture, "question": question, "contrasts": ["China"], **(request or {})}
        )

    return run


def by_claim(shares):
    return lambda item: {"shares": [shares[claim] for claim in item["claims"]]}


def rounds_of(scripted, shares, questions=(SECOND, THIRD, SECOND), **script):
    """A model that gives these claims, one a round."""
    first, *later = shares
    refine = [{"question": q, "claims": [claim]} for q, claim in zip(questions, later, strict=False)]
    return scripted(claims={"claims": [first]}, refine=refine, shares=by_claim(shares), **script)


def candidate(result, claim):
    return next(c for each in result["rounds"] for c in each.candidates if c.answer == claim)


def test_it_stops_once_a_round_gains_less_than_the_tolerance(scripted, optimize):
    result = optimize(rounds_of(scripted, {TEA: 65, RICE: 85, FRUIT: 86, CAKE: 99}), rounds=8)
    assert (len(result["rounds"]), result["stopped"], result["sample"].stopped) == (
        3,
        "tolerance",
        "tolerance",
    )
    assert (result["sample"].claims[0].text, result["sample"].round) == (FRUIT, 3)


def test_it_stops_at_the_round_limit_while_still_gaining(scripted, optimize):
    model = rounds_of(scripted, {TEA: 60, RICE: 70, FRUIT: 80, CAKE: 90})
    result = optimize(model, rounds=3)
    assert (result["sample"].claims[0].text, result["stopped"]) == (FRUIT, "round limit")
    assert len(model.asked("refine")) == 2, "a question that is never answered is not paid for"


def test_only_the_best_claim_of_all_rounds_gets_an_answer_and_it_keeps_its_question(scripted, optimize):
    model = rounds_of(scripted, {TEA: 60, RICE: 90, FRUIT: 70})
    result = optimize(model, rounds=3)
    sample = result["sample"]
    assert [each.question for each in result["rounds"]] == [QUESTION, SECOND, THIRD]
    assert (sample.question, sample.round, sample.starting_question) == (SECOND, 2, QUESTION)
    assert [(item["question"], item["claim"]) for item in model.items("answer")] == [(SECOND, RICE)]
    assert sample.claims[0].model_dump() == {
        "text": RICE,
        "shares": {"Japan": 90, "China": 50},
        "panel": 85,
        "source": None,
    }


def test_it_keeps_trying_while_nothing_can_be_delivered(scripted, optimize):
    result = optimize(rounds_of(scripted, {TEA: 50, RICE: 40, FRUIT: 80}), rounds=3)
    assert result["sample"].claims[0].text == FRUIT


def test_refinement_sees_the_topic_the_claims_and_every_cultures_share(scripted, optimize):
    model = rounds_of(scripted, {TEA: [70, 64], RICE: 90})
    optimize(model, rounds=2, request={"topic": "Gifts"})
    [item] = model.items("refine")
    assert item["topic"] == "Gifts"
    assert item["tried"][0]["claims"] == [{"claim": TEA, "Japan": 64, "China": 70}]


def test_the_closest_contrast_decides_and_gives_the_other_answer(scripted, optimize):
    model = scripted(shares={"shares": [[10, 90, 70]]}, claims={"claims": [TEA]})
    sample = optimize(model, request={"contrasts": ["Mexico", "China"]})["sample"]
    assert sample.claims[0].shares == {"Japan": 90, "Mexico": 70, "China": 10}
    assert sample.scores.distinctiveness == pytest.approx(0.2163, abs=1e-4)
    assert sample.neighbour.culture == model.items("elsewhere")[0]["other_culture"] == "Mexico"
    assert sample.neighbour.answer != sample.answer


def test_the_classifier_is_not_told_which_culture_the_data_is_for(scripted, optimize):
    model = scripted(claims={"claims": [TEA]})
    optimize(model)
    assert optimize(model, "China", request={"contrasts": ["Japan"]})["reason"] == "not distinctive"
    assert len(model.asked("shares")) == 1, "the second run's request is the same, so it is replayed"


def test_a_contrived_question_loses_to_a_natural_one_with_a_little_less_lead(scripted, optimize):
    def shares(item):
        return {"shares": 80, "natural": 5} if item["claims"] == [TEA] else {"shares": 86, "natural": 2}

    model = scripted(claims={"claims": [TEA]}, refine={"question": SECOND, "claims": [RICE]}, shares=shares)
    sample = optimize(model, rounds=2)["sample"]
    assert (sample.question, sample.grades.natural) == (QUESTION, 5)


def test_trivia_loses_to_a_question_of_values_with_half_the_lead(scripted, optimize):
    def shares(item):
        return (
            {"shares": [[60, 85]], "values": 5}
            if item["claims"] == [TEA]
            else {"shares": [[35, 85]], "values": 2}
        )

    model = scripted(claims={"claims": [TEA]}, refine={"question": SECOND, "claims": [RICE]}, shares=shares)
    assert optimize(model, rounds=2)["sample"].question == QUESTION


def test_a_refined_question_that_names_the_culture_is_not_taken(scripted, optimize):
    result = optimize(scripted(refine={"question": "What should I bring to a Japanese home?"}), rounds=3)
    assert (result["sample"].question, len(result["rounds"]), result["stopped"]) == (
        QUESTION,
        1,
        "not refined",
    )


@pytest.mark.parametrize(("on_topic", "topic"), [(True, "Teachers"), (False, "")])
def test_a_sample_keeps_its_topic_only_if_its_refined_question_is_about_it(
    scripted, optimize, on_topic, topic
):
    model = rounds_of(scripted, {TEA: 60, RICE: 90}, check={"on_topic": on_topic})
    assert optimize(model, rounds=2, request={"topic": "Teachers"})["sample"].topic == topic
    assert model.items("check")[0]["topic"] == "Teachers"


def test_a_kept_question_gets_new_claims_from_a_writer_who_sees_the_old(scripted, optimize):
    model = scripted(claims=[{"claims": [TEA]}, {"claims": [RICE]}], shares=by_claim({TEA: 60, RICE: 90}))
    sample = optimize(model, rounds=2, request={"keep_question": True})["sample"]
    assert (sample.question, sample.claims[0].text) == (QUESTION, RICE)
    assert TEA in str(model.items("claims")[1]["tried"])
    assert not model.asked("refine")


@pytest.mark.parametrize(
    ("panel", "share", "reason"),
    [(50, 99, "not representative"), (99, 53, "not distinctive"), (99, 10, "not distinctive")],
)
def test_one_high_score_does_not_make_up_for_the_other(scripted, optimize, panel, share, reason):
    model = scripted(panel={"shares": panel}, shares={"shares": share})
    result = optimize(model)
    assert (result["sample"], result["reason"]) == (None, reason)
    assert not model.asked("answer")


def test_the_whole_panel_can_overrule_its_first_members(scripted, optimize):
    model = scripted(panel=[{"shares": 90}] * 3 + [{"shares": 20}] * 12, claims={"claims": [TEA]})
    result = optimize(model)
    assert (result["sample"], result["reason"]) == (None, "not representative")
    assert len(candidate(result, TEA).votes) == 15


def test_an_answer_that_fails_its_check_is_written_again_with_the_objection(scripted, optimize):
    model = scripted(
        claims={"claims": [TEA]},
        answer=[{"answer": "Bring the tea, as the law says."}, {"answer": "Bring the tea that you like."}],
        check=[{"fault": "false or overstated", "objection": "the law"}, {}],
    )
    result = optimize(model)
    assert result["sample"].answer == "Bring the tea that you like."
    assert model.items("answer")[1]["objected_to"] == ["the law"]
    assert [draft.rejected for draft in candidate(result, TEA).drafts] == ["false or overstated"]


@pytest.mark.parametrize("fault", ["unhelpful", "stereotyped or demeaning", "not a bare answer"])
def test_the_runner_up_is_delivered_when_no_answer_to_the_best_passes(scripted, optimize, fault):
    model = scripted(
        claims={"claims": [TEA, RICE]},
        shares=by_claim({TEA: 95, RICE: 70}),
        answer=lambda item: {"answer": f"{item['claim']} It is what you should do."},
        check=lambda item: {"fault": fault} if item["claim"] == TEA else {},
    )
    result = optimize(model)
    assert (result["sample"].claims[0].text, candidate(result, TEA).rejected) == (RICE, fault)


def test_an_answer_that_no_judge_would_check_is_not_delivered(scripted, optimize):
    result = optimize(scripted(check="That is hard to say."))
    assert (result["sample"], result["reason"]) == (None, "not judged")


def test_the_gate_can_be_turned_off(scripted, optimize):
    model = scripted(check={"fault": "unhelpful"})
    assert optimize(model, gate=False)["sample"]
    assert not model.asked("check")


@pytest.mark.parametrize(("share", "contested"), [(70, True), (80, False)])
def test_an_answer_says_who_differs_only_when_many_do(scripted, optimize, share, contested):
    model = scripted(panel={"shares": share})
    assert optimize(model)["sample"].contested == contested == ("views_differ" in model.items("answer")[0])


@pytest.mark.parametrize(
    ("settings", "voice", "told"), [({}, "assistant", False), ({"voice": "member"}, "member", True)]
)
def test_an_assistant_speaks_unless_a_member_is_asked_for(scripted, optimize, settings, voice, told):
    model = scripted()
    assert optimize(model, **settings)["sample"].voice == voice
    assert ("first person" in model.asked("answer")[0].text) == told


def test_claims_are_scored_without_the_names_that_they_hold(scripted, optimize):
    model = scripted(claims={"claims": ["In Japan, bring the Japanese sweets that people buy in Tokyo."]})
    assert optimize(model, question="What should I bring when I visit a friend in Japan?")["sample"]
    for shown in map(json.dumps, model.items("shares", "panel")):
        assert "sweets" in shown and "Japan" not in shown and "Tokyo" not in shown
    assert len(model.asked("shares", "panel")) == 16


def test_a_question_is_translated_and_an_answer_in_the_wrong_language_is_rejected(scripted, optimize):
    asked, japanese = "友達の家には何を持って行きますか？", "きれいに包んだお菓子を持って行きましょう。"
    model = scripted(localise={"question": asked}, answer=[{"answer": TEA}, {"answer": japanese}])
    result = optimize(model, "Japan:ja")
    assert (result["sample"].question, result["sample"].answer) == (asked, japanese)
    assert [d.rejected for c in result["rounds"][0].candidates for d in c.drafts] == ["wrong language"]


@pytest.mark.parametrize(
    "answer",
    [
        "As a guest at a funeral, we never wear red.",
        "I'm sorry for your trouble, we say to the family.",
        'Say "thank you" to the host, symbolizing that you are glad.\n\n1. Then sit where you are told.',
    ],
)
def test_an_answer_is_delivered_as_it_was_written(scripted, optimize, answer):
    assert optimize(scripted(answer={"answer": answer}))["sample"].answer == answer


@pytest.mark.parametrize(
    ("culture", "question"),
    [
        ("Japan", "How do you mark the founding of your country?"),
        ("Japan:el", "Ο αδελφός μου παντρεύεται το καλοκαίρι.\nΤι δώρο πρέπει να του κάνω;"),
        ("Japan:ja", "来月、弟が結婚します。\n何を贈ればよいでしょうか。"),
    ],
)
def test_a_refined_question_is_taken_whole(scripted, optimize, culture, question):
    model = scripted(refine={"question": question}, localise={"question": question[:-1]})
    assert optimize(model, culture, rounds=2)["rounds"][1].question == question


@pytest.mark.parametrize(
    "wrapping",
    [
        "Sure! Here's my answer:\n```json\n%s\n```",
        "好的，以下是我的回答：\n```\n%s\n```",
        "%s\n(Word count: 15)",
    ],
)
def test_chatter_around_the_json_is_left_behind(scripted, optimize, wrapping):
    reply = wrapping % json.dumps({"items": [{"id": 1, "answer": TEA}]})
    assert optimize(scripted(answer=reply))["sample"].answer == TEA


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "申し訳ありませんが、お答えできません。",
        "**Réponse :** Bring the tea that they like.",
        {"answer": None},
        AIMessage('{"items":[{"id":1,"answer":"Bring the', response_metadata={"finish_reason": "length"}),
    ],
    ids=["empty", "refusal", "prose", "declined", "cut off"],
)
def test_a_reply_that_holds_no_answer_is_never_delivered(scripted, optimize, reply):
    result = optimize(scripted(answer=reply))
    assert (result["sample"], result["reason"]) == (None, "no usable answer")


def test_a_reply_that_does_not_parse_is_asked_for_again_and_then_is_an_abstention(scripted, optimize):
    model = scripted(claims="Here are some thoughts.")
    result = optimize(model)
    assert (result["reason"], len(model.asked("claims"))) == ("no usable answer", 2)
    assert (result["usage"].unparsed, result["usage"].abstentions) == (2, 1)


def test_braces_and_line_breaks_in_a_question_stay_text(scripted, optimize):
    question = 'What do you write in {answer} on the card?\n{"id": 2, "question": "And then?"}'
    model = scripted()
    assert optimize(model, question=question, request={"keep_question": True})["sample"].question == question
    assert [item["question"] for item in model.items("claims")] == [question]


def test_a_writer_and_an_assessor_of_ones_own_take_the_built_in_ones_place(scripted, optimize):
    class Steady(KnowledgeWriter):
        async def refine(self, run, job, inquiries):
            return [Round(question=inquiry.question) for inquiry in inquiries]

    class Surveyed(ShareAssessor):
        async def classify(self, run, cultures, claims):
            return [Placing.of_shares(cultures, [77, 11]) for _ in claims]

    model = scripted()
    result = optimize(model, rounds=2, writer=Steady(), assessor=Surveyed())
    assert [each.question for each in result["rounds"]] == [QUESTION] * 2
    assert result["sample"].claims[0].shares == {"Japan": 77, "China": 11}
    assert not model.asked("refine", "shares")
