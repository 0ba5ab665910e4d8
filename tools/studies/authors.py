"""The authors' pipeline on a real chat model, over a file of questions for one culture.

python -m tools.studies.authors Poland questions.txt --model openai:NAME --base-url URL --folder authors
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from caredio_graph.cultures import Culture, resolve_contrasts, resolve_culture
from caredio_graph.files import read_questions
from tools.benchmark import baseline
from tools.benchmark.client import Messages
from tools.studies.chat import Chat, connected, model_name, plain_errors

EMBEDDINGS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Embedder = Callable[[Sequence[str]], NDArray[np.floating]]


def load_embedder() -> Embedder:
    # Imported here because it takes many seconds, which `--help` should not.
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(EMBEDDINGS)
    return lambda texts: np.asarray(model.encode(list(texts), normalize_embeddings=True))


@dataclass(frozen=True)
class RealModels:
    client: Chat
    model: str
    embedder: Embedder

    async def chat(self, turns: Messages) -> str:
        return await self.client.ask(self.model, turns)

    async def embed(self, model: str, texts: Sequence[str]) -> NDArray[np.floating]:
        """The one local embedder serves, whichever model is named. No request waits meanwhile."""
        return self.embedder(texts)


def _save(folder: Path, culture: Culture, histories: list[list[baseline.Round]]) -> None:
    file = folder / f"{culture.spec.replace(':', '-').replace(' ', '-')}.jsonl"
    rows = (
        {
            "culture": culture.spec,
            "contrasts": [contrast.name for contrast in resolve_contrasts(culture)],
            "question": best.question,
            "answer": best.answer,
            "first_question": history[0].question,
            "round": history.index(best) + 1,
            "score": round(score, 3),
        }
        for history, (best, score) in zip(histories, baseline.best_rounds(histories), strict=True)
    )
    file.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows), "utf-8")
    print(f"{len(histories)} pairs in {file}")


def main(
    culture: str,
    questions: Annotated[Path, typer.Argument(help="One on each line, or a table with a question column.")],
    model: Annotated[str, typer.Option(help="openai:NAME")],
    base_url: Annotated[str, typer.Option(help="The server's address, ending in /v1.")],
    folder: Annotated[Path, typer.Option(help="Gets CULTURE.jsonl, and the replies for resuming.")],
    words: Annotated[int, typer.Option(min=1, help="The length of a final answer. Drafts get 3/4.")] = 100,
) -> None:
    """Run the authors' pipeline, and write the best round of each question."""

    async def run(chosen: Culture, pool: Sequence[str], embedder: Embedder) -> None:
        draft_words = round(words / baseline.MERGED_LENGTH)
        async with connected(base_url, folder / "replies") as chat:
            histories = await baseline.run_batch(RealModels(chat, model, embedder), chosen, pool, draft_words)
        _save(folder, chosen, histories)
        rounds = [done for history in histories for done in history]
        read = sum(len(point.ratings) for done in rounds for point in done.points)
        print(f"{read:,} ratings read, {sum(done.abstentions for done in rounds):,} missing")
        print(chat.cost())

    with plain_errors():
        model_name(model)
        asyncio.run(run(resolve_culture(culture), read_questions(questions), load_embedder()))


if __name__ == "__main__":
    typer.run(main)
