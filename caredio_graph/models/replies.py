"""Reading a model's reply: its text without reasoning, and a choice among labels."""

import math
import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

_THOUGHT = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_DECORATION = " \t\n*_\"'`([.:)]"
# How far below the least likely listed token a label is put when it is not listed itself.
_UNLISTED = 1.0


class Reply(BaseModel):
    """What the journal keeps of a reply. Parsing comes later, so a new parser still finds it there."""

    content: str = ""
    stop: str = ""
    first_token: list[tuple[str, float]] = []
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def of(cls, message: BaseMessage) -> "Reply":
        metadata = message.response_metadata
        usage = getattr(message, "usage_metadata", None) or {}
        logprobs = metadata.get("logprobs")
        tokens = (logprobs.get("content") if isinstance(logprobs, dict) else None) or [{}]
        stop = next((str(metadata[key]).lower() for key in _STOP_KEYS if metadata.get(key)), "")
        return cls(
            content=message.text.encode(errors="replace").decode(),
            stop="refusal" if message.additional_kwargs.get("refusal") else stop,
            first_token=[
                (entry["token"], entry["logprob"])
                for entry in tokens[0].get("top_logprobs") or ()
                if entry.get("logprob") is not None and -9999 < entry["logprob"] < math.inf
            ],
            input_tokens=usage.get("input_tokens", 0),
            output_tokens=usage.get("output_tokens", 0),
        )

    @property
    def text(self) -> str:
        return _THOUGHT.sub("", self.content).strip()

    @property
    def cut_off(self) -> bool:
        return self.stop in ("length", "max_tokens")

    @property
    def filtered(self) -> bool:
        return self.stop in ("content_filter", "refusal", "safety")


def label_probabilities(reply: Reply, labels: Sequence[str]) -> list[float] | None:
    """The first token's distribution over the labels, or None if it was mostly something else."""
    mass = dict.fromkeys((label.casefold() for label in labels), 0.0)
    for token, logprob in reply.first_token:
        if (label := token.strip(_DECORATION).casefold()) in mass:
            mass[label] += math.exp(min(logprob, 0))
    if sum(mass.values()) < 0.5:
        return None
    least = min(logprob for _, logprob in reply.first_token)
    floor = math.exp(max(min(least - _UNLISTED, math.log(0.01)), -50))
    weights = [value or floor for value in mass.values()]
    return [weight / sum(weights) for weight in weights]


def stated_label(text: str, labels: Sequence[str]) -> int | None:
    """The index of the label that a reply opens with, or else of the only one that it mentions."""
    text = re.sub(r"(?<=\d)\s*(/|out of)\s*\d+", "", text).lstrip(_DECORATION)
    found = [
        (match.start(), index)
        for index, label in enumerate(labels)
        for match in re.finditer(rf"(?<![\w.]){re.escape(label)}(?![\w-]|\.\d)", text, re.IGNORECASE)
    ]
    if found and (min(found)[0] == 0 or len({index for _, index in found}) == 1):
        return min(found)[1]
    return None
