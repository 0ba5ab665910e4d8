from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph.scoring import likeness
from caredio_graph.scoring.fingerprints import normalised, simhashes
from caredio_graph.scoring.objective import unit
from caredio_graph.scoring.splitting import split

quick = settings(derandomize=True, max_examples=50, deadline=None, database=None)


def apart(one, other):
    first, second = simhashes([normalised(one), normalised(other)])
    return int(first ^ second).bit_count()


def planted(count, subjects=3):
    """A fifth of the rows are near an earlier one, on either side of the thresholds."""
    rng = np.random.default_rng(count)
    vectors = unit(rng.standard_normal((count, 96), dtype=np.float32))
    hashes = rng.integers(2**64, size=count, dtype=np.uint64)
    for row in range(5, count, 5):
        earlier = rng.integers(row)
        vectors[row] = unit(vectors[earlier] + rng.uniform(0, 1.2) * vectors[row])
        if rng.random() < 0.5:
            hashes[row] = int(hashes[earlier]) ^ sum(
                1 << int(b) for b in rng.choice(64, rng.integers(14), False)
            )
    return likeness.Texts(hashes, vectors, rng.integers(subjects, size=count), 0.9)


def is_alike(texts, one, other):
    cosine = float(texts.vectors[one] @ texts.vectors[other])
    return cosine >= 0.9 or (cosine >= 0.7 and int(texts.hashes[one] ^ texts.hashes[other]).bit_count() < 10)


@pytest.mark.parametrize(
    ("text", "edited", "other"),
    [
        (
            "My new colleagues have invited me to dinner at home next week. "
            "What should I bring, and when do I go?",
            "My new colleagues have invited me to dinner at home next week. "
            "What should I bring, and when do we go?",
            "How do children spend the long summer holidays, and who looks after them?",
        ),
        (
            "我下个月要去朋友的老家参加婚礼，请问应该准备多少礼金，穿什么样的衣服比较合适？",
            "我下个月要去朋友的老家参加婚礼，请问应该准备多少礼金，穿什么样的衣服比较合适呢？",
            "孩子们在暑假里通常做些什么，白天由谁来照顾他们？",
        ),
        (
            "来月、友人の結婚式に招待されました。ご祝儀はいくら包めばよいですか、服装はどうすればよいですか。",
            "来月、友人の結婚式に招待されました。ご祝儀はいくら包めばよいですか、服装はどうすればいいですか。",
            "子どもたちは夏休みをどのように過ごしますか。",
        ),
    ],
)
def test_a_small_edit_moves_a_fingerprint_little(text, edited, other):
    assert apart(text, edited) < 10 < 20 < apart(text, other)


def test_normalising_keeps_vowel_signs_and_drops_case_width_and_punctuation():
    assert normalised("ＷＨＡＴ, is  it?") == normalised("what is it")
    assert normalised("दिल") != normalised("दाल")


@quick
@given(st.lists(st.text(max_size=12), max_size=4))
def test_any_text_has_a_fingerprint_that_others_do_not_change(texts):
    plain = [normalised(text) for text in texts]
    assert simhashes(plain).tolist() == [simhashes([text])[0] for text in plain]


def test_the_tiles_find_what_a_plain_loop_finds(monkeypatch):
    monkeypatch.setattr(likeness, "_TILE", 64)
    texts = planted(300)
    pairs = {(b, a) for a, b in combinations(range(300), 2) if is_alike(texts, a, b)}
    assert len(pairs) > 20
    assert {p for a, b, _ in likeness.alike_pairs(texts) for p in zip(a, b, strict=True)} == pairs
    copies = [
        [a for b, a in pairs if b == row and texts.subjects[a] == texts.subjects[b]] for row in range(300)
    ]
    assert likeness.originals(texts).tolist() == [min(own, default=row) for row, own in enumerate(copies)]

    joined = {row: {row} for row in range(300)}
    for a, b in pairs:
        joined |= dict.fromkeys(family := joined[a] | joined[b], family)
    labels = likeness.families(texts)
    assert all(set(np.flatnonzero(labels == labels[row])) == joined[row] for row in range(300))


def test_the_index_agrees_with_brute_force():
    texts = planted(6_000, subjects=2)
    rows, indexed = np.arange(6_000), likeness.originals(texts)
    exact = likeness.exact_originals(texts)
    assert (exact != rows).sum() > 200
    assert ((indexed != rows) != (exact != rows)).sum() <= 1
    for row in np.flatnonzero(indexed != rows):
        assert indexed[row] < row and is_alike(texts, row, indexed[row])
        assert texts.subjects[row] == texts.subjects[indexed[row]]


def test_the_index_keeps_one_of_many_copies():
    texts = planted(10)[np.zeros(2_000, dtype=int)]
    assert np.flatnonzero(likeness.indexed_originals(texts) == np.arange(2_000)).tolist() == [0]


@quick
@given(
    st.lists(st.tuples(st.sets(st.sampled_from("abcd"), min_size=1), st.integers(0, 30))), st.integers(0, 9)
)
def test_a_family_is_never_parted_and_an_empty_share_gets_nothing(rows, seed):
    sides = split([sorted(labels) for labels, _ in rows], [family for _, family in rows], [3, 0, 1], seed)
    assert len({(family, side) for (_, family), side in zip(rows, sides, strict=True)}) == len(
        {f for _, f in rows}
    )
    assert 1 not in sides


@quick
@given(st.lists(st.sampled_from("abcdefghi"), max_size=200))
def test_the_shares_hold_in_all_and_in_each_stratum(labels):
    sides = split([[label] for label in labels], range(len(labels)), [80, 10, 10], 0)
    counts = Counter(zip(labels, sides, strict=True))
    for side, share in enumerate((0.8, 0.1, 0.1)):
        assert abs(sides.count(side) - share * len(labels)) < 1
        assert all(abs(counts[label, side] - share * size) < 2 for label, size in Counter(labels).items())
