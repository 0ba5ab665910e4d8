"""`caredio check --survey`."""

import json

import pytest

from caredio_graph import CaredioError
from caredio_graph.cultures import resolve_culture
from caredio_graph.evaluate import create_checker
from caredio_graph.records import MAX_CONTRASTS

MANY = ["Japan", "Mexico", "Kenya", "India", "Peru", "Italy", "Egypt", "Chile", "Ghana", "Spain", "Nepal"]
THREE = {"Japan": 80, "Mexico": 60, "Kenya": 50}


@pytest.fixture
def survey(document):
    def write(shares=THREE, views=6):
        rows = ({"question": f"Why {n}?", "answer": f"Duty {n}.", "shares": shares} for n in range(views))
        return document("views.jsonl", *rows)

    return write


@pytest.fixture
def believing(scripted):
    """A judge that states these shares, and 50 for any other culture."""

    def make(shares):
        by_people = {resolve_culture(name).people: share for name, share in shares.items()}

        def stated(item, call):
            row = [by_people.get(people, 50) for people in call["populations"].split("; ")]
            return {"shares": [row] * len(item["claims"])}

        return scripted(shares=stated)

    return make


def test_the_figures_agree_with_arithmetic(believing, offline, survey):
    judge = believing({"Japan": 70, "Mexico": 75, "Kenya": 45})
    found = create_checker(judge, survey=survey(), **offline).invoke({})["survey"]
    assert (found.error.value, found.error.n) == (10, 18)
    assert found.correlation == pytest.approx(0.6449, abs=1e-4)
    # Japan is 20 or more from both others, and the judge has it wrong against Mexico.
    assert (found.right_sign.value, found.right_sign.n, found.verdict) == (0.5, 12, "not trusted")


@pytest.mark.parametrize(
    ("real", "stated", "views", "verdict"),
    [
        (THREE, THREE, 6, "trusted"),
        (THREE, {"Japan": 40, "Mexico": 20, "Kenya": 10}, 6, "order only"),
        (THREE, {"Japan": 63, "Mexico": 63, "Kenya": 63}, 6, "not trusted"),
        (THREE, THREE, 2, "too few views"),
        ({"Japan": 80}, THREE, 6, "order untested"),
        ({"Japan": 40}, THREE, 6, "not trusted"),
    ],
)
def test_the_verdict(believing, offline, survey, real, stated, views, verdict):
    graph = create_checker(believing(stated), survey=survey(real, views), **offline)
    assert graph.invoke({})["survey"].verdict == verdict


@pytest.mark.parametrize(("culture", "pairs"), [(None, 36), ("Japan", 8)])
def test_no_call_holds_more_cultures_than_a_builds_and_every_pair_counts(
    believing, offline, survey, culture, pairs
):
    shares = {name: 7.5 * place + 5 for place, name in enumerate(MANY)}
    judge = believing(shares)
    found = create_checker(judge, survey=survey(shares), **offline).invoke({"culture": culture})["survey"]
    sizes = [len(call["populations"].split("; ")) for call in judge.asked("shares")]
    assert len(sizes) == 2 and max(sizes) <= 1 + MAX_CONTRASTS
    assert (found.error.value, found.error.n, found.right_sign.value) == (0, 66, 1)
    assert found.right_sign.n == 6 * pairs


def test_the_interval_is_by_view_and_an_abstention_counts_as_wrong(scripted, offline, survey):
    judge = scripted(shares=lambda item: None if item["question"] < "Why 3" else {"shares": 80})
    found = create_checker(judge, survey=survey(), **offline).invoke({})["survey"]
    assert (found.unjudged, found.right_sign.value, found.error.n) == (3, 0.5, 9)
    assert found.right_sign.interval == pytest.approx((1 / 6, 5 / 6))


def test_a_small_judge_is_measured_only_on_its_ordering(scripted, offline, survey):
    graph = create_checker(scripted(origin=0.8), survey=survey(), small_model=True, **offline)
    found = graph.invoke({})["survey"]
    assert (found.error, found.correlation, found.right_sign.value) == (None, None, 1)
    assert found.verdict == "order only"


def test_a_limit_and_contrasts_bound_the_work_and_unknown_cultures_are_named(believing, offline, survey):
    judge = believing(THREE)
    graph = create_checker(judge, survey=survey(THREE | {"Atlantis": 5}), **offline)
    result = graph.invoke({"culture": "JP", "contrasts": ["Kenya"], "limit": 2})
    assert (len(judge.items("shares")), result["survey"].cultures) == (2, ["Japan", "Kenya"])
    assert "left out: Atlantis" in result["notes"][0] and "2 of the 6 views" in result["notes"][1]


@pytest.mark.parametrize(
    ("shares", "culture", "message"),
    [
        ({"Atlantis": 5}, None, "no known culture, only Atlantis"),
        (THREE, "Peru", "no shares for Peru. It has"),
    ],
)
def test_a_survey_without_the_culture_is_refused_before_any_call(
    scripted, offline, survey, shares, culture, message
):
    with pytest.raises(CaredioError, match=message):
        create_checker(judge := scripted(), survey=survey(shares), **offline).invoke({"culture": culture})
    assert not judge.calls


def test_the_command_gives_the_figures_and_a_verdict(caredio, survey, table):
    text = caredio("check", "--survey", survey()).stdout
    for expected in ("6, in 3 cultures", "Mean error:", "Correlation", "of 12 pairs of cultures", "Verdict:"):
        assert expected in text
    nameless = table("own.csv", [{"question": "Why?", "answer": "Duty.", "percent": 70}])
    assert "line 2: has no culture" in caredio("check", "--survey", nameless).stderr
    found = json.loads(caredio("check", "--survey", nameless, "--culture", "Japan", "--json").stdout)
    assert (found["survey"]["cultures"], found["judging"], found["notes"]) == (["Japan"], None, [])
