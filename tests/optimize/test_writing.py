"""What is done to a writer's text, and how a small model is led."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph import create_optimizer
from caredio_graph.judges.gate import terms
from caredio_graph.optimize.prompts import NO_PRACTICE
from caredio_graph.optimize.writing import clean_answer, clean_question

REQUEST = {"culture": "Japan", "contrasts": ["China"], "question": "What do you bring to a party?"}


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('Answer: "We bring tea."', "We bring tea."),
        ("As a 45-year-old nurse, I bring tea.", "I bring tea."),
        ("7.30 is when we eat.", "7.30 is when we eat."),
        ('"Kanpai", we say, or "cheers"', '"Kanpai", we say, or "cheers"'),
        ("I'm sorry, but I can't help with that.", None),
    ],
)
def test_clean_answer(text, answer):
    assert clean_answer(text) == answer


def test_a_question_keeps_its_statement_and_loses_its_heading_and_commentary():
    text = "Here is one:\n1. Some say tea is dull.\nDo you agree?\nThis asks about taste."
    assert clean_question(text) == "Some say tea is dull. Do you agree?"


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_reply_gives_one_line_or_nothing(text):
    for cleaned in (clean_answer(text), clean_question(text)):
        assert cleaned is None or (cleaned.strip() and "\n" not in cleaned)


def test_terms_are_short_and_set_off():
    text = """We don't skip "jeong," 'bingsu' or school (juku), and it's "a very long phrase"."""
    assert terms(text) == ["jeong", "bingsu", "juku"]


SWEETS = "They bring sweets."


@pytest.fixture
def led(scripted, offline):
    """Two rounds of a small model whose first answer has a given chance of being placed in Japan."""

    def run(first, draw_out="What do you give to a host?"):
        model = scripted(
            norm=f'They bring tea. They do "zorblat" at the door. {SWEETS}',
            real_term=0.01,
            draw_out=draw_out,
            answer=lambda call: (
                "We bring the sweets that they like, symbolizing eternity."
                if call["norm"] == SWEETS
                else "We bring whatever they like."
            ),
            origin=lambda call: next(
                (
                    p
                    for word, p in (("zorblat", 0.99), ("sweets", 0.9), ("tea", 0.4))
                    if word in call["answer"]
                ),
                first,
            ),
        )
        graph = create_optimizer(model, **offline, broad_recall=True, candidates=2, rounds=2)
        return model, graph.invoke(REQUEST)

    return run


def test_a_small_model_gets_a_practice_only_with_a_question_written_for_it(led):
    model, result = led(first=0.5)
    given = {(call["question"], call["norm"]) for call in model.asked("answer")}
    assert given == {(REQUEST["question"], NO_PRACTICE), ("What do you give to a host?", SWEETS)}
    assert [each.practice for each in result["rounds"]] == ["", SWEETS]
    assert result["sample"].answer == "We bring the sweets that they like."


def test_an_answer_that_beats_every_practice_is_refined_instead(led):
    model, result = led(first=0.95)
    assert not model.asked("draw_out")
    assert result["rounds"][1].question == f"And then: {REQUEST['question']}"


@pytest.mark.parametrize(
    ("written", "taken"),
    [
        ("What do you give to a host in this culture?", "What do you give to a host?"),
        ("What do you give on this special day?", f"And then: {REQUEST['question']}"),
    ],
)
def test_a_question_for_a_practice_must_stand_alone(led, written, taken):
    assert led(first=0.5, draw_out=written)[1]["rounds"][1].question == taken


def test_a_question_in_another_language_is_translated_first(remote):
    result = create_optimizer(**remote, rounds=1).invoke({**REQUEST, "culture": "Japan:ja"})
    assert not result["rounds"][0].question.isascii()


@pytest.mark.parametrize(
    "text", ["Japanese: 何を食べますか？", "日本語: 何を食べますか？", "何を食べますか？ (What do you eat?)"]
)
def test_a_question_loses_the_name_of_its_language_and_its_gloss(text):
    assert clean_question(text) == "何を食べますか？"
