import json

import pytest

from caredio_graph import create_builder

THINGS = ["teapot", "parcel", "refund", "voucher", "invoice", "password", "kettle", "address"]
GIVEN = [{"question": f"My {thing}?", "answer": f"Write to us about the {thing}."} for thing in THINGS]
REQUEST = {"cultures": ["Japan"], "samples": 5, "questions": GIVEN, "keep_questions": True, "holdout": 3}


def held(workspace, result):
    lines = (workspace / result["reports"][0].holdout).read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_your_held_questions_reach_no_prompt_and_keep_their_approved_answers(scripted, offline):
    model = scripted()
    result = create_builder(model, **offline).invoke(REQUEST)
    rows = held(offline["workspace"], result)
    assert [row["culture"] for row in rows] == ["Japan"] * 3
    assert all({"question": row["question"], "answer": row["answer"]} in GIVEN for row in rows)
    assert not any(row["question"] in call.text for row in rows for call in model.calls)
    both = [row["question"] for row in rows] + [sample.question for sample in result["dataset"]]
    assert sorted(both) == sorted(row["question"] for row in GIVEN)


def test_a_held_question_is_held_with_each_of_its_answers(scripted, offline):
    model = scripted()
    twice = [row | {"answer": answer} for row in GIVEN[:3] for answer in ("Write to us.", "Call us.")]
    result = create_builder(model, **offline).invoke(REQUEST | {"questions": twice, "holdout": 1})
    first, second = held(offline["workspace"], result)
    assert (first["question"], result["reports"][0].questions) == (second["question"], 4)
    assert not any(first["question"] in call.text for call in model.calls)


def test_written_questions_are_held_out_on_top_of_the_pool(builder, remote):
    request = {"cultures": ["Japan"], "samples": 1, "pool": 3}
    plain, result = builder().invoke(request), builder().invoke(request | {"holdout": 4})
    rows, [report] = held(remote["workspace"], result), result["reports"]
    assert (len(rows), plain["reports"][0].holdout) == (4, None)
    assert report.questions >= 3
    assert report.dataset != plain["reports"][0].dataset
    rounds = (remote["workspace"] / report.dataset).with_suffix(".rounds.jsonl").read_text("utf-8")
    assert not any(row["question"] in rounds for row in rows)


def test_a_holdout_of_every_question_is_refused(builder):
    with pytest.raises(ValueError, match="leaves none of your 8"):
        builder().invoke(REQUEST | {"holdout": 8})
