"""What the server has been asked since it started or was reset."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_TOTALS = ("calls", "prompt_tokens", "reply_tokens", "embedding_calls", "embedding_tokens")


class Stats:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._at_once = 0
        self.reset()

    def reset(self) -> None:
        self._totals: Counter[str] = Counter()
        self._kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self._peak = self._at_once
        self._busy = self._span = 0.0
        self._changed = self._clock() if self._at_once else None

    def count_chat(self, kind: str, prompt_tokens: int, reply_tokens: int) -> None:
        for counts in (self._totals, self._kinds[kind]):
            counts.update(calls=1, prompt_tokens=prompt_tokens, reply_tokens=reply_tokens)

    def count_embedding(self, tokens: int) -> None:
        self._totals.update(embedding_calls=1, embedding_tokens=tokens)

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._change(+1)
        try:
            yield
        finally:
            self._change(-1)

    def _change(self, step: int) -> None:
        now = self._clock()
        if self._changed is not None:
            self._span += now - self._changed
            self._busy += (now - self._changed) * self._at_once
        self._changed = now
        self._at_once += step
        self._peak = max(self._peak, self._at_once)

    def report(self) -> dict[str, Any]:
        return {
            **{name: self._totals[name] for name in _TOTALS},
            "peak_at_once": self._peak,
            # The share of request slots kept busy is busy_seconds / (span_seconds * the client's limit).
            "busy_seconds": self._busy,
            "span_seconds": self._span,
            "kinds": {kind: dict(counts) for kind, counts in sorted(self._kinds.items())},
        }
