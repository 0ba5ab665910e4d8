"""Reading a survey as views."""

import pytest

from caredio_graph.files.views import read_views
from caredio_graph.records import InputError

LONG = "culture,question,answer,{}\nJapan,Q,Yes,{}\nJapan,Q,No,{}\nPeru,Q,Yes,{}\nPeru,Q,No,{}\n"
WIDE = '{{"question": "Q", "answer": "Yes", "shares": {{"Japan": {}, "Peru": {}, "Chad": null}}}}\n'


def views(folder, text):
    path = folder / ("views.jsonl" if text.startswith("{") else "views.csv")
    path.write_text(text, "utf-8")
    return read_views(path, str.title)


@pytest.mark.parametrize(
    "text",
    [
        WIDE.format(0.75, 0.01),
        WIDE.format(75, 1),
        WIDE.format('"75%"', '"1 %"'),
        'question,answer,shares\nQ,Yes,"{""Japan"": 75, ""Peru"": 1}"\n',
        LONG.format("share", 0.75, 0.25, 0.01, 0.99),
        LONG.format("share", 75, 0.5, 1, 99),
        LONG.format("percent", 75, 25, 1, 99),
        LONG.format("count", 3, 1, 10, 990),
    ],
)
def test_each_layout_and_unit_gives_percentages(tmp_path, text):
    first = views(tmp_path, text)[0]
    assert (first.question, first.answer, first.shares) == ("Q", "Yes", {"Japan": 75, "Peru": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE.format(0.5, '"most"'), "line 1: the share or count 'most' is not a number"),
        (WIDE.format(0.5, -0.1), "line 1: .* not a number from 0 up"),
        (WIDE.format(50, 140), "line 1: the share '140' of Peru is over 100%"),
        (WIDE.format(50, 40) * 2, "line 2: Japan already has a share"),
        (LONG.format("share", 0.7, 0.3, 40, 0.6), "line 2: 0.7 looks like a fraction, but 40 .*line 4"),
        (LONG.format("share", 0.7, 0.3, "", 0.6), "line 4: has no 'shares'"),
        (LONG.format("count", 0, 0, 1, 2), "line 2: a count gives no share"),
        ("culture,question,answer,count\nJapan,Q,Yes,40\n", "line 2: a count gives no share"),
        ("culture,question,answer\nJapan,Q,Yes\n", "'share'"),
        ('{"question": "Q", "answer": "A", "shares": [0.5]}', "line 1: the shares must be an object"),
        (
            '{"question": "Q", "answer": "A", "claims": [{"shares": {"Peru": 5}}], "votes": []}',
            "has no 'shares'",
        ),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        views(tmp_path, text)
