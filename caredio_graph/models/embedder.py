"""Embeddings of text of any length, through the journal and the limiter."""

import asyncio
import re
import threading
from collections.abc import Sequence

import numpy as np
from langchain_core.embeddings import Embeddings

from caredio_graph.models import failures, providers
from caredio_graph.models.journal import Journal
from caredio_graph.models.limiter import Limiter
from caredio_graph.models.spending import Account, count, tokens_in
from caredio_graph.models.tasks import Once, gather, in_own_thread
from caredio_graph.records import digest
from caredio_graph.scoring.objective import Vectors, unit
from caredio_graph.settings import Settings

# The default model was trained on 128 tokens. Measured in UTF-8, this is within that in most languages.
_PIECE_BYTES = 400
_BATCH = 128
_WORD = re.compile(r"\s*\S{1,20}")


def pieces(text: str) -> list[str]:
    """Split text between words into pieces that an embedding model reads whole."""
    result = [""]
    for word in _WORD.findall(" ".join(text.split())):
        if len((result[-1] + word).encode()) > _PIECE_BYTES:
            result.append("")
        result[-1] += word
    return [piece.strip() for piece in result]


class Embedder:
    def __init__(
        self, model: str | Embeddings, settings: Settings, journal: Journal, limiter: Limiter
    ) -> None:
        self.name = providers.name_of(model)
        self._model = Once(lambda: in_own_thread(lambda: providers.embedding_model(model, settings)))
        self.remote = not self.name.startswith("huggingface:")
        self.account = Account(self.name, settings)
        self._journal = journal
        self._limiter = limiter
        self._one_at_a_time = threading.Lock()

    async def embed(self, texts: Sequence[str], *, keep: bool = True) -> Vectors:
        """One unit vector for each text: the mean of its pieces, weighted by their length.

        Without `keep`, the journal is neither read nor written.
        """
        split = [pieces(text) for text in texts]
        model = await self._model.get()
        identity = (self.name, providers.address_of(model), str(getattr(model, "dimensions", None)))
        keys = {piece: digest(identity, piece) for parts in split for piece in parts}
        known = await self._journal.get(*keys.values()) if keep else {}
        missing = [piece for piece, key in keys.items() if key not in known]

        async def fetch(batch: list[str]) -> None:
            vectors = await self._limiter.send(
                self.name, lambda: self._request(model, batch), lambda: providers.secrets_of(model)
            )
            found = {keys[p]: np.array(v, "<f4").tobytes() for p, v in zip(batch, vectors, strict=True)}
            known.update(await self._journal.put(found) if keep else found)

        await gather(fetch(missing[start : start + _BATCH]) for start in range(0, len(missing), _BATCH))
        sums = [sum(np.frombuffer(known[keys[p]], "<f4") * len(p) for p in parts) for parts in split]
        return unit(np.array(sums)) if texts else np.empty((0, 0))

    async def _request(self, model: Embeddings, texts: list[str]) -> list[list[float]]:
        if self.remote:
            tokens = tokens_in(*texts)
            async with self.account.hold(tokens):
                with failures.reading_replies(from_openai_client=providers.uses_openai_client(model)):
                    vectors = await model.aembed_documents(texts)
                if len(vectors) != len(texts):
                    raise failures.UnreadableReplyError(
                        f"it gave {len(vectors)} vectors for {len(texts)} texts"
                    )
                count(embedding_tokens=tokens)
                self.account.charge(tokens)
            return vectors

        def locally() -> list[list[float]]:
            with self._one_at_a_time:  # its tokenizer is not thread-safe
                return in_own_thread(lambda: model.embed_documents(texts))

        return await asyncio.to_thread(locally)
