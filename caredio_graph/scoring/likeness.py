"""Finding the texts that are alike, by fingerprint or by embedding: among all pairs, or through an index."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from caredio_graph.scoring.fingerprints import Hashes
from caredio_graph.scoring.objective import Vectors

Rows = NDArray[np.intp]

DISTANCE = 10
# For leakage, where a false alarm costs less than a miss.
LEAK_SIMILARITY = 0.9
# Among 300,000 texts some fingerprints are near by chance, so the embeddings must at least be related.
_RELATED = 0.7
_TILE = 1_024
# Up to here, comparing all pairs is as quick as the index.
_EXACT_UP_TO = 5_000
_SKETCH_BITS = 512
_SORTS, _SORTED_BITS, _WINDOW = 64, 32, 16


@dataclass(frozen=True)
class Texts:
    """What is compared of some texts, and how near two must be to be alike."""

    hashes: Hashes
    vectors: Vectors
    subjects: Rows
    """A number for the cultures and names that each is about. A duplicate is alike and has the same one."""
    similarity: float
    distance: int = DISTANCE

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, rows: slice | Rows) -> Self:
        return replace(
            self, hashes=self.hashes[rows], vectors=self.vectors[rows], subjects=self.subjects[rows]
        )

    def alike(self, cosines: Vectors, differing: Hashes) -> NDArray[np.bool_]:
        near = np.bitwise_count(differing) < self.distance
        # A text's cosine with itself can round to just under 1.
        result: NDArray[np.bool_] = (cosines >= self.similarity - 1e-6) | (near & (cosines >= _RELATED))
        return result


def alike_pairs(texts: Texts, others: Texts | None = None) -> Iterator[tuple[Rows, Rows, Vectors]]:
    """Every row of `texts` with every row of `others` that is alike, and their cosine, a tile at a time.

    Without `others`, each row is compared with those before it.
    """
    for top in range(0, len(texts), _TILE):
        left = texts[top : top + _TILE]
        for start in range(0, top + 1 if others is None else len(others), _TILE):
            right = (texts if others is None else others)[start : start + _TILE]
            cosines = left.vectors @ right.vectors.T
            rows, columns = np.divmod(
                np.flatnonzero(cosines >= min(_RELATED, texts.similarity - 1e-6)), len(right)
            )
            found = cosines[rows, columns]
            keep = texts.alike(found, left.hashes[rows] ^ right.hashes[columns])
            if others is None:
                keep &= columns + start < rows + top
            yield rows[keep] + top, columns[keep] + start, found[keep]


def nearest_alike(
    texts: Texts, others: Texts, preferred: Callable[[Rows, Rows], NDArray[np.bool_]] = np.equal
) -> Rows:
    """For each text, the closest of the others that is alike, or else -1. Preferred subjects come first."""
    best, nearest = np.full(len(texts), -np.inf), np.full(len(texts), -1)
    for rows, columns, cosines in alike_pairs(texts, others):
        merit = cosines + 2.0 * preferred(texts.subjects[rows], others.subjects[columns])
        np.maximum.at(best, rows, merit)
        wins = merit == best[rows]
        nearest[rows[wins]] = columns[wins]
    return nearest


def families(texts: Texts) -> Rows:
    """A label for each text, shared by all that a chain of alike pairs joins, whatever their subjects."""
    labels, links, waiting = np.arange(len(texts)), [], 0
    for rows, columns, _ in alike_pairs(texts):
        if (apart := labels[rows] != labels[columns]).any():
            links.append(labels[np.stack([rows[apart], columns[apart]])])
            waiting += int(apart.sum())
        if waiting > len(texts):  # joining takes a pass over all the texts
            labels, links, waiting = _joined(labels, links), [], 0
    return _joined(labels, links) if links else labels


def _joined(labels: Rows, links: list[Rows]) -> Rows:
    ones, others = np.hstack(links)
    graph = coo_array((np.ones(len(ones), dtype=bool), (ones, others)), shape=(len(labels), len(labels)))
    result: Rows = connected_components(graph, directed=False)[1][labels]
    return result


def originals(texts: Texts) -> Rows:
    """For each text, an earlier one that it duplicates, or else its own row."""
    return exact_originals(texts) if len(texts) <= _EXACT_UP_TO else indexed_originals(texts)


def exact_originals(texts: Texts) -> Rows:
    found = np.arange(len(texts))
    for rows, earlier, _ in alike_pairs(texts):
        same = texts.subjects[rows] == texts.subjects[earlier]
        np.minimum.at(found, rows[same], earlier[same])
    return found


def indexed_originals(texts: Texts) -> Rows:
    """Charikar's search, in n log n. It can miss a duplicate, but checks each one that it gives."""
    found, random = np.arange(len(texts)), np.random.default_rng(0)
    for words in (texts.hashes[None], _sketches(texts.vectors, random)):
        for _ in range(_SORTS):
            nearest = _nearest_in_a_sort(words, texts.subjects, random)
            todo = np.flatnonzero((nearest >= 0) & (found == np.arange(len(texts))))
            for rows in np.array_split(todo, len(todo) // _TILE + 1):
                earlier = nearest[rows]
                cosines = np.vecdot(texts.vectors[rows], texts.vectors[earlier])
                alike = texts.alike(cosines, texts.hashes[rows] ^ texts.hashes[earlier])
                found[rows[alike]] = earlier[alike]
    return found


def _sketches(vectors: Vectors, random: np.random.Generator) -> Hashes:
    """Which side of some random planes each vector lies on, as rows of 64-bit words."""
    planes = random.standard_normal((vectors.shape[1], _SKETCH_BITS), dtype=np.float32)
    # The planes go through the mean, since some models put all texts in one narrow cone.
    middle = vectors.mean(axis=0) @ planes
    sides = [
        np.packbits(vectors[top : top + _TILE] @ planes > middle, 1) for top in range(0, len(vectors), _TILE)
    ]
    return np.ascontiguousarray(np.concatenate(sides).view(np.uint64).T)


def _nearest_in_a_sort(words: Hashes, subjects: Rows, random: np.random.Generator) -> Rows:
    """Sort by subject and some random bits. Give each row its nearest earlier row close by, or else -1."""
    keys = subjects.astype(np.uint64)
    for bit in random.choice(64 * len(words), _SORTED_BITS, replace=False).tolist():
        keys = keys << 1 | words[bit // 64] >> bit % 64 & 1
    order = np.argsort(keys, kind="stable")
    words, subjects = words.take(order, axis=1), subjects[order]
    least, nearest = np.full(len(order), 64 * len(words) // 3, np.uint16), np.full(len(order), -1)
    for step in range(1, _WINDOW + 1):
        apart = np.zeros(len(order[step:]), np.uint16)
        for word in words:
            apart += np.bitwise_count(word[step:] ^ word[:-step])
        first = np.flatnonzero((apart < 64 * len(words) // 3) & (subjects[step:] == subjects[:-step]))
        for one, other in ((first, first + step), (first + step, first)):
            better = (order[other] < order[one]) & (apart[first] < least[one])
            least[one[better]], nearest[order[one[better]]] = apart[first[better]], order[other[better]]
    return nearest
