"""The embeddings endpoint: hashed bags of words, so that near-duplicates lie near each other."""

import base64
import re
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from tools.stand_in.chat import tokens
from tools.stand_in.languages import LANGUAGES
from tools.stand_in.simulation import hashed

_DENSE = "\u3040-\u30ff\u3400-\u9fff"
# Words, or overlapping pairs of characters where a script has no spaces.
_FEATURE = re.compile(rf"([^\W{_DENSE}]+)|(?=([{_DENSE}]{{2}}))")


def _features(text: str) -> set[str]:
    return {word or pair for word, pair in _FEATURE.findall(text.casefold())}


# Words of the stock phrases count for little, as common words do in a real model.
_COMMON = _features(" ".join(phrase for language in LANGUAGES.values() for phrase in language.phrases))
_COMMON_WEIGHT = 0.2


class EmbeddingRequest(BaseModel):
    model: str
    input: str | list[str] | list[int] | list[list[int]]
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int = Field(384, ge=1, le=8192)

    @property
    def texts(self) -> list[str]:
        """A list of token numbers counts as a text whose words are those numbers."""
        if isinstance(self.input, str):
            return [self.input]
        if self.input and isinstance(self.input[0], int):
            return [str(self.input)]
        return [str(item) for item in self.input]


@lru_cache(maxsize=16384)
def _direction(model: str, feature: str, dimensions: int) -> NDArray[np.float32]:
    return np.random.default_rng(hashed(model, feature)).standard_normal(dimensions, dtype=np.float32)


def vector(model: str, text: str, dimensions: int = 384) -> NDArray[np.float32]:
    """A unit vector. Each model name has a space of its own."""
    total = np.zeros(dimensions, dtype=np.float32)
    for feature in sorted(_features(text)) or [text]:
        total += _direction(model, feature, dimensions) * (_COMMON_WEIGHT if feature in _COMMON else 1)
    total /= np.linalg.norm(total)
    return total


class WordEmbeddings(Embeddings):
    """The same embeddings without the server."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return [float(value) for value in vector("words", text)]


def embed(request: EmbeddingRequest) -> dict[str, Any]:
    def encoded(text: str) -> Any:
        values = vector(request.model, text, request.dimensions).astype("<f4")
        return (
            values.tolist()
            if request.encoding_format == "float"
            else base64.b64encode(values.tobytes()).decode()
        )

    count = sum(len(tokens(text)) for text in request.texts)
    return {
        "object": "list",
        "model": request.model,
        "data": [
            {"object": "embedding", "index": i, "embedding": encoded(t)} for i, t in enumerate(request.texts)
        ],
        "usage": {"prompt_tokens": count, "total_tokens": count},
    }
