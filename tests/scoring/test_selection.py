import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from caredio_graph.scoring.selection import clusters, distinct, joined, near_pairs, pick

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
def test_distinct_agrees_with_brute_force(count):
    vectors, expected = directions(count, count), []
    for row, vector in enumerate(vectors):
        if (vectors[expected] @ vector < 0.97).all():
            expected.append(row)
    assert distinct(vectors, 0.97) == expected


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
        ([0.9, 0.85, 0.84], ["food", "food", "work"], [0, 2, 1]),
        ([0.9, 0.85, 0.5], ["food", "food", "work"], [0, 1, 2]),
        ([0.9, 0.85, 0.84], ["", "", "work"], [0, 1, 2]),
    ],
    ids=["balance decides a close call", "quality decides a clear one", "no topic is no repeat"],
)
def test_topic_balance(quality, topics, expected):
    assert order(picked(quality, np.eye(3), topics=topics)) == expected


def test_nothing_to_pick():
    assert picked([], np.empty((0, 4))) == []
    assert picked([1], np.eye(1), count=0) == []


@quick
@given(st.integers(0, 10**6), st.sampled_from([0, 1, 30, 600]), st.floats(-1, 0.99))
def test_near_pairs_agree_with_a_plain_search(seed, count, threshold):
    vectors = directions(seed, count)
    nearest = [[int((vectors[:row] @ vectors[row]).argmax()), row] for row in range(1, count)]
    assert near_pairs(vectors, threshold) == [
        [a, b] for a, b in nearest if vectors[a] @ vectors[b] >= threshold
    ]


@quick
@given(st.integers(0, 10**6), st.integers(1, 200), st.integers(1, 50))
def test_clusters_hold_every_row_once_and_none_too_many(seed, count, most):
    parts = clusters(directions(seed, count), most)
    assert sorted(row for part in parts for row in part) == list(range(count))
    assert max(map(len, parts)) <= most


def test_clusters_keep_like_with_like():
    assert sorted(clusters(at_angles(0, 90, 3, 87), 2)) == [[0, 2], [1, 3]]


def test_rows_that_a_chain_of_groups_links_share_a_label():
    labels = joined(6, [[4, 0], [], [2], [3, 4, 4]])
    assert labels[0] == labels[3] == labels[4] and len(set(labels)) == 4
