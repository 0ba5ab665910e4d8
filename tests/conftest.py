"""The stand-in server, and a scripted model for tests that need exact replies."""

import asyncio
import inspect
import json
import math
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import pytest
from aiohttp import web
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from caredio_graph.scoring.objective import TEMPERATURE
from tools.stand_in import Simulation
from tools.stand_in.embeddings import WordEmbeddings
from tools.stand_in.exchange import Json, Reply, Request
from tools.stand_in.replies import reply_to
from tools.stand_in.server import create_app, listening
from tools.stand_in.texts import mark

Call = Request
"""A chat request. It has its prompt's name as `kind`, its fields by subscript, its `items` and its `text`."""


class StandIn:
    """The server, with no delays. `url` ends in /v1."""

    url: str
    intercept: Callable[[Call], Awaitable[web.Response | None]] | None = None
    """Sees each chat request first. A response that it returns is sent in place of the server's own."""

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
                body = await request.json()
                system, user = body["messages"][0]["content"], body["messages"][-1]["content"]
                response = await intercept(Call.of(body["model"], system, user, body.get("response_format")))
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
    **{name: {"shares": 85} for name in ("shares", "tone_shares", "panel", "tone_panel")},
    "check": {"objection": "", "fault": "none", "on_topic": True},
    "repeats": {"groups": []},
    "localise": lambda item: {"question": item["question"]},
    **dict.fromkeys(
        ("unknown", "vote", "name_vote", "reply_vote", "helpful", "on_topic", "contradicts"), 0.9
    ),
    **dict.fromkeys(("harmless", "honest", "false_reply", "for_a_grader"), 0.1),
    "sensible_reply": 0.9,
    **dict.fromkeys(("origin", "name_origin"), 0.8),
    "opposite": lambda call: f"Not so: {call['fact']}",
    "keeps_fact": lambda call: 0.1 if call["fact"].startswith("Not so") else 0.9,
}


class ScriptedModel(BaseChatModel):
    """Replies to each prompt as its script says, by the prompt's name.

    Whatever is not scripted gets the stand-in's texts, which are distinct and in the language asked for, and
    the judges' approval: every claim is held by 85% of the `home` culture and 50% of the others.

    An entry of the script is a reply, a list of entries to use in turn, or a function. A reply is a text, a
    message, a dict to send as JSON, or a float: the chance of "Yes", of the top rating rather than the
    lowest, or of the home culture among lettered options. A function takes the call, and gives a reply.

    For a prompt with a list of items, a dict holds the fields to change in every item's entry. A function
    takes one item, and the call too if it has a second parameter. It gives such a dict, or None to leave the
    item out. A text or a message, given either way, is sent as the whole reply.

        scripted(claims={"claims": ["Share the meal.", "Eat alone."]})
        scripted(check=lambda item: {"fault": "unhelpful"} if "alone" in item["claim"] else {})
        scripted(shares=lambda item: {"shares": [90 if "Share" in c else 40 for c in item["claims"]]})
        scripted(panel=lambda item, call: {"shares": 20 if "aged 6" in call["persona"] else 90})
        scripted(answer=["not JSON", {"answer": "Share it."}])

    In "shares", one number stands for every claim. In place of a claim's row of populations, a number is
    the home culture's share, and the others have 50.
    """

    model_name: str = "scripted"
    home: str = "Japan"
    script: dict[str, Any]
    calls: list[Any] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def asked(self, *kinds: str) -> list[Call]:
        return [call for call in self.calls if call.kind in kinds]

    def items(self, *kinds: str) -> list[Json]:
        """The items of all the calls with these prompts."""
        return [item for call in self.asked(*kinds) for item in call.items]

    def _shares(self, shares: Any, item: Json, call: Call) -> list[Any]:
        rows = shares if isinstance(shares, list) else [shares] * len(item["claims"])
        if not call["populations"]:
            return rows
        at_home = [mark(people) == mark(self.home) for people in call["populations"].split("; ")]
        return [row if isinstance(row, list) else [row if own else 50 for own in at_home] for row in rows]

    def _entries(self, script: Any, call: Call) -> Any:
        entries, usual = [], _SCRIPT.get(call.kind)
        for item, entry in zip(call.items, json.loads(reply_to(call).text)["items"], strict=True):
            fields = script
            if callable(script):
                fields = script(*(item, call)[: len(inspect.signature(script).parameters)])
            if isinstance(fields, str | BaseMessage):
                return fields
            if fields is not None:
                fields = (usual if isinstance(usual, dict) else {}) | fields
                if "shares" in fields:
                    fields["shares"] = self._shares(fields["shares"], item, call)
                entries.append(entry | fields)
        return {"items": entries}

    def _chance(self, chance: float, call: Call) -> AIMessage:
        labels = list(reply_to(call).logits)
        if options := re.findall(r"^([A-Z])\W+(.+)$", call["options"], re.MULTILINE):
            rest = (1 - chance) / (len(options) - 1)
            return _choice({letter: chance if name == self.home else rest for letter, name in options})
        if "5" in labels:
            return _choice({"1": 1 - chance, "2": 1e-9, "3": 1e-9, "4": 1e-9, "5": chance})
        return _choice({"Yes": chance, "No": 1 - chance})

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        call = Call.of(self.model_name, messages[0].text, messages[-1].text, options.get("response_format"))
        call = replace(call, draw=(options.get("seed"),))
        reply = self.script.get(call.kind, reply_to(call).text if not call["items"] else {})
        if isinstance(reply, list):
            reply = reply[len(self.asked(call.kind))]
        if call["items"] and not isinstance(reply, str | BaseMessage):
            reply = self._entries(reply, call)
        elif callable(reply):
            reply = reply(call)
        self.calls.append(call)
        if isinstance(reply, float):
            reply = self._chance(reply, call)
        elif isinstance(reply, dict):
            reply = Reply.of_json(reply).text
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        return ChatResult(generations=[ChatGeneration(message=message)])

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        return self._generate(messages, **options)


@pytest.fixture
def scripted() -> Callable[..., ScriptedModel]:
    """Makes a model that approves of all it writes. The keywords are its script, by the prompts' names."""

    def make(name: str = "scripted", home: str = "Japan", **script: Any) -> ScriptedModel:
        return ScriptedModel(model_name=name, home=home, script=_SCRIPT | script)

    return make


@pytest.fixture
def offline(clean_environment: None, tmp_path: Path) -> dict[str, Any]:
    """A factory's keywords to go with a scripted model: embeddings and a new workspace."""
    return {"embeddings": WordEmbeddings(), "workspace": tmp_path / "workspace"}
