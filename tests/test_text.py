import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph.text import sentences, statements


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Kim pays 3.5 euros.", "Is that right?"],
        ["今日は晴れです。", "明日はどうですか。"],
        ["هل أنت بخير؟", "نعم أنا بخير."],
        ["यह ठीक है।", "अच्छा है।"],
        ["ሰላም ነው።", "ደህና ነኝ።"],
    ],
)
def test_sentences_split_in_any_script(parts):
    assert sentences(" ".join(parts)) == sentences("\n".join(f"- {part}" for part in parts)) == parts


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from([*'ab Z9.?!\n"()。か؟।', "é", "🍵"])))
def test_splitting_loses_no_letter(text):
    assert [c for c in "".join(sentences(text)) if c.isalnum()] == [c for c in text if c.isalnum()]


def test_a_fragment_is_a_statement_only_if_there_is_no_other():
    assert statements("No! Opened tea cannot be returned.") == ["Opened tea cannot be returned."]
    assert statements("No!") == ["No!"]
