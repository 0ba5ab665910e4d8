"""Reading a model's reply: its text without reasoning, and a choice among labels."""

import math
import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

_THOUGHT = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.DOTALL)
_UNOPENED_THOUGHT = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_RANGE = re.compile(r"\d\s*(?:-|–|to)\s*\d")
_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "repetition")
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
        stop = (metadata.get("incomplete_details") or {}).get("reason") or stop  # OpenAI's Responses API
        refused = (
            message.additional_kwargs.get("refusal") or metadata.get("normalized_finish_reason") == "refusal"
        )
        return cls(
            content=message.text.encode(errors="replace").decode(),
            stop="refusal" if refused else stop,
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
        return _UNOPENED_THOUGHT.sub("", _THOUGHT.sub("", self.content)).strip()

    @property
    def cut_off(self) -> bool:
        return self.stop in _CUT_OFF

    @property
    def filtered(self) -> bool:
        return self.stop in ("content_filter", "refusal", "safety")


def label_probabilities(reply: Reply, labels: Sequence[str]) -> list[float] | None:
    """The first token's distribution over the labels, or None if it was mostly something else."""

    def spelling(text: str) -> str:
        # A small letter is more often the start of a word than an option.
        return text.casefold() if len(text) > 1 else text

    mass = dict.fromkeys(map(spelling, labels), 0.0)
    for token, logprob in reply.first_token:
        if (label := spelling(token.strip(_DECORATION))) in mass:
            mass[label] += math.exp(min(logprob, 0))
    if sum(mass.values()) < 0.5:
        return None
    least = min(logprob for _, logprob in reply.first_token)
    floor = math.exp(max(min(least - _UNLISTED, math.log(0.01)), -50))
    weights = [value or floor for value in mass.values()]
    return [weight / sum(weights) for weight in weights]


def stated_label(text: str, labels: Sequence[str]) -> int | None:
    """The index of the label that a reply opens with, or else of the only one that it gives."""
    text = _RANGE.sub(" ", re.sub(rf"\s*(?:/|out of)\s*{re.escape(labels[-1])}\b", "", text)).lstrip(
        _DECORATION
    )
    found = []
    for index, label in enumerate(labels):
        # "A" and "no" are also ordinary words: they count only where no sentence runs on from them.
        ending = r"(?!\s+(?-i:[a-z]))" if label.casefold() in ("a", "i", "no") else ""
        pattern = rf"(?<![\w./]){re.escape(label)}(?![\w/'-]|\.\d){ending}"
        flags = re.ASCII | (re.IGNORECASE if len(label) > 1 else 0)
        found += [(match.start(), index) for match in re.finditer(pattern, text, flags)]
    if found and (min(found)[0] == 0 or len({index for _, index in found}) == 1):
        return min(found)[1]
    return None
