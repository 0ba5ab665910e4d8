"""The limit on requests at once, and the one place that retries."""

import asyncio
import random
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from caredio_graph.models.tasks import PerLoop
from caredio_graph.records import CaredioError, ModelError

T = TypeVar("T")

_LONGEST_WAIT = 120.0
_SECRET = re.compile(r"(?<=://)[^/@\s]+@|\b(sk|hf)[-_][\w*-]{6,}")


def status_of(error: BaseException | None) -> int | None:
    status = getattr(error, "status_code", None) or getattr(
        getattr(error, "response", None), "status_code", None
    )
    return status if isinstance(status, int) else None


def _is_connection_fault(error: Exception) -> bool:
    # Each provider's client has its own classes for these.
    return any(re.search("Connect|Timeout|Transport", kind.__name__) for kind in type(error).__mro__)


def _is_passing(error: Exception) -> bool:
    if getattr(error, "code", None) == "insufficient_quota":  # OpenAI sends this as a 429
        return False
    status = status_of(error) or 0
    passing = status in (408, 409, 429) or status >= 500
    return passing or getattr(error, "is_retryable", False) or _is_connection_fault(error)


def _wait(error: Exception, attempt: int) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        return min(float(headers["retry-after"]), _LONGEST_WAIT)
    except (KeyError, ValueError):
        return min(0.5 * 2.0**attempt, _LONGEST_WAIT) * random.uniform(0.75, 1.25)


def _advice(error: Exception) -> str:
    if _is_connection_fault(error):
        return "Check the address (--base-url) and that the server is running."
    return {
        401: "Check the API key.",
        403: "Check that the API key may use this model.",
        404: "Check the model's name and the address (--base-url).",
        429: "Check the account's quota, or lower --concurrency.",
    }.get(status_of(error) or 0, "")


class Limiter:
    """Sends requests a few at a time. When a provider says to slow down, all of them wait."""

    def __init__(self, concurrency: int, retries: int) -> None:
        self._slots = PerLoop(lambda: asyncio.Semaphore(concurrency))
        self._retries = retries
        self._resume_at = 0.0
        self._reached: set[str] = set()

    async def send(self, name: str, request: Callable[[], Awaitable[T]]) -> T:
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
                # An address that has never answered is more likely wrong than busy.
                never_reached = name not in self._reached and _is_connection_fault(error)
                if not _is_passing(error) or attempt >= min(self._retries, 2 if never_reached else 99):
                    cause = _SECRET.sub("", str(error)).strip().rstrip(".")[:500]
                    raise ModelError(f"{name} failed: {cause}. {_advice(error)}".strip()) from error
                wait = _wait(error, attempt)
                if status_of(error) == 429:
                    self._resume_at = max(self._resume_at, time.monotonic() + wait)
                await asyncio.sleep(wait)
                attempt += 1
            else:
                self._reached.add(name)
                return result
