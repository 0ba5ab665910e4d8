import json

import pytest

from caredio_graph.files import read_pairs, read_questions, read_topics
from caredio_graph.records import InputError

PAIRS = [{"question": "Q1", "answer": "one\u2028two\x85three"}, {"question": "Q2", "answer": "A"}]
LINES = [json.dumps(pair, ensure_ascii=False) for pair in PAIRS]
USER, ASSISTANT = {"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt", "a"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(LINES) + "\r\n",
        "".join(f"\ufeff{line}\n" for line in LINES),
        json.dumps(PAIRS, indent=2),
        json.dumps({"version": 1, "meta": {"by": ["x"]}, "data": PAIRS}, indent=2),
        "\n".join(json.dumps(pair, indent=2) for pair in PAIRS),
    ],
)
def test_every_layout_reads_the_same(save, text, name):
    assert read_pairs(save(name, text)) == PAIRS


@pytest.mark.parametrize(
    "row",
    [
        {" Question ": " Q ", "ANSWER": "A\n"},
        {"instruction": "Q", "input": "", "output": "A"},
        {"input": "Q", "output": "A"},
        {"prompt": "Q", "completion": "A"},
        {"prompt": [USER], "completion": [ASSISTANT]},
        {"messages": [{"role": "system", "content": "S"}, USER, ASSISTANT]},
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "Q"}]}, ASSISTANT]},
        {"messages": json.dumps([USER, ASSISTANT])},
        {"question": "Q", "answer": "A", "culture": " ", "contrasts": [], "id": None, "topic": ""},
    ],
)
def test_usual_shapes_of_a_row(save, row):
    path = save("a.jsonl", json.dumps(row))
    assert read_pairs(path) == [{"question": "Q", "answer": "A"}]
    assert read_questions(path) == ["Q"]


def test_alpacas_input_joins_the_question(save):
    path = save("a.json", json.dumps([{"instruction": "Is this polite?", "input": "Oi!", "output": "No"}]))
    assert read_pairs(path) == [{"question": "Is this polite?\n\nOi!", "answer": "No"}]


def test_values_are_kept_as_strict_json(save):
    text = (
        '{"id": 0, "question": "Q", "answer": 0, "contrasts": ["Peru"], "x": {"y": [NaN, 1e999, 1.5, true]}}'
    )
    assert read_pairs(save("a.jsonl", text)) == [
        {"id": 0, "question": "Q", "answer": "0", "contrasts": ["Peru"], "x": {"y": [None, None, 1.5, True]}}
    ]


@pytest.mark.parametrize(
    "text",
    [
        '["food", "work"]',
        '"food"\n"work"\n',
        '{"name": "Mine", "topics": ["food", "work"]}',
        '{"name": "Mine", "items": [{"name": "food"}, {"name": "work"}]}',
    ],
)
def test_lists_of_topics(save, text):
    assert read_topics(save("a.json", text)) == ["food", "work"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"question": "Q"}', "has no 'answer'"),
        ('{"question": "Q", "answer": NaN}', "has no 'answer'"),
        ('{"question": "Q", "answer": " "}', "the answer is empty"),
        ('{"question": "Q", "answer": ["A", "B"]}', "the answer must be text, not a list"),
        ('{"question": "Q", "answer": "A", "answer": "B"}', "has the key 'answer' twice"),
        ('{"question": "Q", "answer": "\\ud83d"}', "holds half of a character"),
        ('{"question": "Q", "answer": "A"', "is not valid JSON"),
        ('{"question": "Q", "answer": ' + "9" * 5000 + "}", "holds a number with too many digits"),
        ("{'question': 'Q'}", "is not valid JSON"),
        ('"Q"', "must be an object"),
        (json.dumps({"messages": [USER]}), "has no 'answer'"),
        (json.dumps({"messages": [USER, ASSISTANT] * 2}), "its turns are"),
        (json.dumps({"messages": ["Q", "A"]}), "its messages must be a list of objects"),
        (
            json.dumps({"messages": [{**USER, "content": [{"type": "image"}]}]}),
            "a message holds something other",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_named_by_file_and_line(save, row, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 3: {message}"):
        read_pairs(save("a.jsonl", f"{LINES[0]}\n\n{row}\n{LINES[1]}\n"))


def test_a_bad_item_of_a_list_is_named_by_the_line_where_it_starts(save):
    with pytest.raises(InputError, match="line 7: has no 'answer'"):
        read_pairs(save("a.json", json.dumps({"rows": [PAIRS[0], {"question": "Q"}]}, indent=2)))


def test_two_lists_are_ambiguous(save):
    with pytest.raises(InputError, match=r"several lists.*'train', 'test'"):
        read_pairs(save("a.json", json.dumps({"train": PAIRS, "test": PAIRS})))
