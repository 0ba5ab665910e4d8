"""What the simulated writer and judges are asked, and what they give back."""

import random
from dataclasses import dataclass, field

from tools.stand_in.simulation import Simulation


@dataclass(frozen=True)
class Request:
    simulation: Simulation
    model: str
    text: str
    """All the messages."""
    fields: dict[str, str]
    rng: random.Random
    """Seeded by the request."""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


@dataclass(frozen=True)
class Reply:
    text: str
    logits: dict[str, float] = field(default_factory=dict)
    """The first token's rivals, where the reply is a choice."""

    @classmethod
    def choice(cls, logits: dict[str, float]) -> "Reply":
        return cls(max(logits, key=logits.__getitem__), logits)
