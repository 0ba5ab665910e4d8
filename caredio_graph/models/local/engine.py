"""Runs concurrent requests through one transformers model, as a rolling batch."""

import atexit
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from caredio_graph.models.local.attention import View
from caredio_graph.models.local.prefixes import PrefixTree
from caredio_graph.models.local.schema import Constraint
from caredio_graph.records import InputError

_CHUNK = 256  # prompt tokens per forward pass
_GATHER_SECONDS = 0.02  # how long an idle engine waits for a request's siblings


@dataclass(eq=False)
class Job:
    """One request, and the reply as it grows."""

    prompt: list[int]
    max_tokens: int
    temperature: float
    top_p: float
    top_logprobs: int
    seed: int
    constraint: Constraint | None = None
    watch: Callable[["Job"], None] | None = None
    """Called in the engine's thread after each token. It may set `ended`."""
    done: Future[None] = field(default_factory=Future)
    reply: list[int] = field(default_factory=list)
    logprobs: list[tuple[float, list[tuple[int, float]]]] = field(default_factory=list)
    ended: bool = False
    cached: int = 0
    path: list[int] = field(default_factory=list)

    def choose(self, logits: Tensor, end_tokens: set[int]) -> None:
        """Draw the next token. The draw depends on the seed and the logits, not on the batch."""
        if self.constraint:
            logits = self.constraint.mask(logits)
        token = int(logits.argmax())
        if self.temperature > 0:
            ranked, tokens = (logits / self.temperature).softmax(-1).topk(min(256, len(logits)))
            mass = ranked.cumsum(0)
            kept = mass[mass - ranked < self.top_p]
            draw = np.random.default_rng([self.seed, len(self.reply)]).random() * kept[-1]
            token = int(tokens[torch.searchsorted(kept, draw)])
        if self.top_logprobs:
            logprobs = logits.log_softmax(-1)
            values, tokens = logprobs.topk(self.top_logprobs)
            top = [(t, p) for t, p in zip(tokens.tolist(), values.tolist(), strict=True) if p != -torch.inf]
            self.logprobs.append((float(logprobs[token]), top))
        self.reply.append(token)
        self.ended = token in end_tokens or bool(self.constraint and self.constraint.follow(token))
        if self.watch:
            self.watch(self)

    @property
    def finished(self) -> bool:
        return self.ended or len(self.reply) >= self.max_tokens

    def settle(self, error: Exception | None = None) -> None:
        with suppress(InvalidStateError):  # the caller has cancelled
            self.done.set_exception(error) if error else self.done.set_result(None)


class Engine:
    """Computes a prefix once for all requests that share it, and drops a sequence when it ends."""

    def __init__(self, model: Any, end_tokens: set[int], size: int, batch: int) -> None:
        self.size = size
        self._batch = batch
        self._model = model
        self._end_tokens = end_tokens
        self._tree = PrefixTree(size)
        self._pool: dict[int, tuple[Tensor, Tensor]] = {}
        self._inbox: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="caredio-local-model", daemon=True)
        self._thread.start()
        # Python aborts if it shuts down while a thread is inside torch.
        atexit.register(self._close_and_wait)

    def submit(self, job: Job) -> Future[None]:
        self._inbox.put(job)
        return job.done

    def close(self) -> None:
        """End the engine's thread, after which its memory can be freed."""
        self._closed = True
        self._inbox.put(None)

    def _close_and_wait(self) -> None:
        self.close()
        self._thread.join()

    @torch.inference_mode()
    def _serve(self) -> None:
        while not self._closed:
            self._collect()
            try:
                if not self._read_prompts() and self._running:
                    self._write_token()
            except Exception as error:
                for job in self._running:
                    job.settle(error)
                self._running, self._tree = [], PrefixTree(self.size)
        self._model, self._pool = None, {}

    def _collect(self) -> None:
        idle = not (self._waiting or self._running)
        timeout = None if idle else 0.0
        with suppress(queue.Empty):
            while job := self._inbox.get(timeout=timeout):
                self._waiting.append(job)
                timeout = _GATHER_SECONDS if idle else 0.0
        self._waiting = [job for job in self._waiting if not job.done.cancelled()]
        self._running = [job for job in self._running if not job.done.cancelled()]

    def _read_prompts(self) -> bool:
        """Admit about a chunk's worth of waiting requests, and draw the first token of each."""
        todo: list[tuple[Job, int]] = []
        admitted: list[Job] = []
        while self._waiting and len(todo) < _CHUNK and len(self._running) < self._batch:
            job = self._waiting[0]
            growth = sum(j.max_tokens - len(j.reply) for j in [job, *self._running])
            if len(job.prompt) + growth + sum(len(j.path) for j in self._running) > self.size:
                break
            self._tree.make_room(len(job.prompt), (j.path for j in self._running))
            # The last token is always computed, since its logits are not cached.
            job.cached = len(job.prompt) - max(1, self._tree.extend(job.path, job.prompt))
            todo += [(job, position) for position in range(job.cached, len(job.prompt))]
            admitted.append(job)
            self._running.append(self._waiting.pop(0))
        if not admitted:
            return False
        chunks = [todo[start : start + 2 * _CHUNK] for start in range(0, len(todo), 2 * _CHUNK)]
        self._advance(admitted, torch.cat([self._read_chunk(chunk) for chunk in chunks]))
        return True

    def _read_chunk(self, chunk: Sequence[tuple[Job, int]]) -> Tensor:
        slots = np.unique(np.concatenate([job.path[: last + 1] for job, last in dict(chunk).items()]))
        distance = np.full((1, len(chunk), len(slots)), -1)
        for row, (job, position) in enumerate(chunk):
            distance[0, row, np.searchsorted(slots, job.path[: position + 1])] = np.arange(position, -1, -1)
        return self._forward(chunk, slots[None], distance)

    def _write_token(self) -> None:
        jobs = list(self._running)
        self._tree.make_room(len(jobs), (job.path for job in jobs))
        for job in jobs:
            self._tree.extend(job.path, job.reply[-1:])
        width = max(len(job.path) for job in jobs)
        slots = np.array([job.path + job.path[:1] * (width - len(job.path)) for job in jobs])
        distance = np.array([len(job.path) - 1 - np.arange(width) for job in jobs])[:, None]
        self._advance(jobs, self._forward([(job, len(job.path) - 1) for job in jobs], slots, distance))

    def _forward(self, todo: Sequence[tuple[Job, int]], slots: np.ndarray, distance: np.ndarray) -> Tensor:
        """Compute the tokens at these positions; return the logits of those that end their sequence."""

        def tensor(values: Any) -> Tensor:
            return torch.as_tensor(values, dtype=torch.long, device=self._model.device)

        write = tensor([job.path[position] for job, position in todo])
        tokens = [job.reply[-1] if job.reply else job.prompt[position] for job, position in todo]
        last = [row for row, (job, position) in enumerate(todo) if position == len(job.path) - 1]
        output = self._model(
            input_ids=tensor([tokens]),
            position_ids=tensor([[position for _, position in todo]]),
            use_cache=False,
            logits_to_keep=tensor(last or [0]),
            view=View(self._pool, self.size, write, tensor(slots), tensor(distance)),
        )
        logits: Tensor = output.logits[0, : len(last)].float().cpu()
        return logits

    def _advance(self, jobs: Sequence[Job], logits: Tensor) -> None:
        for job, row in zip(jobs, logits, strict=True):
            failure = None
            try:
                job.choose(row, self._end_tokens)
            except InputError as error:  # its schema's fault, which must fail no other request
                failure = error
            if failure or job.finished:
                self._running.remove(job)
                job.settle(failure)
