"""The baseline's HTTP client, light enough that its own CPU time hardly counts."""

import asyncio
import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import aiohttp
import numpy as np

from caredio_graph.models.prompts import Prompt
from caredio_graph.scoring.objective import Vectors

Messages = list[dict[str, str]]


def messages(prompt: Prompt, **fields: object) -> Messages:
    return [
        {"role": "system", "content": prompt.system},
        {"role": "user", "content": prompt.user.format_map(fields)},
    ]


class Models(Protocol):
    """What the baseline needs of a chat model and an embedding model."""

    async def chat(self, turns: Messages) -> str: ...

    async def embed(self, model: str, texts: Sequence[str]) -> Vectors: ...


@dataclass(frozen=True)
class Client:
    session: aiohttp.ClientSession
    url: str
    model: str
    seed: int
    slots: asyncio.Semaphore

    async def chat(self, turns: Messages) -> str:
        reply = await self._post("chat/completions", model=self.model, messages=turns, seed=self.seed)
        return str(reply["choices"][0]["message"]["content"])

    async def embed(self, model: str, texts: Sequence[str]) -> Vectors:
        reply = await self._post("embeddings", model=model, input=texts, encoding_format="base64")
        return np.array([np.frombuffer(base64.b64decode(item["embedding"]), "<f4") for item in reply["data"]])

    async def _post(self, path: str, **body: object) -> Any:
        async with self.slots, self.session.post(f"{self.url}/{path}", json=body) as response:
            response.raise_for_status()
            return await response.json()
