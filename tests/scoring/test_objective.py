import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

from caredio_graph.records import Grades, Scores
from caredio_graph.scoring import objective
from caredio_graph.scoring.objective import (
    combine,
    distinctiveness,
    information_gain,
    merit,
    shortfall,
    tempered,
)

quick = settings(derandomize=True, deadline=None, max_examples=60)
probabilities = st.floats(0, 1, allow_subnormal=False)
contrasts = st.lists(probabilities, min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("probability", "gain"),
    [(0.5, 0), (0.75, 0.405465), (0.25, -0.693147), (0.98, 0.672944), (1, 0.672944), (0, -3.218876)],
)
def test_information_gain(probability, gain):
    assert information_gain(probability) == approx(gain, abs=1e-6)


@pytest.mark.parametrize(("probability", "share"), [(1, 1), (0, -1), (0.5, 0), (0.7, 0.5), (0.1, -0.5)])
def test_representativeness_is_a_share_of_the_largest_gain_or_loss(probability, share):
    # 0.7 / 0.5 is the square root of 0.98 / 0.5, and 0.1 / 0.5 that of 0.02 / 0.5.
    assert objective.representativeness(information_gain(probability)) == approx(share)


@quick
@given(probabilities, probabilities)
def test_representativeness_is_bounded_and_rises_with_the_vote(p, q):
    low, high = (objective.representativeness(information_gain(x)) for x in sorted((p, q)))
    assert -1 <= low <= high <= 1


@pytest.mark.parametrize(("share", "others", "gamma"), [(1, [0, 0], 1), (0, [1], -1), (0.8, [0.1, 0.8], 0)])
def test_distinctiveness_at_its_ends(share, others, gamma):
    assert distinctiveness(share, others) == approx(gamma)


@quick
@given(probabilities, contrasts)
def test_distinctiveness_is_the_signed_jensen_shannon_distance_from_the_closest_contrast(share, others):
    own, rival = np.array([share, 1 - share]), np.array([max(others), 1 - max(others)])
    bits = sum(stats.entropy(each, own + rival, base=2) for each in (own, rival)) / 2
    expected = np.sign(share - max(others)) * math.sqrt(max(bits, 0))
    assert distinctiveness(share, others) == approx(expected, abs=1e-6)


@quick
@given(probabilities, probabilities, contrasts)
def test_distinctiveness_rises_with_the_share_and_never_with_another_contrast(p, q, others):
    assert distinctiveness(min(p, q), others) <= distinctiveness(max(p, q), others) + 1e-6
    assert distinctiveness(p, [*others, q]) <= distinctiveness(p, others) + 1e-6


@pytest.mark.parametrize(("nearest", "expected"), [(0.25, 0.75), (-0.3, 1), (1.0000001, 0)])
def test_diversity(nearest, expected):
    assert objective.diversity(nearest) == expected


@pytest.mark.parametrize("weights", [(0.5, 0.3, 0.2), (5, 3, 2)])
def test_combine_is_the_weighted_mean(weights):
    assert combine(0.8, -0.5, 0.25, weights).model_dump() == approx(
        {"representativeness": 0.8, "distinctiveness": -0.5, "diversity": 0.25, "total": 0.3}
    )


@quick
@given(st.tuples(*[st.floats(-1, 1)] * 3), st.tuples(*[st.floats(0.01, 100)] * 3))
def test_combine_agrees_with_numpy(terms, weights):
    assert combine(*terms, weights).total == approx(np.average(terms, weights=weights), abs=1e-12)


@pytest.mark.parametrize(("delta", "gamma"), [(None, 0.5), (0.5, None), (None, None)])
def test_a_missing_term_is_not_a_zero(delta, gamma):
    assert combine(delta, gamma, 1, (1, 1, 1)).total is None


@pytest.mark.parametrize(
    ("delta", "gamma", "reason"),
    [
        (0.01, 0.01, None),
        (0, 1, "not representative"),
        (1, 0, "not distinctive"),
        (-1, -1, "not distinctive"),
        (None, -0.1, "not distinctive"),
        (-0.1, None, "not representative"),
        (None, 1, "not judged"),
        (1, None, "not judged"),
    ],
)
def test_shortfall(delta, gamma, reason):
    assert shortfall(combine(delta, gamma, 1, (1, 1, 1))) == reason


@quick
@given(st.tuples(*[st.floats(-1, 1)] * 3), st.floats(1, 5), st.floats(1, 5))
def test_a_low_grade_never_raises_the_total(terms, natural, values):
    low, top = (
        combine(*terms, (1, 1, 1), Grades(natural=n, values=v)) for n, v in ((natural, values), (5, 5))
    )
    assert low.total <= top.total == combine(*terms, (1, 1, 1)).total


def test_a_lead_within_the_least_gamma_counts_for_nothing_except_in_a_reply():
    scores = combine(0.9, 0.003, 1, (1, 1, 1))
    assert (shortfall(scores, 0.05), shortfall(scores, 0.05, is_reply=True)) == ("not distinctive", None)


def test_a_flaw_outweighs_any_total():
    assert (
        merit(Scores(total=0.2), None)
        > merit(Scores(total=0.1), None)
        > merit(Scores(total=0.9), "flaw")
        > merit(Scores(total=-0.9), "flaw")
        > merit(Scores(), "flaw")
    )


def test_tempering_takes_the_cube_root_of_the_odds():
    assert tempered([27 / 36, 8 / 36, 1 / 36]) == approx([3 / 6, 2 / 6, 1 / 6])


@quick
@given(st.lists(st.floats(1e-30, 1), min_size=2, max_size=9))
def test_tempering_keeps_the_order_and_softens(weights):
    before = np.array(weights) / sum(weights)
    after = np.array(tempered(list(before)))
    assert after.sum() == approx(1)
    assert (np.diff(after[np.argsort(before)]) >= -1e-12).all()
    assert stats.entropy(after) >= stats.entropy(before) - 1e-12


@quick
@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=9))
def test_softmax_agrees_with_scipy(logits):
    assert objective.softmax(logits) == approx(special.softmax(logits))


def test_unit_leaves_a_zero_vector_finite():
    assert objective.unit(np.array([[3.0, 4.0], [0.0, 0.0]])).tolist() == [[0.6, 0.8], [0, 0]]
