"""How many waves of dependent chat calls a build has.

A model holds every call until the build can do nothing more, and then answers them all at once. That is one
wave. No clock is read, so the count is the same on a busy machine.
"""

import asyncio
import selectors
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from typing import Any, TypeVar, TypeVarTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from tools.stand_in.chat import ChatRequest, Message, complete

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Wave = Counter[str]
"""The calls of one wave, by the names of their prompts."""

# So many requests at once that none waits for a slot.
UNLIMITED = 1_024


class _Selector(selectors.DefaultSelector):
    """An event loop asks its selector to wait only when no task is ready to run."""

    def __init__(self, on_idle: Callable[[], bool]) -> None:
        super().__init__()
        self._on_idle = on_idle

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        return super().select(0 if timeout == 0 or self._on_idle() else timeout)


class _LockStep(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_Selector(self._release))
        self.waves: list[Wave] = []
        self.held: list[tuple[str, asyncio.Future[None]]] = []
        self._in_threads: set[asyncio.Future[Any]] = set()

    def run_in_executor(
        self, executor: Executor | None, func: Callable[[*Ts], T], *args: *Ts
    ) -> asyncio.Future[T]:
        """Work in a thread may lead to more calls, so a wave is not complete while there is any."""
        work = super().run_in_executor(executor, func, *args)
        self._in_threads.add(work)
        work.add_done_callback(self._in_threads.discard)
        return work

    def _release(self) -> bool:
        if self._in_threads or not self.held:
            return False
        self.waves.append(Counter(kind for kind, _ in self.held))
        while self.held:
            self.held.pop()[1].set_result(None)
        return True


class LockStepModel(BaseChatModel):
    """The stand-in's chat model without HTTP, for use in `waves_of`."""

    @property
    def _llm_type(self) -> str:
        return "lock-step"

    def reply(self, request: ChatRequest) -> tuple[str, AIMessage]:
        kind, completion = complete(request)
        [choice] = completion["choices"]
        return kind, AIMessage(choice["message"]["content"], response_metadata=choice)

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("A blocking call would be in no wave.")

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        turns = [Message(role=message.type, content=message.text) for message in messages]
        kind, reply = self.reply(ChatRequest(model="stand-in", messages=turns, **options))
        loop = asyncio.get_running_loop()
        assert isinstance(loop, _LockStep)
        loop.held.append((kind, released := loop.create_future()))
        await released
        return ChatResult(generations=[ChatGeneration(message=reply)])


def waves_of(work: Callable[[], Awaitable[object]]) -> list[Wave]:
    """The work must use a `LockStepModel`, and no network, since waiting for that would end a wave early."""

    async def run() -> None:
        await work()

    loop = _LockStep()
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(run())
    return loop.waves
