"""Builds with a small model: scripted, and through the local engine."""

import json

import pytest
from langchain_core.callbacks import BaseCallbackHandler

from caredio_graph import create_builder, create_optimizer
from caredio_graph.build.saving import rounds_of

QUESTION = "I am visiting my aunt tomorrow. What should I bring?"
REFINED = "My aunt has invited me for the weekend. How do I thank her?"
CLAIMS = ["Bring a bunch of flowers.", "Bring fruit for the table.", "Bring nothing at all with you."]
HABIT = "Bring a wrapped box of sweets from your town."
OTHER = "Bring a bottle of wine."


def answer(call):
    return {"advice": call["claim"], "reason": "It shows that you care.", "others": "The young may not."}


@pytest.fixture
def model(scripted):
    """Makes a model whose recalled habit is its most distinctive claim."""
    script = {
        "small_question": {
            "situation": "I am visiting my aunt tomorrow.",
            "question": "What should I bring?",
        },
        "small_refine": {
            "situation": "My aunt has invited me for the weekend.",
            "question": "How do I thank her?",
        },
        "small_claim": {"advice": CLAIMS},
        "small_habit": {"advice": HABIT},
        "small_other_claim": {"advice": OTHER},
        "small_answer": answer,
        "origin": lambda call: {HABIT: 0.9, CLAIMS[1]: 0.7}.get(call["answer"], 0.3),
    }
    return lambda **changes: scripted(**script | changes)


@pytest.fixture
def optimize(offline):
    def run(model, **settings):
        request = {"culture": "Japan", "contrasts": ["China"], "question": QUESTION, "topic": "Visiting"}
        return create_optimizer(model, **offline, small_model=True, **settings).invoke(request)

    return run


def test_a_build_delivers_advice_with_its_reason_and_the_neighbours_answer(model, offline):
    request = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 1, "topics": ["Visiting"]}
    [sample] = create_builder(model(), **offline, small_model=True).invoke(request)["dataset"]
    assert (sample.starting_question, sample.question, sample.round) == (QUESTION, REFINED, 2)
    assert (sample.answer, sample.topic) == (f"{HABIT} It shows that you care.", "Visiting")
    assert [claim.text for claim in sample.claims] == [HABIT]
    assert (sample.neighbour.culture, sample.neighbour.answer) == (
        "China",
        f"{OTHER} It shows that you care.",
    )


def test_a_topics_questions_are_each_asked_for_afresh(scripted, offline):
    writer = scripted()
    request = {"cultures": ["Japan"], "samples": 1, "pool": 20, "topics": ["Visiting"]}
    [report] = create_builder(writer, **offline, small_model=True, rounds=1).invoke(request)["reports"]
    assert len({call.draw for call in writer.asked("small_question")}) == 20
    assert report.delivered == 1


def test_refinement_sees_the_leading_claim_the_neighbour_and_the_topic(model, optimize):
    writer = model()
    second = optimize(writer)["rounds"][1]
    [call] = writer.asked("small_habit")
    assert (call["claim"], call["neighbour"], call["topic"]) == (CLAIMS[1], "China", "Visiting")
    assert [candidate.answer for candidate in second.candidates] == [HABIT, *CLAIMS[:2]]


def test_neither_the_question_nor_the_answer_is_written_knowing_the_culture(model, optimize):
    writer = model()
    optimize(writer)
    calls = writer.asked("small_refine", "small_answer")
    assert len(calls) == 3
    assert not any(name in call.text for call in calls for name in ("Japan", "China"))


def test_a_claim_that_names_a_people_is_left_out(model, optimize):
    named = "Bring the sweets that japanese hosts expect."
    result = optimize(model(small_claim={"advice": [named, CLAIMS[1]]}, small_habit={"advice": named}))
    assert {c.answer for each in result["rounds"] for c in each.candidates} == {CLAIMS[1]}


def test_an_answer_says_who_differs_only_if_the_panel_is_unsure(model, optimize):
    sample = optimize(model(vote=0.65))["sample"]
    assert sample.contested
    assert sample.answer == f"{HABIT} It shows that you care. The young may not."


@pytest.mark.parametrize(("voice", "words"), [("assistant", "practical assistant"), ("member", "say 'we'")])
def test_the_answer_is_in_the_chosen_voice(model, optimize, voice, words):
    writer = model()
    assert optimize(writer, voice=voice)["sample"].voice == voice
    assert {words in call.text for call in writer.asked("small_answer")} == {True}


@pytest.mark.parametrize("prompt", ["small_habit", "small_refine"])
def test_an_unreadable_refinement_leaves_the_first_rounds_claim(model, optimize, prompt):
    result = optimize(model(**{prompt: "Sure! Here it is."}))
    assert (result["sample"].question, result["sample"].claims[0].text) == (QUESTION, CLAIMS[1])
    assert result["usage"].abstentions == 1


def test_an_approved_answer_is_reworded_in_several_tones_and_the_best_is_delivered(scripted, offline):
    replies = ["No, it cannot be returned.", "We are sorry, but opened tea cannot be returned."]
    writer = scripted(
        small_replies={"replies": replies}, reply_vote=lambda call: 0.9 if "sorry" in call["answer"] else 0.6
    )
    questions = [{"question": "Can I return the tea?", "answer": "Opened tea cannot be returned."}]
    request = {"cultures": ["Japan"], "samples": 1, "questions": questions, "keep_questions": True}
    builder = create_builder(writer, **offline, small_model=True)
    [sample] = builder.invoke(request | {"brief": "You help the customers of a tea shop."})["dataset"]
    assert (sample.question, sample.answer) == ("Can I return the tea?", replies[1])
    assert {questions[0]["answer"] in call.text for call in writer.asked("small_replies")} == {True}
    assert not writer.asked("replies", "helpful", "honest")


def test_a_large_model_is_sent_none_of_the_small_models_prompts(scripted, offline):
    writer = scripted()
    assert create_builder(writer, **offline).invoke({"cultures": ["Japan"], "samples": 1})["dataset"]
    assert not [c.kind for c in writer.calls if c.kind.startswith("small_") or c.kind == "for_a_grader"]


class Replies(BaseCallbackHandler):
    """Keeps the replies that were held to a schema."""

    run_inline = True

    def __init__(self):
        self.schemas, self.shaped = {}, []

    def on_chat_model_start(self, serialized, messages, *, run_id, invocation_params, **_):
        self.schemas[run_id] = invocation_params.get("response_format")

    def on_llm_end(self, response, *, run_id, **_):
        if form := self.schemas[run_id]:
            self.shaped.append((form["json_schema"]["schema"], response.generations[0][0].text))


def test_a_real_build_runs_through_the_local_engine(offline):
    """A model of this size shows only that the parts fit together, so it need deliver nothing."""
    sizes, replies = {"candidates": 1, "panel_size": 2, "exhaustive": True}, Replies()
    builder = create_builder("huggingface:HuggingFaceTB/SmolLM2-135M-Instruct", **offline, **sizes)
    request = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 1, "pool": 1}
    [report] = builder.invoke(request, {"callbacks": [replies]})["reports"]
    [course] = rounds_of(offline["workspace"] / report.dataset)

    assert len(replies.shaped) >= 4  # two questions, and a claim for each
    assert all(list(json.loads(text)) == schema["required"] for schema, text in replies.shaped)
    assert len(course.rounds) == 2
    assert course.stopped in ("tolerance", "round limit")
    assert report.stopped == {course.stopped: 1}
    assert bool(course.sample) != bool(course.reason)
    placed = [c for each in course.rounds for c in each.candidates if c.origin]
    assert placed
    for claim in placed:
        assert list(claim.origin) == ["Japan", "China"]
        assert sum(claim.origin.values()) == pytest.approx(1)
        assert [vote.member for vote in claim.votes] == [0, 1]
