"""The stand-in server, and a scripted model for tests that need exact replies."""

import asyncio
import json
import math
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import pytest
from aiohttp import web
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from caredio_graph.scoring.objective import TEMPERATURE
from tools.stand_in import Simulation
from tools.stand_in.embeddings import vector
from tools.stand_in.prompts import recognise, wants_yes_or_no
from tools.stand_in.server import create_app, listening


@dataclass(frozen=True)
class Call:
    """A chat request: the name of its prompt, the values of the prompt's fields, and the whole text."""

    kind: str
    fields: dict[str, str]
    text: str

    @classmethod
    def of(cls, system: str, user: str) -> "Call":
        return cls(*recognise(system, user), f"{system}\n{user}")

    def __getitem__(self, field: str) -> str:
        return self.fields[field]


class StandIn:
    """The server, with no delays. `url` ends in /v1."""

    url: str
    intercept: Callable[[Call], Awaitable[web.Response | None]] | None = None
    """Sees each chat request first. A response that it returns is sent in place of the simulation's."""

    def stats(self) -> dict[str, Any]:
        return self._request("stats", None)

    def reset(self) -> None:
        """Set the counts to zero, and stop intercepting."""
        self.intercept = None
        self._request("stats/reset", b"")

    def _request(self, path: str, data: bytes | None) -> Any:
        with build_opener(ProxyHandler({})).open(self.url.removesuffix("v1") + path, data) as response:
            return json.load(response)

    async def serve(self, started: Future[None], stop: Future[None]) -> None:
        @web.middleware
        async def intercepting(request: web.Request, handler: Any) -> web.StreamResponse:
            if (intercept := self.intercept) and request.path.endswith("/chat/completions"):
                messages = (await request.json())["messages"]
                response = await intercept(Call.of(messages[0]["content"], messages[-1]["content"]))
                if response is not None:
                    return response
            return await handler(request)

        app = create_app(Simulation(time_scale=0))
        app.middlewares.append(intercepting)
        async with listening(app) as self.url:
            started.set_result(None)
            await asyncio.wrap_future(stop)


@pytest.fixture(scope="session")
def stand_in() -> Iterator[StandIn]:
    server, started, stop = StandIn(), Future[None](), Future[None]()
    with ThreadPoolExecutor(1) as thread:
        serving = thread.submit(asyncio.run, server.serve(started, stop))
        try:
            started.result(timeout=60)
            yield server
        finally:
            stop.set_result(None)
            serving.result()


@pytest.fixture
def clean_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    """None of the developer's own settings, keys or tracing."""
    for name in list(os.environ):
        if name.startswith(("CAREDIO_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_KEY", "any-key")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def remote(stand_in: StandIn, clean_environment: None, tmp_path: Path) -> Iterator[dict[str, Any]]:
    """A factory's keywords for the stand-in, whose counts start at zero, and a new workspace."""
    stand_in.reset()
    yield {
        "model": "openai:stand-in",
        "embeddings": "openai:stand-in-embeddings",
        "base_url": stand_in.url,
        "workspace": tmp_path / "workspace",
    }
    stand_in.intercept = None


def _choice(probabilities: dict[str, float]) -> AIMessage:
    """A reply whose log-probabilities come to these probabilities once the judges have tempered them."""
    total = sum(p**TEMPERATURE for p in probabilities.values())
    top = [
        {"token": label, "logprob": math.log(p**TEMPERATURE / total)} for label, p in probabilities.items()
    ]
    likeliest = max(probabilities, key=probabilities.__getitem__)
    return AIMessage(likeliest, response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})


_SCRIPT: dict[str, Any] = {
    "unknown": 0.9,
    "norm": "They usually share a meal with the family.",
    "answer": "We usually share a meal with the family.",
    "revise": "We usually share a warm meal with the family.",
    "qualify": "Some of the people share a meal, and others do not.",
    "refine": lambda call: f"And then: {call['question']}",
    "localise": lambda call: call["question"],
    "translate": "We usually share a meal with the family.",
    "vote": 0.9,
    "origin": 0.8,
    "helpful": 0.9,
    "harmless": 0.1,
    "honest": 0.1,
    "real_term": 0.9,
    "says_grade": 0.1,
    "manners": "They expect thanks first.",
    "reply": "Thank you for writing to us about this.",
    "adapt": lambda call: f"Thank you for writing. {call['approved']}",
    "refine_message": lambda call: f"It is for my mother. {call['question']}",
    "reply_vote": 0.9,
    "contradicts": 0.9,
    "opposite": lambda call: f"Not so: {call['fact']}",
    "keeps_fact": lambda call: 0.1 if call["fact"].startswith("Not so") else 0.9,
}


class ScriptedModel(BaseChatModel):
    """Replies to each prompt as its script says, by the prompt's name.

    An entry is a reply, a list of replies to give in turn, or a function from the call to a reply.
    A reply is a text, a message, or a number: the chance of "Yes", of the top rating rather than the
    lowest, or for `origin` of Japan.
    """

    model_name: str = "scripted"
    script: dict[str, Any]
    calls: list[Call] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def asked(self, *kinds: str) -> list[Call]:
        return [call for call in self.calls if call.kind in kinds]

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        call = Call.of(messages[0].text, messages[-1].text)
        reply = self.script[call.kind]
        if isinstance(reply, list):
            reply = reply[len(self.asked(call.kind))]
        elif callable(reply):
            reply = reply(call)
        self.calls.append(call)
        if isinstance(reply, float) and call.kind == "origin":
            options = re.findall(r"^([A-Z])\W+(.+)$", call["options"], re.MULTILINE)
            rest = (1 - reply) / (len(options) - 1)
            reply = _choice({letter: reply if name == "Japan" else rest for letter, name in options})
        elif isinstance(reply, float) and call.kind.endswith("vote") and not wants_yes_or_no("vote"):
            reply = _choice({"1": 1 - reply, "2": 1e-9, "3": 1e-9, "4": 1e-9, "5": reply})
        elif isinstance(reply, float):
            reply = _choice({"Yes": reply, "No": 1 - reply})
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        return ChatResult(generations=[ChatGeneration(message=message)])

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return self._generate(messages)


class WordEmbeddings(Embeddings):
    """The stand-in's embeddings, without the server."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return vector("words", text).tolist()


@pytest.fixture
def scripted() -> Callable[..., ScriptedModel]:
    """Makes a model that writes one plain answer and approves of it, except where the keywords differ."""
    return lambda name="scripted", **script: ScriptedModel(model_name=name, script=_SCRIPT | script)


@pytest.fixture
def offline(clean_environment: None, tmp_path: Path) -> dict[str, Any]:
    """A factory's keywords to go with a scripted model: embeddings and a new workspace."""
    return {"embeddings": WordEmbeddings(), "workspace": tmp_path / "workspace"}
