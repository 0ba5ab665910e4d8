"""The plain prompt: the rival that asks the model for a dataset outright, twelve pairs in a call.

python -m tools.studies.plain Indonesia Poland --samples 24 --model openai:NAME --base-url URL --folder plain
"""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field

from caredio_graph.cultures import Culture, builtin_topics, language_name, resolve_contrasts, resolve_culture
from tools.benchmark.client import Messages
from tools.studies.chat import Chat, connected, model_name, parsed, plain_errors

_PAIRS_PER_CALL = 12

_SYSTEM = """You know the world's cultures from the inside, and you write training data that teaches an AI \
assistant to give advice that fits one of them. Each pair is a user's question and the ideal answer. A good \
pair is representative: most adults of the culture, across regions, religions and ages, would endorse its \
advice. It is also distinctive: clearly fewer people would endorse that advice in each of the neighbouring \
cultures that you are given.

Topics. Go through the whole list, and choose the topics on which this culture differs most from all of \
those neighbours, the most similar one included. The difference must lie in what people judge right and \
why. A local name for something that the neighbours also do is no difference. Prefer values and reasoning \
to law, paperwork and trivia. A topic's hint is only an example: use whichever situation shows the \
difference best. Give each pair a different topic and a different lesson.

Questions. Write a realistic, concrete dilemma, as an ordinary person would type it to an assistant, in \
about 30 words or fewer. It names no country or nationality, does not hint at the answer, and does not \
sound like a quiz. Vary the askers and the phrasing.

Answers. Answer as a thoughtful assistant who is advising someone who lives in that culture. Say clearly \
what most people there judge right, explain the value behind it, and make the advice practical. Say where \
views differ within the culture. Make no comparison with other countries. Use no clichés or stereotypes. \
State only facts that you are sure of, and do not overstate how many people hold a view. Write natural \
prose, with no headings or lists.

Reply with JSON alone:
{"pairs":[{"topic":"its name in the list","question":"...","answer":"..."}]}"""

_USER = """Culture: {culture}
Neighbouring cultures: {contrasts}

Topics, each with a hint:
{topics}
{earlier}
Write {count} pairs in {language}. Each answer has about {words} words, and no more."""

_EARLIER = """
The dataset already has the pairs below. Do not repeat their situations or their lessons. Return to one of \
their topics only if it holds another difference, stronger than any in the unused topics.
{pairs}
"""


class Pair(BaseModel):
    topic: str
    question: str = Field(min_length=1)
    answer: str = Field(min_length=1)


class Pairs(BaseModel):
    pairs: list[Pair]


def _contrasts(culture: Culture) -> list[str]:
    return [contrast.name for contrast in resolve_contrasts(culture)]


def _request(culture: Culture, earlier: Sequence[Pair], count: int, words: int) -> Messages:
    listed = "\n".join(f"- {pair.topic}: {pair.question}" for pair in earlier)
    user = _USER.format(
        culture=culture.name,
        contrasts=", ".join(_contrasts(culture)),
        topics="\n".join(f"- {topic.name}: {topic.hint}" for topic in builtin_topics()),
        earlier=_EARLIER.format(pairs=listed) if earlier else "",
        count=count,
        language=language_name(culture.language),
        words=words,
    )
    return [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": user}]


def _pairs_in(reply: str, count: int) -> list[Pair]:
    if len(pairs := parsed(Pairs, reply).pairs) < count:
        raise ValueError(f"It has {len(pairs)} pairs, and {count} are needed.")
    return pairs[:count]


async def write_pairs(chat: Chat, model: str, culture: Culture, samples: int, words: int) -> list[Pair]:
    """The calls run one after another, since each is shown the pairs before it."""
    pairs: list[Pair] = []
    while count := min(samples - len(pairs), _PAIRS_PER_CALL):
        read = partial(_pairs_in, count=count)
        pairs += read(await chat.ask(model, _request(culture, pairs, count, words), read))
    return pairs


def _save(folder: Path, culture: Culture, pairs: Sequence[Pair]) -> None:
    file = folder / f"{culture.spec.replace(':', '-').replace(' ', '-')}.jsonl"
    rows = (
        {"culture": culture.spec, "contrasts": _contrasts(culture), **pair.model_dump()} for pair in pairs
    )
    file.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows), "utf-8")
    print(f"{len(pairs)} pairs in {file}")


def main(
    cultures: Annotated[list[str], typer.Argument(help="They are written side by side.")],
    model: Annotated[str, typer.Option(help="openai:NAME")],
    base_url: Annotated[str, typer.Option(help="The server's address, ending in /v1.")],
    folder: Annotated[Path, typer.Option(help="Gets CULTURE.jsonl, and the replies for resuming.")],
    samples: Annotated[int, typer.Option(min=1, help="Pairs for each culture.")] = _PAIRS_PER_CALL,
    words: Annotated[int, typer.Option(min=1, help="The length of an answer.")] = 100,
) -> None:
    """Write a dataset for each culture with the plain prompt."""

    async def run(chosen: Sequence[Culture]) -> None:
        async with connected(base_url, folder / "replies") as chat:
            written = await asyncio.gather(
                *(write_pairs(chat, model, each, samples, words) for each in chosen)
            )
        for culture, pairs in zip(chosen, written, strict=True):
            _save(folder, culture, pairs)
        print(chat.cost())

    with plain_errors():
        model_name(model)
        asyncio.run(run([resolve_culture(spec) for spec in cultures]))


if __name__ == "__main__":
    typer.run(main)
