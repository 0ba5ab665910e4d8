"""One call to the local model: from messages to the engine's job, and from the job to a reply."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_openai_messages

from caredio_graph.models.local.engine import Job
from caredio_graph.models.local.loading import Loaded
from caredio_graph.models.local.transcript import Transcript
from caredio_graph.records import InputError

Listener = Callable[[str | None], object]
"""Gets each new piece of text, and then None, in the engine's thread."""


def as_text(tokenizer: Any) -> Callable[[str], str]:
    """Puts a space inside each control token, so that no message can end its own turn."""
    control = "|".join(re.escape(t.content) for t in tokenizer.added_tokens_decoder.values() if t.special)
    return partial(re.compile(control or "(?!)").sub, lambda found: f"{found[0][0]} {found[0][1:]}")


class Request:
    def __init__(self, loaded: Loaded, messages: Sequence[BaseMessage], options: Mapping[str, Any]) -> None:
        self._loaded, self._name = loaded, options["model"]
        tokenizer, turns = loaded.tokenizer, convert_to_openai_messages(messages)
        if not all(isinstance(turn["content"], str) for turn in turns):
            raise InputError("The local model reads only text. For images or files, use a remote model.")
        plain = as_text(tokenizer)
        prompt = tokenizer.apply_chat_template(
            [{**turn, "content": plain(turn["content"])} for turn in turns],
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=False,
        )
        form = options.get("response_format")
        constraint = None if form in (None, {"type": "text"}) else loaded.constraints.of(form)
        stops = () if constraint else options["stop"]  # one would cut the JSON short
        self.transcript = Transcript(partial(tokenizer.decode, skip_special_tokens=True), stops)
        self.job = Job(
            prompt=prompt,
            max_tokens=options["max_tokens"],
            temperature=options["temperature"],
            top_p=options["top_p"],
            top_logprobs=options.get("top_logprobs", 1) if options.get("logprobs") else 0,
            seed=options.get("seed", secrets.randbits(32)),
            constraint=constraint,
        )
        if len(prompt) + self.job.max_tokens > loaded.engine.size:
            raise InputError(
                f"A prompt of {len(prompt)} tokens and a reply of {self.job.max_tokens} do not fit in the "
                f"{loaded.engine.size} tokens of {self._name}. Shorten the text, or use a remote model."
            )

    @contextmanager
    def running(self, listen: Listener = lambda _: None) -> Iterator[Job]:
        """Leaving before the job is done frees its place in the batch."""
        transcript = self.transcript

        def watch(job: Job) -> None:
            if piece := transcript.follow(job.reply, last=job.finished):
                listen(piece)
            job.ended |= transcript.stopped

        self.job.watch = watch
        self._loaded.engine.submit(self.job).add_done_callback(lambda _: listen(None))
        try:
            yield self.job
        finally:
            self.job.done.cancel()

    def report(self) -> dict[str, Any]:
        """The reply's metadata and usage, as keywords of a message. Raises what the job failed with."""
        job, decode = self.job, self._loaded.tokenizer.decode
        job.done.result()
        metadata = {"model_name": self._name, "finish_reason": "stop" if job.ended else "length"}
        if job.top_logprobs:
            content = [
                {
                    "token": decode([token]),
                    "logprob": logprob,
                    "top_logprobs": [{"token": decode([t]), "logprob": p} for t, p in top],
                }
                for token, (logprob, top) in zip(job.reply, job.logprobs, strict=True)
            ]
            metadata["logprobs"] = {"content": content}
        usage = {
            "input_tokens": len(job.prompt),
            "output_tokens": len(job.reply),
            "total_tokens": len(job.prompt) + len(job.reply),
            "input_token_details": {"cache_read": job.cached},
        }
        return {"response_metadata": metadata, "usage_metadata": usage}
