"""What every pipeline is asked to build."""

from dataclasses import dataclass

from tools.stand_in.languages import ENGLISH, NOUNS
from tools.stand_in.simulation import chance

MODEL = "stand-in"


@dataclass(frozen=True)
class Job:
    pool: int = 600
    samples: int = 200
    culture: str = "Japan"
    words: int = 150
    concurrency: int = 10
    seed: int = 0
    model: str = MODEL

    def questions(self) -> list[str]:
        """The pool. No two questions are about the same four things, so none is a near-duplicate."""
        rng = chance("pool", self.seed)
        found: dict[frozenset[int], str] = {}
        while len(found) < self.pool:
            nouns = rng.sample(range(NOUNS), 4)
            found.setdefault(frozenset(nouns), ENGLISH.fill(rng.choice(ENGLISH.questions), nouns))
        return list(found.values())
