"""A collection's vectors in memory, for exact and repeatable comparisons."""

import bisect
from dataclasses import dataclass, replace

from caredio_graph.scoring.objective import Vectors


@dataclass(frozen=True)
class Snapshot:
    """Rows are in the order in which they were stored, so an earlier moment's are the first few."""

    rows: dict[str, int]
    records: list[str]
    """Each row's JSON, if that was asked for."""
    stored_at: list[float]
    vectors: Vectors

    def __len__(self) -> int:
        return len(self.vectors)

    def at(self, moment: float) -> "Snapshot":
        return replace(self, vectors=self.vectors[: bisect.bisect(self.stored_at, moment)])

    def nearest(self, vector: Vectors, without: str = "") -> float:
        """The highest cosine similarity to a row, apart from the one with this id; at least 0."""
        if not self:
            return 0.0
        similarities = self.vectors @ vector
        if self.rows.get(without, len(self)) < len(self):
            similarities[self.rows[without]] = 0
        return max(float(similarities.max()), 0.0)
