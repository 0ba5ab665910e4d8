"""Concurrency helpers that the gateway and the graphs share."""

import asyncio
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")


async def gather(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run jobs at once. The first failure cancels the rest, and is raised as it is."""
    jobs = list(jobs)
    if len(jobs) == 1:
        return [await jobs[0]]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__
    return [task.result() for task in tasks]


async def each(items: Iterable[Item], work: Callable[[Item], Awaitable[T]], at_once: int) -> list[T]:
    """Work through items, a bounded number at a time, and return the results in order."""
    todo = enumerate(items)
    results: dict[int, T] = {}

    turn = asyncio.Lock()

    async def worker() -> None:
        async with turn:  # if all started together, none would reach its first request until all had
            await asyncio.sleep(0)
        for index, item in todo:
            results[index] = await work(item)

    await gather(worker() for _ in range(at_once))
    return [results[index] for index in range(len(results))]


def off_the_loop(work: Callable[..., T], keep: int) -> Callable[..., Coroutine[Any, Any, T]]:
    """A blocking function as a coroutine. It keeps its latest results, since a thread is slow to reach."""
    results: dict[tuple[Hashable, ...], T] = {}
    lock = threading.Lock()

    async def call(*arguments: Hashable) -> T:
        with suppress(KeyError):
            return results[arguments]
        result = await asyncio.to_thread(work, *arguments)
        with lock:
            results[arguments] = result
            if len(results) > keep:
                del results[next(iter(results))]
        return result

    return call


def in_own_thread(work: Callable[[], T]) -> T:
    """Run torch work in a thread that then ends.

    OpenMP keeps a team of workers for each live thread that has used it. With more workers than cores
    it stops spinning between operations, which slows the local model.
    """
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


class PerLoop(Generic[T]):
    """One value for each event loop, since asyncio's locks cannot be shared between loops."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, T] = weakref.WeakKeyDictionary()

    def get(self) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._values:
            self._values[loop] = self._make()
        return self._values[loop]


class Once(Generic[T]):
    """A value that is slow to make, made on first use and off the event loop."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._made: list[T] = []

    def __call__(self) -> T:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]

    async def get(self) -> T:
        return self._made[0] if self._made else await asyncio.to_thread(self)


@Once
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="caredio-loop", daemon=True).start()
    return loop


def run_sync(job: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from synchronous code, even where a loop is running, as in a notebook."""
    future = asyncio.run_coroutine_threadsafe(job, _background_loop())
    try:
        return future.result()
    finally:
        future.cancel()
