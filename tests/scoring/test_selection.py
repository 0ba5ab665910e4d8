import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from caredio_graph.scoring.selection import distinct, pick, shortlist

quick = settings(derandomize=True, deadline=None, max_examples=40)


def directions(seed, count, dimensions=4):
    vectors = np.random.default_rng(seed).normal(size=(count, dimensions))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def picked(quality, vectors, *, nearest=None, topics=None, count=9, weight=0.0):
    nearest, topics = nearest or [0] * len(quality), topics or [""] * len(quality)
    return pick(quality, nearest, vectors, topics, count=count, diversity_weight=weight, threshold=0.9)


def order(picks):
    return [index for index, _ in picks]


def test_a_dropped_row_does_not_drop_its_neighbours():
    assert distinct(at_angles(0, 20, 40), 0.9) == [0, 2]


def test_a_row_at_the_threshold_is_a_duplicate():
    assert distinct(np.eye(2)[[0, 1, 0]], 1.0) == [0, 1]


@pytest.mark.parametrize("count", [0, 1, 511, 512, 513, 1100])
@pytest.mark.parametrize("kept", [0, 3, 520])
def test_distinct_agrees_with_brute_force(count, kept):
    vectors, expected = directions(count, count), []
    for row, vector in enumerate(vectors):
        if row < kept or (vectors[expected] @ vector < 0.97).all():
            expected.append(row)
    assert distinct(vectors, 0.97, kept) == expected


def test_a_duplicate_just_across_the_block_edge_is_dropped():
    assert distinct(np.eye(512)[[*range(512), 511, 0]], 0.9) == list(range(512))


def test_only_the_better_of_two_near_duplicates_is_picked():
    assert order(picked([0.8, 0.9, 0.1], at_angles(0, 10, 90))) == [1, 2]


def test_a_near_duplicate_of_a_stored_exemplar_is_never_picked():
    assert picked([1, 0.1], np.eye(2), nearest=[0.9, 0.25]) == [(1, 0.75)]


def test_diversity_is_measured_against_earlier_picks():
    picks = picked([0.9, 0.8, 0.7], at_angles(0, 30, 90), weight=0.5)
    assert order(picks) == [0, 2, 1]
    assert [novelty for _, novelty in picks] == approx([1, 1, 0.133975], abs=1e-6)


@pytest.mark.parametrize(
    ("quality", "topics", "expected"),
    [
        ([0.9, 0.85, 0.8], ["food", "food", "work"], [0, 2, 1]),
        ([0.9, 0.85, 0.5], ["food", "food", "work"], [0, 1, 2]),
        ([0.9, 0.85, 0.8], ["", "", "work"], [0, 1, 2]),
    ],
    ids=["balance decides a close call", "quality decides a clear one", "no topic is no repeat"],
)
def test_topic_balance(quality, topics, expected):
    assert order(picked(quality, np.eye(3), topics=topics)) == expected


def test_nothing_to_pick():
    assert picked([], np.empty((0, 4))) == []
    assert picked([1], np.eye(1), count=0) == []


@quick
@given(st.integers(0, 10**6), st.integers(1, 20), st.integers(1, 20), st.floats(0, 1))
def test_pick_agrees_with_brute_force(seed, size, count, weight):
    random, vectors = np.random.default_rng(seed + 1), directions(seed, size, 3)
    quality, nearest = random.random(size).tolist(), random.random(size).tolist()
    topics = random.choice(["a", "b", "c"], size).tolist()
    expected = []
    for _ in range(count):
        values = {}
        for item in set(range(size)) - set(expected):
            closest = max([nearest[item], *(vectors[item] @ vectors[other] for other in expected)])
            repeats = sum(topics[other] == topics[item] for other in expected)
            if closest < 0.9:
                values[item] = quality[item] + weight * (1 - closest) - 0.1 * repeats
        if values:
            expected.append(max(values, key=values.get))
    assert (
        order(picked(quality, vectors, nearest=nearest, topics=topics, count=count, weight=weight))
        == expected
    )


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(-64, 64), st.sampled_from(["", "a", "b"])), max_size=12),
    st.integers(0, 12),
)
def test_a_shortlist_is_what_pick_takes_from_unlike_items(items, count):
    quality = [value / 67 + row / 10_007 for row, (value, _) in enumerate(items)]
    topics = [topic for _, topic in items]
    picks = pick(
        quality,
        [0] * len(items),
        np.eye(len(items)),
        topics,
        count=count,
        diversity_weight=0.2,
        threshold=0.9,
    )
    assert shortlist(quality, topics, count) == [row for row, _ in picks]
