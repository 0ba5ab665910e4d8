import math

import numpy as np
import pytest

from caredio_graph.evaluate.statistics import gain_interval, mean_interval


def test_the_interval_of_a_share_agrees_with_the_normal_approximation():
    margin = 1.96 * math.sqrt(0.3 * 0.7 / 1_000)
    assert mean_interval([1] * 300 + [0] * 700) == pytest.approx((0.3 - margin, 0.3 + margin), abs=0.003)


def test_an_interval_is_seeded():
    scores = list(np.linspace(0, 1, 40) ** 2)
    assert mean_interval(scores) == mean_interval(scores) != mean_interval(scores, seed=1)


def test_copies_of_an_item_do_not_narrow_the_interval_of_their_cluster():
    scores = list(np.linspace(0, 1, 40))
    assert mean_interval(scores * 4, [*range(40)] * 4) == pytest.approx(mean_interval(scores))


def test_pairing_finds_a_small_steady_gain_among_widely_spread_scores():
    before = np.linspace(0, 0.9, 30)
    assert gain_interval(list(before + 0.01), list(before)) == pytest.approx((0.01, 0.01))
    with pytest.raises(ValueError, match="zip"):
        gain_interval([1, 0], [1])
