"""The limit on requests at once, and the one place that retries."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from caredio_graph.models import failures, secrets
from caredio_graph.models.tasks import PerLoop
from caredio_graph.records import CaredioError, ModelError

T = TypeVar("T")

_LONGEST_ASKED_WAIT = 120.0
_LONGEST_BACK_OFF = 20.0
# An address that has never answered is more likely wrong than busy.
_RETRIES_UNTIL_REACHED = 3


def _wait(error: Exception, attempt: int) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    for header, in_a_second in (("retry-after-ms", 1_000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (asked := float(headers[header]) / in_a_second) > 0:
                return min(asked, _LONGEST_ASKED_WAIT)
    return min(0.5 * 2.0**attempt, _LONGEST_BACK_OFF) * random.uniform(0.75, 1.25)


class Limiter:
    """Sends requests a few at a time. When a provider says to slow down, all of them wait."""

    def __init__(self, concurrency: int, retries: int) -> None:
        self._slots = PerLoop(lambda: asyncio.Semaphore(concurrency))
        self._retries = retries
        self._resume_at = 0.0
        self._reached: set[str] = set()

    async def send(
        self, name: str, request: Callable[[], Awaitable[T]], hidden: Callable[[], list[str]]
    ) -> T:
        """A failure is a `ModelError` without the `hidden` texts. Its `__context__` is the provider's."""
        attempt = 0
        while True:
            try:
                async with self._slots.get():
                    if (pause := self._resume_at - time.monotonic()) > 0:
                        await asyncio.sleep(pause)
                    result = await request()
            except CaredioError:
                raise
            except Exception as error:
                if not failures.may_be_a_wrong_address(error):
                    self._reached.add(name)
                retries = min(
                    self._retries, self._retries if name in self._reached else _RETRIES_UNTIL_REACHED
                )
                if not failures.is_passing(error) or attempt >= retries:
                    cause = secrets.message_of(error, hidden()).rstrip(".")[:500]
                    raise ModelError(f"{name} failed: {cause}. {failures.advice(error)}".strip()) from None
                wait = _wait(error, attempt)
                if failures.status_of(error) == 429:
                    self._resume_at = max(self._resume_at, time.monotonic() + wait)
                await asyncio.sleep(wait)
                attempt += 1
            else:
                self._reached.add(name)
                return result
