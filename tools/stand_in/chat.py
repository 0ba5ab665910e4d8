"""The chat completions endpoint, as a pure function of the request."""

import itertools
import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from pydantic import BaseModel, Field, model_validator

from tools.stand_in import replies
from tools.stand_in.exchange import Json, Reply, Request
from tools.stand_in.simulation import hashed

# A model whose name holds one of these behaves accordingly.
REFUSES_LOGPROBS, IGNORES_LOGPROBS, THINKS = "no-logprobs", "ignores-logprobs", "thinking"
ODD_LOGPROBS, REFUSES_TEMPERATURE, OLLAMA = "odd-logprobs", "no-temperature", "ollama"
REFUSES_SCHEMAS, CHATTY = "no-schemas", "chatty"

_THOUGHT = "Let me weigh this. Is it 1 or 5, A or B, Yes or No?\n"
_OPENINGS = {
    f"{THINKS}-empty": "<think>\n\n</think>\n\n",
    f"{THINKS}-unopened": f"{_THOUGHT}</think>\n\n",
    THINKS: f"<think>\n{_THOUGHT}</think>\n\n",
}
_OLLAMA_CONTEXT = 2_048
_TOKENS_PER_MESSAGE = 4
# Near a real tokenizer's counts: most English words are one token, and other scripts take more.
_TOKEN = re.compile(r"\s*(?:[A-Za-z]{1,9}|[0-9\u00c0-\u06ff]{1,3}|\S)|\s+")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


class Message(BaseModel):
    role: str
    content: str | list[Json] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(block.get("text", "")) for block in self.content)
        return self.content or ""


class ChatRequest(BaseModel):
    model: str
    messages: list[Message] = Field(min_length=1)
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    seed: int | None = None
    n: int | None = Field(None, ge=1, le=128)
    logprobs: bool | None = None
    top_logprobs: int | None = Field(None, ge=0, le=20)
    response_format: Json | None = None
    stream: bool | None = None
    stream_options: Json | None = None

    @model_validator(mode="after")
    def _supported(self) -> Self:
        if self.logprobs and REFUSES_LOGPROBS in self.model:
            raise ValueError("'logprobs' is not supported with this model")
        if self.temperature not in (None, 1) and REFUSES_TEMPERATURE in self.model:
            raise ValueError("'temperature' is not supported with this model")
        if self.response_format and REFUSES_SCHEMAS in self.model:
            raise ValueError("'response_format' is not supported with this model")
        return self


def complete(request: ChatRequest) -> tuple[str, Json]:
    """The kind of prompt, and the completion."""
    system = "\n".join(m.text for m in request.messages if m.role in ("system", "developer"))
    asked = Request.of(request.model, system, request.messages[-1].text, request.response_format)
    kind, text = asked.kind, "\n".join(message.text for message in request.messages)
    choices, reply_tokens = [], 0
    for index in range(request.n or 1):
        draw = () if request.temperature == 0 else (request.seed, index)
        choice, count = _choice(request, replies.reply_to(replace(asked, draw=draw)))
        choices.append({"index": index, **choice})
        reply_tokens += count
    # A provider bills a schema as part of the prompt.
    billed = text + json.dumps(asked.schema, separators=(",", ":")) if asked.schema else text
    prompt_tokens = len(tokens(billed)) + _TOKENS_PER_MESSAGE * len(request.messages)
    if OLLAMA in request.model and prompt_tokens >= _OLLAMA_CONTEXT:
        prompt_tokens = _OLLAMA_CONTEXT // 2 + 2
    return kind, {
        "id": f"chatcmpl-{hashed(request.model, text, request.seed):016x}",
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "system_fingerprint": "fp_ollama" if OLLAMA in request.model else None,
        "choices": choices,
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": reply_tokens,
            "total_tokens": prompt_tokens + reply_tokens,
        },
    }


def _choice(request: ChatRequest, reply: Reply) -> tuple[Json, int]:
    if CHATTY in request.model and reply.text.startswith("{"):
        reply = Reply(f"Certainly! Here it is:\n\n```json\n{reply.text}\n```\n\nIs there anything else?")
    if opening := next((text for name, text in _OPENINGS.items() if name in request.model), ""):
        reply = Reply(opening + reply.text)
    whole = tokens(reply.text)
    sent = whole[: (OLLAMA not in request.model and request.max_completion_tokens) or request.max_tokens]
    logprobs = None
    if request.logprobs and IGNORES_LOGPROBS not in request.model:
        rivals = [reply.logits, *[{}] * (len(sent) - 1)]
        top = request.top_logprobs or 0
        logprobs = {"content": [_logprobs(t, r or {t: 0.0}, top) for t, r in zip(sent, rivals, strict=True)]}
        if ODD_LOGPROBS in request.model:
            _spoil(logprobs["content"][0]["top_logprobs"])
    choice = {
        "message": {"role": "assistant", **_content(request.model, "".join(sent))},
        "logprobs": logprobs,
        "finish_reason": "length" if len(sent) < len(whole) else "stop",
    }
    return choice, len(sent)


def _content(model: str, text: str) -> Json:
    """Some servers take the reasoning out of the text, into a field or a block of its own."""
    thought, _, answer = text.removeprefix("<think>").partition("</think>")
    if f"{THINKS}-apart" in model:
        return {"reasoning_content": thought, "content": answer or None}
    if f"{THINKS}-blocks" in model:
        return {"content": [{"type": "thinking", "thinking": thought}, {"type": "text", "text": answer}]}
    return {"content": text}


def _spoil(top: list[Json]) -> None:
    """Put a space before each token, and a number that is no probability on all but the likeliest."""
    for entry, odd in zip(top[1:], itertools.cycle((-math.inf, None, -9999.0))):
        entry["logprob"] = odd
    for entry in top:
        entry["token"] = f" {entry['token']}"


def _logprobs(token: str, logits: dict[str, float], top: int) -> Json:
    peak = max(logits.values())
    total = peak + math.log(sum(math.exp(logit - peak) for logit in logits.values()))

    def entry(text: str) -> Json:
        return {"token": text, "logprob": logits[text] - total, "bytes": list(text.encode())}

    likeliest = sorted(logits, key=logits.__getitem__, reverse=True)[:top]
    return {**entry(token), "top_logprobs": [entry(text) for text in likeliest]}


def chunks(request: ChatRequest, completion: Json) -> Iterator[Json]:
    """The same completion as a stream, one token at a time."""
    head = {key: completion[key] for key in ("id", "created", "model")} | {"object": "chat.completion.chunk"}
    for choice in completion["choices"]:
        blank: Json = {"index": choice["index"], "delta": {}, "logprobs": None, "finish_reason": None}
        yield {**head, "choices": [{**blank, "delta": {"role": "assistant", "content": ""}}]}
        for place, token in enumerate(tokens(choice["message"]["content"])):
            logprobs = choice["logprobs"] and {"content": choice["logprobs"]["content"][place : place + 1]}
            yield {**head, "choices": [{**blank, "delta": {"content": token}, "logprobs": logprobs}]}
        yield {**head, "choices": [{**blank, "finish_reason": choice["finish_reason"]}]}
    if (request.stream_options or {}).get("include_usage"):
        yield {**head, "choices": [], "usage": completion["usage"]}
