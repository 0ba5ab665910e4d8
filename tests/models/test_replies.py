import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from pytest import approx

from caredio_graph.models.replies import Reply, label_probabilities, stated_label

quick = settings(derandomize=True, deadline=None, max_examples=80)
YES_NO, RATINGS, LETTERS = ("Yes", "No"), "12345", "ABCD"


def with_logprobs(*entries):
    top = [{"token": token, "logprob": logprob} for token, logprob in entries]
    return Reply.of(AIMessage("", response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}}))


def with_probabilities(tokens):
    return with_logprobs(*((token, math.log(probability)) for token, probability in tokens.items()))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (" Bow. \n", "Bow."),
        ("<think>No.\nOr yes?</think>\n\nBow.", "Bow."),
        ("<thinking>No.</thinking>Bow.", "Bow."),
        ("<think></think>Bow.", "Bow."),
        ("<think>\n\n</think>\n\nBow.", "Bow."),
        ("No, wait.\n</think>\nBow.", "Bow."),
        ("<think>One.</think><think>Two.</think>Bow.", "Bow."),
        ("<think>The cap was spent on", ""),
        ("<think>Only thought.</think>", ""),
        ("Bow.<think>But then", "Bow."),
        ("I think 1 < 2, so <b>bow</b>.", "I think 1 < 2, so <b>bow</b>."),
        ([{"type": "thinking", "thinking": "No."}, {"type": "text", "text": "Bow."}], "Bow."),
        ([{"type": "reasoning", "reasoning": "No."}, "Bow", {"type": "text", "text": "."}], "Bow."),
        ([{"type": "reasoning", "summary": [{"type": "summary_text", "text": "No."}]}], ""),
        ([], ""),
    ],
)
def test_reasoning_never_reaches_the_text(content, text):
    assert Reply.of(AIMessage(content)).text == text


@quick
@given(st.text(), st.text(st.characters(exclude_characters="<")), st.sampled_from(["<think>", ""]))
def test_any_thought_is_removed(thought, answer, opening):
    assert Reply(content=f"{opening}{thought}</think>{answer}").text == answer.strip()


def test_half_a_character_can_still_be_journalled():
    reply = Reply.of(AIMessage("お辞儀 😀 \ud83d"))
    assert Reply.model_validate_json(reply.model_dump_json()).text == "お辞儀 😀 ?"


@pytest.mark.parametrize(
    ("metadata", "cut_off", "filtered"),
    [
        ({}, False, False),
        ({"finish_reason": "stop"}, False, False),
        ({"finish_reason": "length"}, True, False),
        ({"finish_reason": "MAX_TOKENS"}, True, False),
        ({"finish_reason": None, "stop_reason": "max_tokens"}, True, False),
        ({"done_reason": "length"}, True, False),
        ({"finish_reason": "content_filter"}, False, True),
        ({"finish_reason": "SAFETY"}, False, True),
        ({"stop_reason": "refusal"}, False, True),
        ({"status": "completed", "normalized_finish_reason": "refusal"}, False, True),
    ],
)
def test_why_a_reply_stopped(metadata, cut_off, filtered):
    reply = Reply.of(AIMessage("Bow", response_metadata=metadata))
    assert (reply.cut_off, reply.filtered) == (cut_off, filtered)


def test_a_refusal_field_counts_as_filtered():
    message = AIMessage("", additional_kwargs={"refusal": "No."}, response_metadata={"finish_reason": "stop"})
    assert Reply.of(message).filtered


def test_usage_is_kept():
    reply = Reply.of(AIMessage("", usage_metadata={"input_tokens": 7, "output_tokens": 2, "total_tokens": 9}))
    assert (reply.input_tokens, reply.output_tokens) == (7, 2)


@pytest.mark.parametrize(
    "logprobs", [None, {}, [], {"content": None}, {"content": []}, {"content": [{"top_logprobs": None}]}]
)
def test_absent_log_probabilities_give_no_vote(logprobs):
    reply = Reply.of(AIMessage("Yes", response_metadata={"logprobs": logprobs}))
    assert label_probabilities(reply, YES_NO) is None


@pytest.mark.parametrize("bad", [None, -9999, -9999.0, -math.inf, math.inf, math.nan])
def test_an_unusable_log_probability_counts_as_unlisted(bad):
    assert with_logprobs(("Yes", -0.1), ("No", bad)).first_token == [("Yes", -0.1)]
    assert label_probabilities(with_logprobs(("Yes", bad), ("No", bad)), YES_NO) is None


def test_spellings_of_a_label_add_up():
    reply = with_probabilities({"Yes": 0.3, " yes": 0.2, "**YES": 0.1, " No": 0.2, "Not": 0.2})
    assert label_probabilities(reply, YES_NO) == approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("tokens", "odds"), [({"Yes": 0.9}, 0.01 / 0.9), ({"Yes": 0.9, "Hm": 0.001}, 0.001 / math.e / 0.9)]
)
def test_a_missing_label_is_unlikely_but_possible(tokens, odds):
    yes, no = label_probabilities(with_probabilities(tokens), YES_NO)
    assert no / yes == approx(odds)


@pytest.mark.parametrize("tokens", [{"<think>": 0.99, "Yes": 0.01}, {"I": 0.6, "Yes": 0.3, "No": 0.1}])
def test_a_first_token_that_is_mostly_no_label_gives_no_vote(tokens):
    assert label_probabilities(with_probabilities(tokens), YES_NO) is None


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["A", " b", "C.", "The", ""]), st.none() | st.floats(-3, 0) | st.floats())
    )
)
def test_any_log_probabilities_give_strict_json_and_a_distribution_or_no_vote(entries):
    reply = with_logprobs(*entries)
    assert Reply.model_validate_json(json.dumps(reply.model_dump(), allow_nan=False)) == reply
    result = label_probabilities(reply, LETTERS)
    assert result is None or (len(result) == 4 and min(result) > 0 and sum(result) == approx(1))


@pytest.mark.parametrize(
    ("text", "labels", "label"),
    [
        ("Yes", YES_NO, "Yes"),
        ("**no.**", YES_NO, "No"),
        ("Yes, no doubt.", YES_NO, "Yes"),
        ("Answer: No", YES_NO, "No"),
        ("Nobody knows; yesterday perhaps.", YES_NO, None),
        ("It could be yes or no.", YES_NO, None),
        ("I'm sorry, I can't help with that.", YES_NO, None),
        ("", YES_NO, None),
        ("4", RATINGS, "4"),
        ("4. About 2 in 3 would.", RATINGS, "4"),
        ("Rating: 4/5", RATINGS, "4"),
        ("I would give it 2 out of 5.", RATINGS, "2"),
        ("3.5", RATINGS, None),
        ("10", RATINGS, None),
        ("Either 3 or 4", RATINGS, None),
        ("B", LETTERS, "B"),
        ("(C) South Korea", LETTERS, "C"),
        ("The answer is B.", LETTERS, "B"),
        ("Canada", LETTERS, None),
    ],
)
def test_stated_label(text, labels, label):
    assert stated_label(text, labels) == (label and labels.index(label))


@quick
@given(
    st.integers(0, 4), st.sampled_from(["{}", " **{}**", "({})", '"{}"', "{}.", "{}/5"]), st.text(max_size=30)
)
def test_an_opening_label_wins_whatever_follows(index, form, reason):
    assert stated_label(f"{form.format(RATINGS[index])}\nBecause {reason}", RATINGS) == index


@pytest.mark.parametrize(
    ("text", "labels", "index"),
    [
        ("As a language model, I can't say.", "ABC", None),
        ("A good guess is B.", "ABC", 1),
        ("I have no opinion on that.", ("Yes", "No"), None),
        ("3-4", "12345", None),
        ("4/10", "12345", None),
        ("On a scale of 1 to 5, I'd say 4.", "12345", 3),
        ("评分为4分", "12345", 3),
    ],
)
def test_ordinary_words_and_ranges_are_not_votes(text, labels, index):
    assert stated_label(text, labels) == index


def test_a_small_letter_is_not_an_option():
    assert label_probabilities(Reply(first_token=[("b", -0.1), ("B", -3.0)]), "AB") is None
    assert stated_label("b", "AB") is None
