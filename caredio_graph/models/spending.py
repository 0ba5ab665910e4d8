"""Counting what a run spends, and keeping it under its caps."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from caredio_graph.models.prices import FREE, Price, price_of
from caredio_graph.models.tasks import Once
from caredio_graph.records import BudgetError, InputError, Usage
from caredio_graph.settings import Settings


class _Budget:
    """A run's spending so far, with each call in flight counted at the most that it can cost."""

    def __init__(self, settings: Settings, spent: Usage) -> None:
        self._settings = settings
        self.tokens, self.cost = spent.tokens, spent.cost or 0.0
        self._held: list[tuple[int, float]] = []
        self._settled = asyncio.Event()
        self._stopped: str | None = None

    def _exceeded(self, call: tuple[int, float]) -> str | None:
        tokens, cost = (sum(column) for column in zip(call, *self._held, strict=True))
        max_tokens, max_cost = self._settings.max_tokens, self._settings.max_cost
        if max_tokens and self.tokens + tokens > max_tokens:
            spent, cap, alone = f"{self.tokens:,} tokens", f"--max-tokens {max_tokens}", call[0] > max_tokens
        elif max_cost is not None and self.cost + cost > max_cost:
            spent, cap, alone = f"${self.cost:.4f}", f"--max-cost {max_cost:g}", call[1] > max_cost
        else:
            return None
        advice = (
            f"That call alone may take {call[0]:,} tokens, so raise the cap to continue."
            if alone
            else "The same command continues from here, and may spend as much again."
        )
        return f"Stopped at {spent}, since one more call could pass {cap}. Every reply is kept. {advice}"

    @asynccontextmanager
    async def hold(self, call: tuple[int, float]) -> AsyncIterator[None]:
        # It stops only once nothing is in flight, and for good, so no reply that was paid for is lost.
        while cause := self._stopped or self._exceeded(call):
            if not self._held:
                self._stopped = cause
                raise BudgetError(cause)
            self._settled.clear()
            await self._settled.wait()
        self._held.append(call)
        try:
            yield
        finally:
            self._held.remove(call)
            self._settled.set()


_meter: ContextVar[Usage] = ContextVar("caredio_meter")
_budget: ContextVar[_Budget | None] = ContextVar("caredio_budget", default=None)
_on_filtered: ContextVar[Callable[[], None] | None] = ContextVar("caredio_on_filtered", default=None)


@contextmanager
def metered(settings: Settings, spent: Usage) -> Iterator[Usage]:
    """Count one node's usage. The nodes of a subgraph that it calls share its budget."""
    usage = Usage()
    budget = _budget.get() or (_Budget(settings, spent) if settings.capped else None)
    tokens = _meter.set(usage), _budget.set(budget)
    try:
        yield usage
    finally:
        _meter.reset(tokens[0])
        _budget.reset(tokens[1])


def count(**counts: int) -> None:
    if (usage := _meter.get(None)) is not None:
        for name, number in counts.items():
            setattr(usage, name, getattr(usage, name) + number)


@contextmanager
def noting_filtered(note: Callable[[], None]) -> Iterator[None]:
    """Call `note` for each request, a subgraph's too, that a content filter leaves unanswered."""
    token = _on_filtered.set(note)
    try:
        yield
    finally:
        _on_filtered.reset(token)


def note_filtered() -> None:
    if note := _on_filtered.get():
        note()


def tokens_in(*texts: str) -> int:
    """A high estimate, for calls whose tokens the provider does not report."""
    return sum(len(text.encode(errors="replace")) // 3 + 1 for text in texts)


class Account:
    """One model's share of the spending."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.price = Once(lambda: price_of(name, settings))
        self._name = name
        self._settings = settings

    async def check(self) -> Price | None:
        price = await self.price.get()
        if price is None and self._settings.max_cost is not None:
            raise InputError(
                f"--max-cost needs the price of {self._name}, which is not known. Give it in US dollars for "
                f"a million prompt and reply tokens, as in --price {self._name}=0.15/0.60, or use "
                "--max-tokens."
            )
        return price

    @asynccontextmanager
    async def hold(self, prompt_tokens: int, reply_tokens: int = 0) -> AsyncIterator[None]:
        """Wait until the budget has room for a call of at most this size. `charge` it before leaving."""
        price = await self.check() or FREE
        if budget := _budget.get():
            async with budget.hold((prompt_tokens + reply_tokens, price.of(prompt_tokens, reply_tokens))):
                yield
        else:
            yield

    def charge(self, prompt_tokens: int, reply_tokens: int = 0) -> None:
        price = self.price()
        cost = price.of(prompt_tokens, reply_tokens) if price else None
        if budget := _budget.get():
            budget.tokens += prompt_tokens + reply_tokens
            budget.cost += cost or 0
        if (usage := _meter.get(None)) is not None:
            usage.cost = Usage.add_costs(usage.cost, cost)
