"""Stratified splits that keep each family of rows on one side."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from caredio_graph.records import digest


def split(
    labels: Sequence[Sequence[str]], families: Sequence[int], shares: Sequence[float], seed: int
) -> list[int]:
    """The index of each row's share.

    Families are dealt a stratum at a time, each to the side that is furthest below its share. So the
    shares hold in each stratum and, even where every stratum is tiny, in all.
    """
    sizes = Counter(label for own in labels for label in own)
    members: dict[int, list[int]] = defaultdict(list)
    for row, family in enumerate(families):
        members[family].append(row)

    def place(rows: list[int]) -> tuple[object, ...]:
        rarest_first = sorted((sizes[label], label) for label in labels[rows[0]])
        return rarest_first, -len(rows), digest(seed, rows[0])

    sides, counts = [0] * len(labels), [0] * len(shares)
    for rows in sorted(members.values(), key=place):
        dealt = (sum(counts) + len(rows)) / sum(shares)
        side = max((s for s in range(len(shares)) if shares[s]), key=lambda s: shares[s] * dealt - counts[s])
        counts[side] += len(rows)
        for row in rows:
            sides[row] = side
    return sides
