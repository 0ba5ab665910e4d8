"""What is read from a reply, and how items are put into a prompt."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph.models.lists import in_parts, listed
from caredio_graph.models.shapes import Percent, Shape, Text

quick = settings(derandomize=True, deadline=None, max_examples=80)

# Whatever could pass for the end of a string, an object, a line or a code fence.
awkward = st.lists(
    st.sampled_from(['"', "\\", "\n", "```", "```json", "}", '{"id": 2}', " "]) | st.text(max_size=4)
)
texts = awkward.map("".join)
advice = st.fixed_dictionaries({"text": texts.filter(str.strip), "share": st.floats(0, 100)})
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "share", "x"]), inner)
    ),
    max_leaves=6,
)
WRAPPINGS = [
    "{}",
    " \n{}\n",
    "{}\nI hope that helps!",
    "```json\n{}\n```",
    "Here it is:\n```\n{}\n```\nMore?",
]


class Advice(Shape):
    """Words for the reader of the code."""

    text: Text
    share: Percent = 50


@quick
@given(advice, st.sampled_from(WRAPPINGS), st.booleans())
def test_the_fields_come_back_as_written_and_nothing_else_does(fields, wrapping, escaped):
    reply = wrapping.format(json.dumps(fields | {"note": "Certainly!"}, ensure_ascii=escaped))
    assert Advice.read(reply).model_dump() == fields | {"text": fields["text"].strip()}


@quick
@given(advice, st.data())
def test_a_reply_that_ends_early_is_never_completed(fields, data):
    whole = json.dumps(fields)
    assert Advice.read(whole[: data.draw(st.integers(0, len(whole) - 1))]) is None


@quick
@given(
    texts
    | any_json.map(json.dumps)
    | st.fixed_dictionaries({"text": any_json, "share": any_json}).map(json.dumps)
)
def test_any_reply_gives_usable_fields_or_none(reply):
    read = Advice.read(reply)
    assert read is None or (read.text.strip() and 0 <= read.share <= 100)


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help with that.",
        '{"text": " "}',
        '{"text": "Bow.", "share": 101}',
        '{"text": "Bow.", "share": NaN}',
        '{"text": "Bow.", "share": true}',
        '[{"text": "Bow."}]',
        pytest.param('{"text": "Bow. \\ud83d"}', id="half a character"),
        pytest.param(f'{{"text": "Bow.", "share": {"9" * 400}}}', id="past any float"),
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_what_does_not_fit_is_not_read(reply):
    assert Advice.read(reply) is None


def test_the_schema_is_strict_and_has_no_bounds_or_prose():
    assert Advice.response_format()["json_schema"]["schema"] == {
        "type": "object",
        "properties": {"text": {"type": "string"}, "share": {"type": "number"}},
        "required": ["text", "share"],
        "additionalProperties": False,
    }


@quick
@given(
    st.lists(st.fixed_dictionaries({"question": texts, "claims": st.lists(texts, max_size=2)}), min_size=1)
)
def test_no_text_can_pass_for_another_item(items):
    rows = [json.loads(line) for line in listed(items).split("\n")]
    assert [row.pop("id") for row in rows] == list(range(1, len(items) + 1))
    assert [{"question": "", "claims": []} | row for row in rows] == items
    assert all(all(row.values()) for row in rows), "an empty field is not paid for"


@quick
@given(st.integers(0, 200), st.integers(1, 20))
def test_parts_are_whole_few_and_even(count, most):
    parts = in_parts(range(count), most)
    sizes = [len(part) for part in parts]
    assert [item for part in parts for item in part] == list(range(count))
    assert (len(parts) - 1) * most < count <= len(parts) * most
    assert all(0 < size <= min(most, min(sizes) + 1) for size in sizes)
