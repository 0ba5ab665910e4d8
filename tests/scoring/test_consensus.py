import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from scipy.linalg import hadamard

from caredio_graph.scoring.consensus import agreement, competence, effective_size, is_split, shares

quick = settings(derandomize=True, deadline=None, max_examples=40)
LOADINGS = [0.9, 0.8, 0.7, 0.5, 0.3]
# Columns with a mean of 0 and no correlation at all.
INDEPENDENT = hadamard(8)[:, 1:].astype(float)


def planted(loadings):
    """Votes in which members i and j correlate at exactly loadings[i] * loadings[j]."""
    loadings = np.array(loadings)
    return INDEPENDENT[:, :1] * loadings + INDEPENDENT[:, 1 : len(loadings) + 1] * np.sqrt(1 - loadings**2)


def test_agreement_is_pearsons_correlation():
    votes = np.random.default_rng(0).random((20, 4))
    assert agreement(votes) == approx(np.corrcoef(votes.T))


def test_competence_recovers_planted_loadings():
    assert competence(planted(LOADINGS)) == approx(LOADINGS, abs=1e-3)


def test_competence_ignores_how_generous_a_member_is():
    assert competence(planted(LOADINGS) * [1, 0.1, 3, 1, 1] + [0, 5, 0, -2, 0]) == approx(LOADINGS, abs=1e-3)


def test_competence_survives_noise_and_abstentions():
    random, loadings = np.random.default_rng(0), np.array(LOADINGS)
    votes = random.normal(size=(4000, 1)) * loadings + random.normal(size=(4000, 5)) * np.sqrt(
        1 - loadings**2
    )
    votes[random.random(votes.shape) < 0.05] = np.nan
    assert competence(votes) == approx(LOADINGS, abs=0.06)


@pytest.mark.parametrize("vote", [0.9, np.nan], ids=["constant", "absent"])
def test_a_member_who_tells_nothing_gets_the_least_weight(vote):
    votes = np.column_stack([planted(LOADINGS), np.full(8, vote)])
    assert competence(votes) == approx([*LOADINGS, 0.05], abs=1e-3)


def test_a_contrary_member_gets_the_least_weight():
    assert competence(planted([0.9, 0.8, 0.7, -0.8])) == approx([0.9, 0.8, 0.7, 0.05], abs=1e-3)


def test_identical_members_are_equally_competent():
    assert competence(np.tile(INDEPENDENT[:, :1], 4)) == approx([1] * 4)


@quick
@given(
    arrays(
        float, st.tuples(st.integers(1, 8), st.integers(1, 6)), elements=st.sampled_from([0.1, 0.9, np.nan])
    )
)
def test_any_votes_give_usable_weights_and_size(votes):
    members, weights = votes.shape[1], competence(votes)
    assert len(weights) == members and all(0.05 <= weight <= 1 for weight in weights)
    assert 1 - 1e-9 <= effective_size(votes) <= members


@pytest.mark.parametrize(
    ("votes", "size"),
    [
        (INDEPENDENT, 7),
        (np.tile(INDEPENDENT[:, :1], 5), 1),
        (np.tile(INDEPENDENT[:, :2], 3), 2),
        (planted([math.sqrt(0.5)] * 4), 1.6),  # Kish: n / (1 + (n - 1) r)
        (INDEPENDENT[:, :1] * [1, -1], 2),
    ],
)
def test_effective_size(votes, size):
    assert effective_size(votes) == approx(size)


def test_one_independent_judge_weighs_as_much_as_many_personas_of_another():
    assert shares([0.9, 0.6, 0.2, 0.5], [0, 0, 1, 0]) == approx([0.225, 0.15, 0.5, 0.125])


@quick
@given(st.lists(st.tuples(st.floats(0.05, 1), st.integers(0, 3)), min_size=1, max_size=15))
def test_each_judge_gets_an_equal_share(members):
    competences, judges = zip(*members, strict=True)
    totals = np.bincount(judges, weights=shares(competences, judges))
    assert totals[sorted(set(judges))] == approx(1 / len(set(judges)))


@pytest.mark.parametrize(
    ("votes", "weights", "split"),
    [
        ([0.7, 0.3, 0.5], [0.25, 0.25, 0.5], True),
        ([0.69, 0.3], [0.5, 0.5], False),
        ([0.7, 0.31], [0.5, 0.5], False),
        ([0.9, 0.1], [0.76, 0.24], False),
        ([0.9, 0.1, 0.1], [0.7, 0.15, 0.15], True),
        ([0.1, 0.1], [0.5, 0.5], False),
        ([], [], False),
    ],
)
def test_is_split(votes, weights, split):
    assert is_split(votes, weights) is split


def test_a_panel_that_never_varies_has_equal_weights():
    assert len(set(competence(np.full((10, 5), 0.9)))) == 1
