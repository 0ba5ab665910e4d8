"""The ways in which providers fail, and which requests they strike."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, field_validator

from tools.stand_in.simulation import chance, hashed

Fault = Callable[[web.Request], Awaitable[web.Response]]

STALL_SECONDS = 10


def _json(body: dict[str, Any], status: int = 200, headers: dict[str, str] | None = None) -> Fault:
    async def fault(_: web.Request) -> web.Response:
        return web.json_response(body, status=status, headers=headers)

    return fault


def _text(body: str, content_type: str, status: int = 200) -> Fault:
    async def fault(_: web.Request) -> web.Response:
        return web.Response(text=body, content_type=content_type, status=status)

    return fault


def _error(
    status: int, message: str, code: str | None = None, headers: dict[str, str] | None = None
) -> Fault:
    return _json({"error": {"message": message, "code": code}}, status, headers)


def _reply(content: str, finish_reason: str, refusal: str | None = None) -> Fault:
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return _json({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


async def _drop(request: web.Request) -> web.Response:
    if request.transport:
        request.transport.abort()
    return web.Response()


async def _stall(request: web.Request) -> web.Response:
    await asyncio.sleep(STALL_SECONDS)
    return await _drop(request)


async def _wrong_key(request: web.Request) -> web.Response:
    return await _error(401, f"Refused: {request.headers.get('Authorization')}", "invalid_api_key")(request)


PASSING: dict[str, Fault] = {
    "rate-limit": _error(429, "Too many requests.", "rate_limit_exceeded", {"Retry-After": "0.05"}),
    "server-error": _error(500, "Something went wrong."),
    "bad-gateway": _text("<html>Bad gateway</html>", "text/html", 502),
    "loading": _json({"error": {"message": "Loading model", "code": 503}}, 503),
    "context-full": _json({"error": {"message": "Context size has been exceeded.", "code": 500}}, 500),
    "overloaded": _error(529, "Overloaded."),
    "stall": _stall,
    "dropped": _drop,
    "truncated": _text('{"choices": [{"message": {"con', "application/json"),
    "html": _text("<html>Back soon</html>", "text/html"),
    "error-in-200": _error(200, "The upstream server failed."),
    "null-choices": _json({"choices": None}),
    "no-choices": _json({"choices": []}),
    "aborted": _reply("We usually", "abort"),
}
LASTING: dict[str, Fault] = {
    "quota": _error(429, "The account's quota is used up.", "insufficient_quota"),
    "no-credit": _error(429, "No credit is left.", "credit_balance_exhausted"),
    "spend-limit": _error(429, "The project may spend no more.", "project_spend_limit_exceeded"),
    "low-balance": _error(400, "Your credit balance is too low."),
    "usage-limit": _error(400, "You have reached your specified workspace API usage limits."),
    "spend-cap": _json({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}, 429),
    "not-served": _json({"error": {"message": "This server does not support embeddings.", "code": 501}}, 501),
    "wrong-key": _wrong_key,
    "wrong-model": _error(404, "There is no such model.", "model_not_found"),
    "too-long": _error(400, "The prompt does not fit.", "context_length_exceeded"),
    "small-context": _json({"error": {"type": "exceed_context_size_error", "code": 400}}, 400),
    "filtered-prompt": _error(400, "The prompt was filtered.", "content_filter"),
    "filtered-reply": _reply("", "content_filter"),
    "blocked-reply": _error(400, "Output blocked by content filtering policy"),
    "refusal": _reply("", "stop", "I cannot help with that."),
    "empty": _reply("", "stop"),
    "cut-off": _reply("We usually", "length"),
    "repetition": _reply("We bow and bow and bow.", "repetition"),
}
_ALL = PASSING | LASTING


class Plan(BaseModel):
    """Which requests fail. Each try of a request has its own luck, which depends on nothing else."""

    model_config = ConfigDict(extra="forbid")

    kinds: list[str] = Field(default=list(PASSING), min_length=1)
    share: float = Field(1, ge=0, le=1)
    seed: float = 0
    after: int = 0
    """How many requests are served first."""
    times: int | None = None
    """The most tries of one request that fail."""
    holding: str = ""
    """Only requests with this in their JSON fail."""

    @field_validator("kinds")
    @classmethod
    def _known(cls, kinds: list[str]) -> list[str]:
        if not set(kinds) <= set(_ALL):
            raise ValueError(f"the faults are {', '.join(_ALL)}")
        return kinds


class Faults:
    def __init__(self, usual: Plan) -> None:
        self._usual = usual
        self.reset()

    def reset(self, plan: Plan | None = None) -> None:
        self._plan = plan or self._usual
        self._requests = 0
        self._tries = Counter[int]()
        self._struck = Counter[str]()

    async def set_plan(self, request: web.Request) -> web.Response:
        self.reset(Plan.model_validate_json(await request.read()))
        return await self.report(request)

    async def report(self, _: web.Request) -> web.Response:
        return web.json_response({"requests": self._requests, "faults": self._struck})

    def _choose(self, body: str) -> str | None:
        plan, key = self._plan, hashed(body)
        self._requests += 1
        if self._requests <= plan.after or plan.holding not in body:
            return None
        self._tries[key] += 1
        luck = chance(plan.seed, key, self._tries[key])
        spared = plan.times is not None and self._tries[key] > plan.times
        return luck.choice(plan.kinds) if not spared and luck.random() < plan.share else None

    @web.middleware
    async def inject(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        at_risk = self._plan.share and request.method == "POST" and request.path.startswith("/v1/")
        if at_risk and (kind := self._choose(await request.text())):
            self._struck[kind] += 1
            return await _ALL[kind](request)
        return await handler(request)
