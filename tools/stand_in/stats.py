"""What the server has been asked since it started or was reset."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_TOTALS = ("calls", "prompt_tokens", "reply_tokens", "embedding_calls", "embedding_tokens")


class Stats:
    def __init__(self) -> None:
        self._at_once = 0
        self.reset()

    def reset(self) -> None:
        self._totals: Counter[str] = Counter()
        self._kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self._peak = self._at_once

    def count_chat(self, kind: str, prompt_tokens: int, reply_tokens: int) -> None:
        for counts in (self._totals, self._kinds[kind]):
            counts.update(calls=1, prompt_tokens=prompt_tokens, reply_tokens=reply_tokens)

    def count_embedding(self, tokens: int) -> None:
        self._totals.update(embedding_calls=1, embedding_tokens=tokens)

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._at_once += 1
        self._peak = max(self._peak, self._at_once)
        try:
            yield
        finally:
            self._at_once -= 1

    def report(self) -> dict[str, Any]:
        return {
            **{name: self._totals[name] for name in _TOTALS},
            "peak_at_once": self._peak,
            "kinds": {kind: dict(counts) for kind, counts in sorted(self._kinds.items())},
        }
