"""The local model as a LangChain chat model."""

import asyncio
import queue
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import Field, PrivateAttr

from caredio_graph.models.local.adapters import Adapter, find_adapter
from caredio_graph.models.local.loading import Loaded, load
from caredio_graph.models.local.request import Request

Messages = list[BaseMessage]
Stop = list[str] | None


class LocalChatModel(BaseChatModel):
    """A transformers model that batches concurrent requests, streams, and gives log-probabilities.

    A call takes `max_tokens`, `temperature`, `top_p`, `stop`, `seed`, `logprobs` and `top_logprobs`, and its
    reply has the metadata of OpenAI's Chat Completions. It reads only text, and calls no tools.

    With `response_format={"type": "json_schema", "json_schema": {"name": ..., "schema": ...}}`, the reply is
    one line of JSON that fits the schema, unless `max_tokens` cuts it short. `stop` is then ignored, and
    log-probabilities are among the tokens that the schema allows. The model does not see the schema, so show
    a one-line example in the prompt: a model that meant to indent begins its strings with stray punctuation.
    """

    model: str = Field(description="A name on the Hugging Face hub, or the folder of a model or an adapter.")
    full_precision: bool = Field(False, description="On a CPU, use 32-bit weights instead of 8-bit ones.")
    max_tokens: int = Field(512, ge=1)
    temperature: float = Field(0.7, ge=0)
    top_p: float = Field(0.9, gt=0, le=1)
    stop: list[str] | None = Field(None, description="Texts that end a reply, unless a call gives its own.")

    _adapter: Adapter | None = PrivateAttr(None)
    _loaded: Loaded | None = PrivateAttr(None)

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        self._adapter = find_adapter(self.model)

    @property
    def _llm_type(self) -> str:
        return "caredio-local"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        optional = {"stop": self.stop, "adapter": self._adapter and self._adapter.fingerprint}
        given = {name: value for name, value in optional.items() if value}
        return {"model": self.model, "full_precision": self.full_precision, "top_p": self.top_p, **given}

    def bind_tools(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError(
            "The local model calls no tools. For JSON that fits a schema, pass response_format. For tools, "
            "serve it with an OpenAI-compatible server, or use a remote model."
        )

    def _load(self) -> Loaded:
        self._loaded = load(self.model, self.full_precision, self._adapter)
        return self._loaded

    def _request(self, loaded: Loaded, messages: Messages, stop: Stop, options: dict[str, Any]) -> Request:
        own = {"max_tokens": self.max_tokens, "temperature": self.temperature, "top_p": self.top_p}
        given = {name: value for name, value in options.items() if value is not None}
        return Request(loaded, messages, own | given | {"model": self.model, "stop": stop or self.stop or ()})

    def _generate(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        request = self._request(self._load(), messages, stop, options)
        with request.running() as job:
            job.done.result()
        return _result(request)

    async def _agenerate(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        request = self._request(await asyncio.to_thread(self._load), messages, stop, options)
        with request.running() as job:
            await asyncio.wrap_future(job.done)
        return _result(request)

    def _stream(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        request = self._request(self._load(), messages, stop, options)
        pieces = queue.SimpleQueue[str | None]()
        with request.running(pieces.put):
            while piece := pieces.get():
                yield _chunk(piece)
        yield _chunk("", chunk_position="last", **request.report())

    async def _astream(
        self, messages: Messages, stop: Stop = None, run_manager: Any = None, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        request = self._request(await asyncio.to_thread(self._load), messages, stop, options)
        pieces, loop = asyncio.Queue[str | None](), asyncio.get_running_loop()

        def listen(piece: str | None) -> None:
            with suppress(RuntimeError):  # the reader's loop has closed, which must fail no other request
                loop.call_soon_threadsafe(pieces.put_nowait, piece)

        with request.running(listen):
            while piece := await pieces.get():
                yield _chunk(piece)
        yield _chunk("", chunk_position="last", **request.report())


def _result(request: Request) -> ChatResult:
    message = AIMessage(request.transcript.text, **request.report())
    return ChatResult(generations=[ChatGeneration(message=message)])


def _chunk(text: str, **fields: Any) -> ChatGenerationChunk:
    return ChatGenerationChunk(message=AIMessageChunk(content=text, **fields))
