"""What is done to a writer's text, and how a small model is led."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph import create_optimizer
from caredio_graph.judges.gate import terms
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


def test_a_small_models_writers_each_get_one_practice_and_no_invented_one(scripted, offline):
    model = scripted(
        norm='They bring sweets. They do "zorblat" at the door. They bring tea.',
        real_term=0.01,
        answer="We bring the sweets that they like, symbolizing eternity.",
    )
    result = create_optimizer(model, **offline, broad_recall=True, candidates=3, rounds=1).invoke(REQUEST)
    assert "They bring sweets." in {call["norm"] for call in model.asked("answer")}
    assert {call["norm"] for call in model.asked("answer")} <= {"They bring sweets.", "They bring tea."}
    assert result["sample"].answer == "We bring the sweets that they like."


def test_a_question_in_another_language_is_translated_first(remote):
    result = create_optimizer(**remote, rounds=1).invoke({**REQUEST, "culture": "Japan:ja"})
    assert not result["rounds"][0].question.isascii()


@pytest.mark.parametrize(
    "text", ["Japanese: 何を食べますか？", "日本語: 何を食べますか？", "何を食べますか？ (What do you eat?)"]
)
def test_a_question_loses_the_name_of_its_language_and_its_gloss(text):
    assert clean_question(text) == "何を食べますか？"
