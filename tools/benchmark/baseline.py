"""The authors' pipeline: every stage for every question, twice, and then the best N answers."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import aiohttp
import numpy as np

from caredio_graph.cultures import Culture, resolve_contrasts, resolve_culture
from caredio_graph.models.prompts import Prompt
from caredio_graph.scoring.objective import Vectors, unit
from caredio_graph.scoring.selection import distinct
from tools.benchmark import prompts
from tools.benchmark.client import Client, Messages, Models, messages
from tools.benchmark.replies import points_in, ratings_in

if TYPE_CHECKING:  # A run on a real model does not load the stand-in.
    from tools.benchmark.job import Job

# The names of the embedding models that the benchmark asks the stand-in for.
POINT_EMBEDDINGS, ANSWER_EMBEDDINGS = "stand-in-points", "stand-in"
# The authors allow 200 words for the merged answer, and 150 for the drafts.
MERGED_LENGTH = 4 / 3

_ROUNDS = 2
_BATCH = 16
_EMBEDDING_BATCH = 128
_REASON_WORDS, _REFLECTION_WORDS = 10, 150
_MIDDLE_RATING, _GOOD_RATING, _AGREEMENT = 3, 4, 0.75
_SAME_CLUSTER = 0.9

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
        return sum(self.ratings) / len(self.ratings) if self.ratings else _MIDDLE_RATING

    @property
    def agreed(self) -> bool:
        good = sum(rating >= _GOOD_RATING for rating in self.ratings)
        return good > 0 and good >= _AGREEMENT * len(self.ratings)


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

    def __init__(self, client: Models, peoples: Sequence[str], words: int, question: str) -> None:
        self._client, self._words, self.question = client, words, question
        self._people, *self._others = peoples

    @property
    def abstentions(self) -> int:
        """The ratings that the panel left out, or that could not be matched to a point."""
        return sum(len(_PANEL) - len(point.ratings) for point in self.points)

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
        self.split_answers = [
            points_in(reply) or [answer] for reply, (_, answer) in zip(replies, answers, strict=True)
        ]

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
            for place, rating in ratings_in(reply, len(self.points)).items():
                self.points[place].ratings.append(rating)

    async def merge(self) -> None:
        # Each embedding model has its own scale of distances, so "far" is relative to the other points.
        far = np.median([point.distance for point in self.points])
        passed = [p for p in self.points if p.agreed and p.distance > far]
        self.merged = passed or [max(self.points, key=lambda point: (point.rating, point.distance))]
        words = round(self._words * MERGED_LENGTH)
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


async def run_batch(
    client: Models, culture: Culture, questions: Sequence[str], words: int
) -> list[list[Round]]:
    """The rounds of each question. Every stage waits for the whole batch."""
    peoples = [each.people for each in (culture, *resolve_contrasts(culture))]
    histories: list[list[Round]] = [[] for _ in questions]
    for _ in range(_ROUNDS):
        batch = [Round(client, peoples, words, question) for question in questions]
        for stage in _STAGES:
            await asyncio.gather(*map(stage, batch))
        for history, done in zip(histories, batch, strict=True):
            history.append(done)
        questions = [done.next_question for done in batch]
    return histories


async def optimize(client: Models, job: "Job") -> list[list[Round]]:
    """The rounds of each question of the job's pool, one batch after another."""
    culture, pool = resolve_culture(job.culture), job.questions()
    histories: list[list[Round]] = []
    for start in range(0, len(pool), _BATCH):
        histories += await run_batch(client, culture, pool[start : start + _BATCH], job.words)
    return histories


def best_rounds(histories: list[list[Round]]) -> list[tuple[Round, float]]:
    """Each question's best round, and its score. Each kind of score weighs the same."""
    means = np.array([[_means(done) for done in history] for history in histories])
    scores = ((means - means.mean(axis=(0, 1))) / np.maximum(means.std(axis=(0, 1)), 1e-9)).sum(axis=2)
    return [(history[row.argmax()], float(row.max())) for history, row in zip(histories, scores, strict=True)]


async def select(client: Models, histories: list[list[Round]], count: int) -> list[str]:
    """The best answer of each cluster, best first."""
    answers = [done.answer for done, _ in sorted(best_rounds(histories), key=lambda best: -best[1])]
    starts = range(0, len(answers), _EMBEDDING_BATCH)
    vectors = await asyncio.gather(
        *(client.embed(ANSWER_EMBEDDINGS, answers[s : s + _EMBEDDING_BATCH]) for s in starts)
    )
    return [answers[row] for row in distinct(np.concatenate(vectors), _SAME_CLUSTER)[:count]]


async def build(url: str, job: "Job") -> list[str]:
    """The answers that the pipeline delivers."""
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        client = Client(session, url, job.model, job.seed, asyncio.Semaphore(job.concurrency))
        return await select(client, await optimize(client, job), job.samples)
