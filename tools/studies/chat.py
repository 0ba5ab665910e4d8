"""A patient client for an OpenAI-compatible chat model, which keeps every reply on disk."""

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TypeVar

import aiohttp
import typer
from pydantic import BaseModel

from caredio_graph import CaredioError
from tools.benchmark.client import Messages

Shape = TypeVar("Shape", bound=BaseModel)

_TIMEOUT_SECONDS = 2 * 60 * 60
_ATTEMPTS = 3


class StudyError(Exception):
    """A failure that the user can act on."""


class Reply(BaseModel):
    """A usable reply, and what it cost with any attempts before it."""

    text: str = ""
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0


def parsed(shape: type[Shape], text: str) -> Shape:
    """The JSON object in a reply, which may have a code fence or a sentence around it."""
    return shape.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1 or None])


def model_name(spec: str) -> str:
    provider, _, name = spec.partition(":")
    if provider != "openai" or not name:
        raise StudyError(f"{spec!r} is not a model of an OpenAI-compatible server. Give openai:NAME.")
    return name


def _not_empty(text: str) -> None:
    if not text:
        raise ValueError("The reply is empty.")


class Chat:
    def __init__(self, session: aiohttp.ClientSession, base_url: str, cache: Path) -> None:
        self._session, self._url, self._cache = session, f"{base_url.rstrip('/')}/chat/completions", cache
        self._tasks: dict[str, asyncio.Task[Reply]] = {}
        self._used: list[Reply] = []
        cache.mkdir(parents=True, exist_ok=True)

    async def ask(self, spec: str, turns: Messages, check: Callable[[str], object] = _not_empty) -> str:
        """The reply. If `check` raises ValueError, the model is told why and asked again."""
        key = hashlib.sha256(json.dumps([spec, turns]).encode()).hexdigest()
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(
                self._kept(self._cache / f"{key}.json", spec, turns, check)
            )
        reply = await self._tasks[key]
        self._used.append(reply)
        return reply.text

    def cost(self) -> str:
        """Replies from disk count too, so that a resumed run reports the cost of the whole."""
        return (
            f"{sum(reply.calls for reply in self._used):,} calls, "
            f"{sum(reply.prompt_tokens for reply in self._used):,} prompt tokens, "
            f"{sum(reply.reply_tokens for reply in self._used):,} reply tokens"
        )

    async def settle(self) -> None:
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _kept(self, file: Path, spec: str, turns: Messages, check: Callable[[str], object]) -> Reply:
        if (reply := _load(file)) is None:
            reply = await self._usable(spec, turns, check)
            _save(file, reply)
        return reply

    async def _usable(self, spec: str, turns: Messages, check: Callable[[str], object]) -> Reply:
        reply, asked, fault = Reply(), turns, ""
        for _ in range(_ATTEMPTS):
            async with self._session.post(
                self._url, json={"model": model_name(spec), "messages": asked}
            ) as sent:
                if not sent.ok:
                    raise StudyError(f"{spec} answered with HTTP {sent.status}: {(await sent.text())[:300]}")
                body = await sent.json()
            usage = body.get("usage") or {}
            reply.text = (body["choices"][0]["message"]["content"] or "").strip()
            reply.calls += 1
            reply.prompt_tokens += usage.get("prompt_tokens", 0)
            reply.reply_tokens += usage.get("completion_tokens", 0)
            try:
                check(reply.text)
            except ValueError as error:
                fault = str(error)[:500]
                again = f"That reply could not be read: {fault}\nSend it again, whole, in the form asked for."
                asked = [
                    *turns,
                    {"role": "assistant", "content": reply.text},
                    {"role": "user", "content": again},
                ]
            else:
                return reply
        raise StudyError(f"{spec} gave no usable reply in {_ATTEMPTS} attempts. Run again to resume. {fault}")


def _load(file: Path) -> Reply | None:
    return Reply.model_validate_json(file.read_bytes()) if file.exists() else None


def _save(file: Path, reply: Reply) -> None:
    # Written beside its place and then moved, so that a stopped run leaves no half of a reply.
    draft = file.with_suffix(".draft")
    draft.write_text(reply.model_dump_json(), "utf-8")
    draft.replace(file)


@asynccontextmanager
async def connected(base_url: str, cache: Path) -> AsyncIterator[Chat]:
    """A client with no limit on requests at once. It sends OPENAI_API_KEY if that is set."""
    key = os.environ.get("OPENAI_API_KEY")
    async with aiohttp.ClientSession(
        # A connection left open may have been dropped by the time a slow stage ends.
        connector=aiohttp.TCPConnector(limit=0, force_close=True),
        timeout=aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS),
        headers={"Authorization": f"Bearer {key}"} if key else None,
    ) as session:
        chat = Chat(session, base_url, cache)
        try:
            yield chat
        except Exception:
            await chat.settle()  # The other requests are paid for already, so their replies are kept.
            raise


@contextmanager
def plain_errors() -> Iterator[None]:
    """End a command with a message in place of a traceback."""
    try:
        yield
    except (StudyError, CaredioError, aiohttp.ClientError, OSError) as error:
        typer.echo(f"Error: {str(error) or type(error).__name__}", err=True)
        raise typer.Exit(1) from error
