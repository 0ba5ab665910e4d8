"""The server's parameters, and its only source of chance."""

import hashlib
import random
from dataclasses import dataclass, field


def _parameter(default: float, meaning: str) -> float:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Simulation:
    """How long the server takes, and how often it fails."""

    latency: float = _parameter(0.2, "seconds that every request takes")
    prompt_token_time: float = _parameter(0.00005, "seconds for each prompt token")
    reply_token_time: float = _parameter(0.01, "seconds for each reply token")
    time_scale: float = _parameter(1.0, "multiplies every delay; 0 for none")

    failing: float = _parameter(0.0, "the share of requests that fail, in mixed ways that pass")
    fault_seed: float = _parameter(0.0, "decides which requests fail, and how")

    def seconds(self, prompt_tokens: int, reply_tokens: int = 0) -> float:
        work = prompt_tokens * self.prompt_token_time + reply_tokens * self.reply_token_time
        return self.time_scale * (self.latency + work)


def hashed(*parts: object) -> int:
    """A 64-bit number that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest())


def chance(*parts: object) -> random.Random:
    """Random numbers that depend on these parts alone."""
    return random.Random(hashed(*parts))
