"""Every chat call passes here: the journal, the limiter, the budget, and what each model supports."""

import asyncio
import json
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from caredio_graph.models import failures, providers, secrets
from caredio_graph.models.journal import Journal
from caredio_graph.models.limiter import Limiter
from caredio_graph.models.prompts import DEFAULTS, Prompt
from caredio_graph.models.replies import Reply, label_probabilities, stated_label
from caredio_graph.models.shapes import Shape
from caredio_graph.models.spending import Account, count, note_filtered, tokens_in
from caredio_graph.models.support import FALLBACKS, LOGPROBS, Support
from caredio_graph.models.tasks import Once, PerLoop
from caredio_graph.records import InputError, ModelError, digest
from caredio_graph.settings import Settings

T = TypeVar("T")
S = TypeVar("S", bound=Shape)
Messages = tuple[str, str]

_REASONING_TOKENS = 4_096
_CAPPED_CHAT_TOKENS = 4_096
# The most that a chat template adds to a prompt.
_TEMPLATE_TOKENS = 100
_PROBE = ("Reply with one word.", "Is water wet? Reply Yes or No.")
_READ_FIRST_TOKEN = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": 20}
_FORMAT = "response_format"


def next_cap(reply: Reply, cap: int) -> int:
    """The limit on tokens for another try. A reply that was cut off before any text was still reasoning."""
    return cap + (_REASONING_TOKENS if reply.cut_off and not reply.text else cap)


@dataclass(frozen=True)
class Choice:
    """A model's probability for each label. A stated choice puts all of it on one."""

    probabilities: list[float]
    source: Literal["logprobs", "stated"]


class Gateway:
    """One chat model, as the nodes see it."""

    def __init__(
        self,
        model: str | BaseChatModel,
        settings: Settings,
        journal: Journal,
        limiter: Limiter,
        prompts: Mapping[str, Prompt],
    ) -> None:
        self.name = providers.name_of(model)
        self._model = Once(lambda: providers.chat_model(model, settings))
        self._talking = Once(lambda: providers.able_to_stream(self._model(), model))
        self.identity = Once(lambda: providers.identity_of(self._model()))
        self.account = Account(self.name, settings)
        self._capped = settings.capped
        self._journal = journal
        self._limiter = limiter
        self._prompts = prompts
        self._secrets = Once(lambda: providers.secrets_of(self._model()))
        self._found: Support | None = None
        self._refused_formats: list[object] = []
        self._locks = PerLoop(weakref.WeakValueDictionary[str, asyncio.Lock])

    async def write(
        self,
        prompt: str,
        values: Mapping[str, object],
        parse: Callable[[str], T | None],
        *,
        max_tokens: int,
        temperature: float = 0,
        draw: Sequence[object] = (),
        opening_suffices: bool = False,
        shape: type[Shape] | None = None,
    ) -> T | None:
        """Ask for text. A reply that is cut off, or that `parse` refuses, gets one more try.

        `draw` tells several samples of one prompt apart. With `opening_suffices`, a reply that is cut off
        still counts if its opening can be parsed.
        """
        cap = max_tokens
        for attempt in range(2):
            reply = await self.attempt(prompt, values, attempt, cap, temperature, draw, shape)
            if reply.filtered:
                note_filtered()
                break
            usable = reply.text and (opening_suffices or not reply.cut_off)
            if usable and (result := parse(reply.text)) is not None:
                return result
            count(unparsed=1)
            cap = next_cap(reply, cap)
        count(abstentions=1)
        return None

    async def fill(
        self,
        prompt: str,
        values: Mapping[str, object],
        shape: type[S],
        *,
        max_tokens: int,
        temperature: float = 0,
        draw: Sequence[object] = (),
    ) -> S | None:
        """Ask for JSON of a shape, which the prompt must also describe. None is an abstention."""
        return await self.write(
            prompt, values, shape.read, max_tokens=max_tokens, temperature=temperature, draw=draw, shape=shape
        )

    async def attempt(
        self,
        prompt: str,
        values: Mapping[str, object],
        number: int,
        max_tokens: int,
        temperature: float,
        draw: Sequence[object],
        shape: type[Shape] | None,
    ) -> Reply:
        """One try at a request, counted from 0. A later one is drawn afresh."""
        options: dict[str, Any] = {
            "max_tokens": max_tokens,
            "temperature": max(temperature, 0.5 * number),
            "seed": int(digest(draw, number)[:7], 16),
        }
        if shape:
            options[_FORMAT] = shape.response_format()
        return await self._ask(self.render(prompt, values), options)

    async def choose(self, prompt: str, values: Mapping[str, object], labels: Sequence[str]) -> Choice | None:
        """Ask for one of some single-token labels. None is an abstention."""
        if await self.gives_logprobs():
            reply = await self._ask(self.render(prompt, values), _READ_FIRST_TOKEN)
            if not reply.filtered and (probabilities := label_probabilities(reply, labels)):
                return Choice(probabilities, "logprobs")
        index = await self.write(
            prompt, values, lambda text: stated_label(text, labels), max_tokens=32, opening_suffices=True
        )
        return None if index is None else Choice([float(i == index) for i in range(len(labels))], "stated")

    async def gives_logprobs(self) -> bool:
        return "logprobs" not in await self.connect()

    async def connect(self) -> tuple[str, ...]:
        """The options that are not sent to the model. Fails if it cannot be reached."""
        return (await self._support()).unsent

    async def _support(self) -> Support:
        if self._found is None:
            async with self._lock("probe"):
                key = digest("unsupported", await self.identity.get())
                if not (known := await self._journal.get(key)):
                    known = await self._journal.put({key: (await self._probe()).packed()})
                self._found = Support.unpack(known[key])
        return self._found

    async def _probe(self) -> Support:
        wanted = {**_READ_FIRST_TOKEN, "max_tokens": 16, "seed": 0}
        for refused in FALLBACKS:
            try:
                message = await self._send(_PROBE, {k: v for k, v in wanted.items() if k not in refused})
                break
            except ModelError as error:
                if not failures.refuses_an_option(error.__context__) or refused == FALLBACKS[-1]:
                    raise
        reply = Reply.of(message)
        if reply.cut_off and stated_label(reply.text, ("Yes", "No")) is None:
            # Some models open no tag before they reason, and only close one.
            options = {k: v for k, v in {**wanted, "max_tokens": 512}.items() if k not in refused}
            reply = Reply.of(await self._send(_PROBE, options))
        reasons_first = (
            not reply.text
            or "</think" in reply.content
            or "<think" in reply.content
            or (reply.output_tokens > 8 and len(reply.text) < 8)
        )
        ignored = () if reply.first_token else LOGPROBS
        return Support(refused or ignored, reasons_first, providers.is_from_ollama(message))

    def render(self, name: str, values: Mapping[str, object]) -> Messages:
        prompt = self._prompts.get(name, DEFAULTS[name])
        return prompt.system.format_map(values), prompt.user.format_map(values)

    def _lock(self, key: str) -> asyncio.Lock:
        return self._locks.get().setdefault(key, asyncio.Lock())

    async def _ask(self, messages: Messages, options: Mapping[str, Any]) -> Reply:
        support = await self._support()
        key = digest(await self.identity.get(), messages, options)
        sent, keys = {k: v for k, v in options.items() if k not in support.unsent}, [key]
        if self._capped and support.reasons_first and support.takes_a_limit:
            sent["max_tokens"] = options["max_tokens"] + _REASONING_TOKENS
            keys.append(digest(key, sent))  # for a reply that this limit cuts off
        async with self._lock(key):  # equal requests wait for the first one's reply
            if known := await self._journal.get(*keys):
                count(replayed=1)
            else:
                reply = Reply.of(await self._send_shaped(messages, sent))
                reply.content = secrets.without(self._secrets(), reply.content)
                known = await self._journal.put(
                    {keys[-1] if reply.cut_off else key: reply.model_dump_json().encode()}
                )
        return Reply.model_validate_json(next(iter(known.values())))

    async def converse(self, messages: Sequence[BaseMessage]) -> BaseMessage:
        """A reply for a person, which a graph streams. It is never journalled, or replayed."""
        model = await self._talking.get()
        options = self._in_dialect(model, {"max_tokens": _CAPPED_CHAT_TOKENS}) if self._capped else {}
        reply = await self._paid(messages, _CAPPED_CHAT_TOKENS, lambda: model.ainvoke(messages, **options))
        await self._check_whole(messages, reply)
        return reply

    def _in_dialect(self, model: BaseChatModel, options: dict[str, Any]) -> dict[str, Any]:
        old_limit_name = self._found is not None and self._found.old_limit_name
        return providers.in_dialect(model, options, old_limit_name=old_limit_name)

    async def _send_shaped(self, messages: Messages, options: dict[str, Any]) -> BaseMessage:
        """A model that refuses a schema is left to keep the form that its prompt describes.

        A provider may take one schema and not another, so what is sent must not depend on which came first.
        """
        if (form := options.get(_FORMAT)) and form not in self._refused_formats:
            try:
                return await self._send(messages, options)
            except ModelError as error:
                if not failures.refuses_an_option(error.__context__):
                    raise
        reply = await self._send(messages, {k: v for k, v in options.items() if k != _FORMAT})
        if form and form not in self._refused_formats:
            self._refused_formats.append(form)
        return reply

    async def _send(self, messages: Messages, options: dict[str, Any]) -> BaseMessage:
        if self._capped and "max_tokens" not in options:
            raise InputError(
                f"{self.name} takes no limit on a reply's tokens, so --max-cost and --max-tokens cannot be "
                "kept. Run without them, and set a limit at the provider."
            )
        turns = [SystemMessage(messages[0]), HumanMessage(messages[1])]
        reply = await self._unstreamed(turns, options)
        await self._check_whole(turns, reply)
        return reply

    async def _unstreamed(self, turns: Sequence[BaseMessage], options: dict[str, Any]) -> BaseMessage:
        model = await self._model.get()

        def call() -> Awaitable[BaseMessage]:
            # The tag keeps votes and drafts out of a graph's stream of messages.
            return model.ainvoke(turns, {"tags": ["nostream"]}, **self._in_dialect(model, options))

        # A provider bills a schema as part of the prompt.
        billed = [*turns, HumanMessage(json.dumps(options[_FORMAT]))] if _FORMAT in options else turns
        return await self._paid(billed, options.get("max_tokens", 0), call)

    async def _check_whole(self, turns: Sequence[BaseMessage], reply: BaseMessage) -> None:
        """A prompt was cut if a longer one counts for no more tokens."""
        if providers.may_have_cut_prompt(await self._model.get(), reply):
            longer = await self._unstreamed([*turns, HumanMessage(_PROBE[1])], {"max_tokens": 1})
            if providers.prompt_tokens(longer) <= (tokens := providers.prompt_tokens(reply)):
                raise ModelError(
                    f"Ollama has cut a prompt for {self.name} to {tokens:,} tokens, so its reply is unused. "
                    "Raise OLLAMA_CONTEXT_LENGTH on its server, or shorten the text."
                )

    async def _paid(
        self, turns: Sequence[BaseMessage], max_tokens: int, call: Callable[[], Awaitable[BaseMessage]]
    ) -> BaseMessage:
        """Make a call within the limiter and the budget, and count it."""
        # As text, an image's data counts for more tokens than the image does.
        texts = [str(turn.content) for turn in turns]
        # No tokenizer makes more tokens of a text than it has bytes.
        most = len("".join(texts).encode(errors="replace")) + _TEMPLATE_TOKENS * max(len(texts) // 2, 1)
        model = await self._model.get()

        async def request() -> BaseMessage:
            async with self.account.hold(most, max_tokens):
                try:
                    with failures.reading_replies(from_openai_client=providers.uses_openai_client(model)):
                        message = await call()
                except Exception as error:
                    if not (reason := failures.as_finish_reason(error)):
                        raise
                    message = AIMessage("", response_metadata={"finish_reason": reason})
                if (reason := message.response_metadata.get("finish_reason")) in ("abort", "error"):  # vLLM's
                    raise failures.UnreadableReplyError(f"the server ended its reply with {reason!r}")
                usage = getattr(message, "usage_metadata", None) or {}
                read = usage.get("input_tokens") or tokens_in(*texts)
                written = usage.get("output_tokens") or (
                    max_tokens if reason == "length" else tokens_in(message.text)
                )
                count(calls=1, input_tokens=read, output_tokens=written)
                self.account.charge(read, written)
                return message

        return await self._limiter.send(self.name, request, self._secrets)
