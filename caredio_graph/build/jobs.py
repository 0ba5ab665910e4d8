"""An Agent Protocol server's job queue, through langgraph-sdk."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import httpx
from langgraph_sdk.client import LangGraphClient

from caredio_graph.build.handover import Delivery, Order
from caredio_graph.records import CaredioError, InputError
from caredio_graph.settings import Context, Settings

GRAPH = "worker"

_USABLE = ("pending", "running", "success")
_LONGEST_WAIT = 30
_TIDYING_SECONDS = 5


class ServerError(CaredioError):
    """A server that cannot be reached, or that does not finish its jobs."""


class _UnfinishedError(Exception):
    """A run that gave no result, and is worth another."""


class Jobs:
    """Each job has a thread named after its key, so a second attempt finds the first one's run."""

    def __init__(self, client: LangGraphClient, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._context = settings.model_dump(include=set(Context.model_fields))
        self._host = urlsplit(settings.server).netloc.rpartition("@")[2]

    async def run(self, key: str, order: Order, *, seconds: float, retries: int) -> Delivery:
        """The result of a background run. One that fails, is lost or overruns is submitted again."""
        attempt = 0
        while True:
            try:
                return await self._attempt(str(uuid.UUID(key)), order, seconds)
            except (httpx.HTTPError, _UnfinishedError) as error:
                cause = self._cause(error)
                if attempt >= retries:
                    raise ServerError(
                        f"The server at {self._host} {cause}. Check --server, and the server's log. "
                        "The same command continues from here."
                    ) from None
            await asyncio.sleep(min(0.5 * 2**attempt, _LONGEST_WAIT))
            attempt += 1

    async def forget(self, key: str) -> None:
        """Delete a job's thread. One that stays costs the server only disk."""
        with suppress(httpx.HTTPError):
            await self._client.threads.delete(str(uuid.UUID(key)))

    async def _attempt(self, thread: str, order: Order, seconds: float) -> Delivery:
        runs = self._client.runs
        await self._client.threads.create(thread_id=thread, if_exists="do_nothing")
        earlier = [run for run in await runs.list(thread) if run["status"] in _USABLE]
        run = earlier[0] if earlier else None
        run = run or await runs.create(
            thread, GRAPH, input=order.model_dump(mode="json"), context=self._context, durability="exit"
        )
        try:
            async with asyncio.timeout(seconds):
                values = await runs.join(thread, run["run_id"])
        except (TimeoutError, asyncio.CancelledError) as error:
            with suppress(httpx.HTTPError, TimeoutError):
                async with asyncio.timeout(_TIDYING_SECONDS):
                    await runs.cancel(thread, run["run_id"])
            if isinstance(error, TimeoutError):
                raise _UnfinishedError(f"finished no job within {seconds:g} seconds") from None
            raise
        if not values.get("outcome"):
            cause = f" ({str(values['__error__'])[:300]})" if "__error__" in values else ""
            raise _UnfinishedError(f"ended a job without a result{cause}")
        return Delivery(outcome=values["outcome"], usage=values["usage"])

    def _cause(self, error: Exception) -> str:
        """What went wrong, if another attempt may mend it. No part of a request is repeated."""
        if isinstance(error, _UnfinishedError):
            return str(error)
        if not isinstance(error, httpx.HTTPStatusError):
            return f"cannot be reached ({type(error).__name__})"
        status = error.response.status_code
        if status in (401, 403):
            raise InputError(
                f"The server at {self._host} refused the request. Set CAREDIO_SERVER_TOKEN to one of the "
                "tokens in its CAREDIO_TOKENS."
            ) from None
        if status in (404, 422):  # a restarted server may also have lost the thread
            return f"answered {status}: it must be an Agent Protocol server with a graph called {GRAPH!r}"
        return f"answered {status}"


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[Jobs]:
    token = settings.server_token

    def make() -> httpx.AsyncClient:
        try:
            # Each job waits on a connection of its own, which the SDK's default pool would not allow.
            return httpx.AsyncClient(
                base_url=settings.server,
                headers={"Authorization": f"Bearer {token.get_secret_value()}"} if token else {},
                limits=httpx.Limits(max_connections=None),
                timeout=httpx.Timeout(settings.timeout, connect=5),
            )
        except httpx.InvalidURL:
            raise InputError("--server is not an address. Give one such as http://localhost:2024.") from None

    async with await asyncio.to_thread(make) as http:
        yield Jobs(LangGraphClient(http), settings)
