"""Which options a model takes, as one short call found out."""

from dataclasses import dataclass
from typing import Self

LOGPROBS = ("logprobs", "top_logprobs")
FALLBACKS = (
    (),
    LOGPROBS,
    (*LOGPROBS, "seed"),
    (*LOGPROBS, "seed", "temperature"),
    (*LOGPROBS, "seed", "temperature", "max_tokens"),
)
"""What to stop sending, in turn, until a model takes the request."""

_REASONS = (*LOGPROBS, "max_tokens")
_NEW_LIMIT = "max_completion_tokens"


@dataclass(frozen=True)
class Support:
    refused: tuple[str, ...] = ()
    """One of `FALLBACKS`: the options that it refuses or ignores."""
    reasons_first: bool = False
    """If so, its first token is no answer, and a limit that suits the answer would cut it off."""
    old_limit_name: bool = False
    """Whether its server ignores OpenAI's `max_completion_tokens`, and needs `max_tokens`."""

    @property
    def unsent(self) -> tuple[str, ...]:
        return self.refused + _REASONS * self.reasons_first

    @property
    def takes_a_limit(self) -> bool:
        return "max_tokens" not in self.refused

    def packed(self) -> bytes:
        """As the journal keeps it: the names of options."""
        return " ".join(self.unsent + (_NEW_LIMIT,) * self.old_limit_name).encode()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        names = tuple(packed.decode().split())
        refused = max((each for each in FALLBACKS if names[: len(each)] == each), key=len)
        return cls(refused, "max_tokens" in names[len(refused) :], _NEW_LIMIT in names)
