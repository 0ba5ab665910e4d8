"""Holds a reply to a JSON schema, by ruling out each token that would break it."""

import json
import threading
from typing import Any

import torch
from llguidance import LLMatcher, LLTokenizer
from llguidance.hf import from_tokenizer
from torch import Tensor

from caredio_graph.records import InputError, ModelError


class Constraint:
    """One reply's place in its schema."""

    def __init__(self, matcher: LLMatcher) -> None:
        self._matcher = matcher
        self._check()

    def mask(self, logits: Tensor) -> Tensor:
        """The logits, with minus infinity for the tokens that cannot come next."""
        # A model's logits are often padded past its tokenizer, and sometimes stop short of it.
        allowed = self._matcher.compute_logit_bias()[: len(logits)].ljust(len(logits), b"\0")
        self._check()
        return logits.masked_fill(torch.frombuffer(bytearray(allowed), dtype=torch.uint8) == 0, -torch.inf)

    def follow(self, token: int) -> bool:
        """Take the chosen token, and say whether it completes the JSON."""
        self._matcher.consume_token(token)
        self._check()
        return self._matcher.is_stopped()

    def _check(self) -> None:
        # A matcher never raises. After an error, it just allows nothing but the end of the reply.
        if error := self._matcher.get_error():
            raise InputError(
                "The local model cannot follow this JSON schema. Simplify it, or use a remote model. "
                f"({error.splitlines()[0]})"
            )


class Constraints:
    """Makes one model's constraints. Indexing its vocabulary is slow, so that waits for the first."""

    def __init__(self, tokenizer: Any, end_tokens: set[int]) -> None:
        self._tokenizer = tokenizer
        self._ends = sorted(token for token in end_tokens if token is not None)
        self._vocabulary: LLTokenizer | None = None
        self._lock = threading.Lock()

    def of(self, response_format: Any) -> Constraint:
        match response_format:
            case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
                return Constraint(LLMatcher(self._indexed(), _grammar(schema), log_level=0))
        raise InputError(
            "The local model's response_format must be "
            '{"type": "json_schema", "json_schema": {"name": ..., "schema": {...}}}.'
        )

    def _indexed(self) -> LLTokenizer:
        with self._lock:
            if self._vocabulary is None:
                try:
                    self._vocabulary = from_tokenizer(self._tokenizer, eos_token=self._ends)
                except ValueError as error:
                    raise ModelError(
                        f"{self._tokenizer.name_or_path!r} has a tokenizer that cannot be held to a JSON "
                        f"schema. Choose another model. ({error})"
                    ) from error
            return self._vocabulary


def _grammar(schema: dict[str, Any]) -> str:
    # Given free whitespace, a small model can write it for ever. Given none, it meets unfamiliar tokens.
    try:
        return LLMatcher.grammar_from_json_schema(
            json.dumps(schema),
            overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"The schema in response_format is not JSON. ({error})") from error
