"""The local model as a LangChain chat model."""

import asyncio
import re
import secrets
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from caredio_graph.models.local.engine import Engine, Job
from caredio_graph.models.local.loading import load
from caredio_graph.records import InputError


class LocalChatModel(BaseChatModel):
    """A transformers model that batches concurrent requests and gives log-probabilities.

    A call takes `max_tokens`, `temperature`, `top_p`, `seed`, `logprobs` and `top_logprobs`, and its
    reply has the metadata of OpenAI's Chat Completions.
    """

    model: str = Field(description="A name on the Hugging Face hub, or a folder.")
    full_precision: bool = Field(False, description="On a CPU, use 32-bit weights instead of 8-bit ones.")
    max_tokens: int = Field(512, ge=1)
    temperature: float = Field(0.7, ge=0)
    top_p: float = Field(0.9, gt=0, le=1)

    @property
    def _llm_type(self) -> str:
        return "caredio-local"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model": self.model, "full_precision": self.full_precision, "top_p": self.top_p}

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        tokenizer, engine = load(self.model, self.full_precision)
        job = self._job(tokenizer, engine, messages, options)
        engine.submit(job).result()
        return self._result(tokenizer, job, stop)

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        tokenizer, engine = await asyncio.to_thread(load, self.model, self.full_precision)
        job = self._job(tokenizer, engine, messages, options)
        await asyncio.wrap_future(engine.submit(job))
        return self._result(tokenizer, job, stop)

    def _job(
        self, tokenizer: Any, engine: Engine, messages: list[BaseMessage], options: dict[str, Any]
    ) -> Job:
        # A space inside a control token keeps it text, so that no message can end its own turn.
        control = "|".join(re.escape(t.content) for t in tokenizer.added_tokens_decoder.values() if t.special)
        turns = [
            {**turn, "content": re.sub(control or "(?!)", lambda m: f"{m[0][0]} {m[0][1:]}", turn["content"])}
            for turn in convert_to_openai_messages(messages)
        ]
        prompt = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_dict=False
        )
        job = Job(
            prompt=prompt,
            max_tokens=options.get("max_tokens", self.max_tokens),
            temperature=options.get("temperature", self.temperature),
            top_p=options.get("top_p", self.top_p),
            top_logprobs=options.get("top_logprobs", 1) if options.get("logprobs") else 0,
            seed=options.get("seed", secrets.randbits(32)),
        )
        if len(prompt) + job.max_tokens > engine.size:
            raise InputError(
                f"A prompt of {len(prompt)} tokens and a reply of {job.max_tokens} do not fit in the "
                f"{engine.size} tokens of {self.model}. Shorten the text, or use a remote model."
            )
        return job

    def _result(self, tokenizer: Any, job: Job, stop: list[str] | None) -> ChatResult:
        whole = text = tokenizer.decode(job.reply, skip_special_tokens=True)
        for mark in stop or ():
            text = text.partition(mark)[0]
        metadata: dict[str, Any] = {
            "model_name": self.model,
            "finish_reason": "stop" if job.ended or text != whole else "length",
        }
        if job.top_logprobs:
            content = [
                {
                    "token": tokenizer.decode([token]),
                    "logprob": logprob,
                    "top_logprobs": [{"token": tokenizer.decode([t]), "logprob": p} for t, p in top],
                }
                for token, (logprob, top) in zip(job.reply, job.logprobs, strict=True)
            ]
            metadata["logprobs"] = {"content": content}
        message = AIMessage(
            text,
            response_metadata=metadata,
            usage_metadata={
                "input_tokens": len(job.prompt),
                "output_tokens": len(job.reply),
                "total_tokens": len(job.prompt) + len(job.reply),
                "input_token_details": {"cache_read": job.cached},
            },
        )
        return ChatResult(generations=[ChatGeneration(message=message)])
