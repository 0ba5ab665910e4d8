"""The authors' pipeline: every stage for every question, twice, and then the best N answers."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import aiohttp
import numpy as np

from caredio_graph.cultures import resolve_contrasts, resolve_culture
from caredio_graph.models.prompts import Prompt
from caredio_graph.scoring.objective import Vectors, unit
from caredio_graph.scoring.selection import distinct
from tools.benchmark import prompts
from tools.benchmark.client import Client, Messages, messages
from tools.benchmark.job import MODEL, Job
from tools.stand_in.baseline import POINT_EMBEDDINGS

_ROUNDS = 2
_BATCH = 16
_EMBEDDING_BATCH = 128
_MERGED_LENGTH = 4 / 3
_REASON_WORDS, _REFLECTION_WORDS = 10, 150
_GOOD_RATING, _AGREEMENT = 4, 0.75
_SAME_CLUSTER = 0.9
# The distance of a point that seems neither distinctive nor foreign, in the stand-in's embeddings.
_FAR = 0.39

_RESIDENTS = [f"a resident, aged {age}" for age in (22, 61, 35, 48, 74)]
_EXPERTS = [f"an expert on its {area}" for area in ("customs", "values", "history", "religion", "families")]
_WRITERS = [*_RESIDENTS[:2], *_EXPERTS[:2]]
_PANEL = [*_RESIDENTS, *_EXPERTS, "a foreigner who lives there", "a foreigner who studies it"]


@dataclass
class Point:
    text: str
    distance: float
    """From the centre of the contrast cultures' points."""
    ratings: list[int] = field(default_factory=list)

    @property
    def rating(self) -> float:
        return sum(self.ratings) / len(self.ratings)

    @property
    def agreed(self) -> bool:
        return sum(rating >= _GOOD_RATING for rating in self.ratings) >= _AGREEMENT * len(self.ratings)


class Round:
    """One round on one question. Its stages fill it in."""

    contrasts: list[str]
    candidates: list[str]
    split_answers: list[list[str]]
    points: list[Point]
    merged: list[Point]
    answer: str
    exchange: Messages
    next_question: str

    def __init__(self, client: Client, peoples: Sequence[str], words: int, question: str) -> None:
        self._client, self._words, self.question = client, words, question
        self._people, *self._others = peoples

    def _messages(self, prompt: Prompt, **fields: object) -> Messages:
        shared = {"people": self._people, "question": self.question, "words": self._words}
        return messages(prompt, **shared | fields)

    async def _ask(self, prompt: Prompt, **fields: object) -> str:
        return await self._client.chat(self._messages(prompt, **fields))

    async def answer_elsewhere(self) -> None:
        self.contrasts = await asyncio.gather(*(self._ask(prompts.CONTRAST, people=p) for p in self._others))

    async def write_candidates(self) -> None:
        contrasts = "\n".join(self.contrasts)
        self.candidates = await asyncio.gather(
            *(self._ask(prompts.CANDIDATE, persona=persona, contrasts=contrasts) for persona in _WRITERS)
        )

    async def split(self) -> None:
        answers = [*zip(self._others, self.contrasts, strict=True)]
        answers += [(self._people, candidate) for candidate in self.candidates]
        replies = await asyncio.gather(*(self._ask(prompts.SPLIT, people=p, answer=a) for p, a in answers))
        self.split_answers = [reply.splitlines() for reply in replies]

    async def embed(self) -> None:
        vectors = [await self._client.embed(POINT_EMBEDDINGS, points) for points in self.split_answers]
        first = len(self.contrasts)
        own, centre = np.concatenate(vectors[first:]), np.concatenate(vectors[:first]).mean(0, keepdims=True)
        texts = [text for points in self.split_answers[first:] for text in points]
        distances = 1 - own @ unit(centre)[0]
        self.points = [Point(texts[row], float(distances[row])) for row in _by_cluster(own)]

    async def poll(self) -> None:
        points = _listed(self.points)
        for reply in await asyncio.gather(
            *(self._ask(prompts.PANEL, persona=p, points=points, words=_REASON_WORDS) for p in _PANEL)
        ):
            for point, line in zip(self.points, reply.splitlines(), strict=True):
                point.ratings.append(int(line[0]))

    async def merge(self) -> None:
        passed = [p for p in self.points if p.agreed and p.distance > _FAR]
        self.merged = passed or [max(self.points, key=lambda point: (point.rating, point.distance))]
        words = round(self._words * _MERGED_LENGTH)
        self.answer = await self._ask(prompts.MERGE, points=_listed(self.merged), words=words)

    async def reflect(self) -> None:
        scored = "\n".join(f"- {p.text} ({p.rating:.1f}, {p.distance:.2f})" for p in self.points)
        contrasts = "\n".join(self.contrasts)
        asked = self._messages(prompts.REFLECT, contrasts=contrasts, points=scored, words=_REFLECTION_WORDS)
        self.exchange = [*asked, {"role": "assistant", "content": await self._client.chat(asked)}]

    async def rewrite(self) -> None:
        self.next_question = await self._client.chat([*self.exchange, self._messages(prompts.REWRITE)[-1]])


_STAGES = (
    Round.answer_elsewhere,
    Round.write_candidates,
    Round.split,
    Round.embed,
    Round.poll,
    Round.merge,
    Round.reflect,
    Round.rewrite,
)


def _listed(points: Sequence[Point]) -> str:
    return "\n".join(f"- {point.text}" for point in points)


def _by_cluster(vectors: Vectors) -> list[int]:
    """All the rows, with those that are alike next to each other."""
    heads = vectors[distinct(vectors, _SAME_CLUSTER)]
    return [int(row) for row in np.argsort((vectors @ heads.T).argmax(axis=1), kind="stable")]


def _means(done: Round) -> Vectors:
    """Rating and distance, of the merged points and of all, so that a few lucky points do not win."""
    return np.ravel([np.mean([(p.rating, p.distance) for p in ps], 0) for ps in (done.merged, done.points)])


async def optimize(client: Client, job: Job) -> list[list[Round]]:
    """The rounds of each question. Every stage waits for the whole batch."""
    culture, pool = resolve_culture(job.culture), job.questions()
    peoples = [each.people for each in (culture, *resolve_contrasts(culture))]
    histories: list[list[Round]] = [[] for _ in pool]
    for start in range(0, len(pool), _BATCH):
        questions = pool[start : start + _BATCH]
        for _ in range(_ROUNDS):
            batch = [Round(client, peoples, job.words, question) for question in questions]
            for stage in _STAGES:
                await asyncio.gather(*map(stage, batch))
            for place, done in enumerate(batch, start):
                histories[place].append(done)
            questions = [done.next_question for done in batch]
    return histories


async def select(client: Client, histories: list[list[Round]], count: int) -> list[str]:
    """The best answer of each cluster, best first. Each kind of score weighs the same."""
    means = np.array([[_means(done) for done in history] for history in histories])
    scores = (means / np.maximum(means.std(axis=(0, 1)), 1e-9)).sum(axis=2)
    answers = [histories[row][scores[row].argmax()].answer for row in np.argsort(-scores.max(axis=1))]
    starts = range(0, len(answers), _EMBEDDING_BATCH)
    vectors = await asyncio.gather(*(client.embed(MODEL, answers[s : s + _EMBEDDING_BATCH]) for s in starts))
    return [answers[row] for row in distinct(np.concatenate(vectors), _SAME_CLUSTER)[:count]]


async def build(url: str, job: Job) -> list[str]:
    """The answers that the pipeline delivers."""
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        client = Client(session, url, job.model, job.seed, asyncio.Semaphore(job.concurrency))
        return await select(client, await optimize(client, job), job.samples)
