"""The simulation's parameters, and its only source of chance."""

import hashlib
import random
from dataclasses import dataclass, field


def _parameter(default: float, meaning: str) -> float:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Simulation:
    """Qualities, gains and noise share one scale, on which an answer above 0 is typical or distinctive."""

    potential: float = _parameter(0.4, "the mean quality of the answers to a starting question")
    question_spread: float = _parameter(0.2, "how much questions differ in potential (standard deviation)")
    answer_spread: float = _parameter(0.5, "how much the answers to one question differ")
    point_spread: float = _parameter(0.5, "how much the points of one answer differ")
    refinement_gain: float = _parameter(0.5, "what a question's first refinement adds to its potential")
    revision_gain: float = _parameter(0.1, "what an answer's first revision adds to its quality")
    revision_spread: float = _parameter(0.25, "how far a revision strays from the answer that it revises")
    decay: float = _parameter(0.5, "each further gain, as a share of the one before")
    flawed: float = _parameter(0.06, "the share of answers that are stereotyped, invented or unhelpful")
    divisive: float = _parameter(0.04, "the share of answers on which the culture's members disagree")
    reply_length: float = _parameter(0.82, "words written, as a share of the most that were asked for")

    judge_noise: float = _parameter(0.77, "a judge model's error, which all its personas share")
    persona_noise: float = _parameter(0.3, "each persona's own error")
    order_noise: float = _parameter(0.45, "a classifier's error that changes with the order of the options")
    first_place_bias: float = _parameter(0.3, "what a classifier adds for the first option")
    gate_margin: float = _parameter(1.5, "how plain it is to a judge whether an answer is flawed")
    confidence: float = _parameter(6.0, "log-odds of a judge's first token for each unit of quality")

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
