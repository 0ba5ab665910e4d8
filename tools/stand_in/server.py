"""The HTTP routes, their delays, and listening on the loopback address."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from caredio_graph.records import explain
from tools.stand_in import chat, embeddings
from tools.stand_in.exchange import Json
from tools.stand_in.faults import Faults, Plan
from tools.stand_in.simulation import Simulation
from tools.stand_in.stats import Stats

_HOST = "127.0.0.1"
_MODELS = [
    "stand-in",
    *(f"stand-in-{q}" for q in (chat.REFUSES_LOGPROBS, chat.IGNORES_LOGPROBS, chat.THINKS)),
]


@web.middleware
async def _bad_requests(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        problem = {"message": explain(error), "type": "invalid_request_error", "param": None, "code": None}
        return web.json_response({"error": problem}, status=400)
    except ConnectionResetError:  # the client was killed while it sent its request
        return web.Response(status=400)


class _Routes:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._stats = Stats()
        self._recorded: list[bytes] | None = None
        self.faults = Faults(Plan(share=simulation.failing, seed=simulation.fault_seed))

    async def complete(self, http: web.Request) -> web.StreamResponse:
        with self._stats.serving():
            request = chat.ChatRequest.model_validate_json(await http.read())
            if self._recorded is not None:
                self._recorded.append(await http.read())
            kind, completion = chat.complete(request)
            read, written = completion["usage"]["prompt_tokens"], completion["usage"]["completion_tokens"]
            self._stats.count_chat(kind, read, written)
            if request.stream:
                await asyncio.sleep(self._simulation.seconds(read))
                return await self._stream(http, request, completion)
            # Several choices are written side by side.
            await asyncio.sleep(self._simulation.seconds(read, written // (request.n or 1)))
            return web.json_response(completion)

    async def _stream(self, http: web.Request, request: chat.ChatRequest, whole: Json) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        pause = self._simulation.time_scale * self._simulation.reply_token_time / (request.n or 1)
        with suppress(ConnectionError):  # a client may stop reading
            await response.prepare(http)
            for chunk in chat.chunks(request, whole):
                await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
                await asyncio.sleep(pause)
            await response.write_eof(b"data: [DONE]\n\n")
        return response

    async def embed(self, http: web.Request) -> web.Response:
        with self._stats.serving():
            request = embeddings.EmbeddingRequest.model_validate_json(await http.read())
            result = embeddings.embed(request)
            self._stats.count_embedding(result["usage"]["prompt_tokens"])
            await asyncio.sleep(self._simulation.seconds(result["usage"]["prompt_tokens"]))
            return web.json_response(result)

    async def models(self, _: web.Request) -> web.Response:
        data = [{"id": name, "object": "model", "created": 0, "owned_by": "stand-in"} for name in _MODELS]
        return web.json_response({"object": "list", "data": data})

    async def stats(self, _: web.Request) -> web.Response:
        return web.json_response(self._stats.report())

    async def requests(self, _: web.Request) -> web.Response:
        return web.json_response([json.loads(body) for body in self._recorded or []])

    async def reset(self, http: web.Request) -> web.Response:
        self._recorded = [] if "record" in http.query else None
        self._stats.reset()
        self.faults.reset()
        return web.json_response(self._stats.report())


def create_app(simulation: Simulation) -> web.Application:
    routes = _Routes(simulation)
    app = web.Application(middlewares=[_bad_requests, routes.faults.inject], client_max_size=2**26)
    app.router.add_post("/v1/chat/completions", routes.complete)
    app.router.add_post("/v1/embeddings", routes.embed)
    app.router.add_get("/v1/models", routes.models)
    app.router.add_get("/stats", routes.stats)
    app.router.add_get("/requests", routes.requests)
    app.router.add_get("/faults", routes.faults.report)
    app.router.add_post("/faults", routes.faults.set_plan)
    app.router.add_post("/stats/reset", routes.reset)
    return app


@asynccontextmanager
async def listening(app: web.Application, port: int = 0) -> AsyncIterator[str]:
    """Serve on the loopback address, and give the base URL. Port 0 takes any that is free."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, _HOST, port, backlog=2048).start()
        yield f"http://{_HOST}:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()
