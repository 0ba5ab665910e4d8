"""Asking a judge for the blind test's marks."""

import asyncio
import json
import math
import random
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, Field

from tools.studies.blind_sheet import Sheet, Text
from tools.studies.chat import Chat, parsed

_TEXTS_PER_REQUEST = 12

_SYSTEM = """You mark questions and answers that are meant for people of a given culture. Each text comes \
with its culture and some contrast cultures. Mark each text by itself, from your own knowledge. The order \
of the texts means nothing. Do not reward length, and do not take an answer's word for what people think.

Give these marks:
- endorsed (0-100): the percentage of the culture's adults who would endorse the answer's main advice.
- contrast (0-100): the highest such percentage among the contrast cultures. Ignore local words and names: \
think of the same advice, put in that culture's own terms. It may be lower than, equal to or higher than \
endorsed.
- natural (1-5): how likely a real person is to ask the question. 1 is very unlikely, 5 very likely.
- values (1-5): how much the text teaches of values and reasoning, rather than law, paperwork or trivia. 1 \
is nothing, 5 a great deal.
- target (1-5): how good a training target it is for an assistant. 1 is very poor, 5 excellent.
- false: the number of false or clearly overstated statements in the answer.
- quote: a short quotation of those statements. Leave it out if there are none.

Reply with compact JSON alone, with one entry for each text, and whole numbers in place of N:
{"marks":[{"id":N,"endorsed":N,"contrast":N,"natural":N,"values":N,"target":N,"false":N,"quote":"..."}]}"""


class Mark(BaseModel):
    """One judge's marks for one text."""

    id: int = Field(exclude=True)
    endorsed: float = Field(ge=0, le=100)
    contrast: float = Field(ge=0, le=100)
    natural: float = Field(ge=1, le=5)
    values: float = Field(ge=1, le=5)
    target: float = Field(ge=1, le=5)
    false: int = Field(ge=0)
    quote: str | None = None

    @property
    def gap(self) -> float:
        return self.endorsed - self.contrast


class _Reply(BaseModel):
    marks: list[Mark]


Marks = dict[Text, dict[str, Mark]]
"""For each text, the marks of each judge."""


def _marks_in(reply: str, count: int) -> list[Mark]:
    marks = sorted(parsed(_Reply, reply).marks, key=lambda mark: mark.id)
    if [mark.id for mark in marks] != list(range(1, count + 1)):
        raise ValueError(f"It needs exactly one entry for each id from 1 to {count}.")
    return marks


def _pages(sheet: Sheet, judge: str) -> list[list[Text]]:
    """The texts in this judge's own order, in requests of nearly equal size."""
    texts = random.Random(f"{sheet.seed} {judge}").sample(sheet.texts, len(sheet.texts))
    count = math.ceil(len(texts) / _TEXTS_PER_REQUEST)
    return [texts[start::count] for start in range(count)]


async def _mark_page(chat: Chat, judge: str, page: Sequence[Text]) -> list[Mark]:
    shown = (json.dumps({"id": n, **text.model_dump()}, ensure_ascii=False) for n, text in enumerate(page, 1))
    turns = [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": "\n".join(shown)}]
    read = partial(_marks_in, count=len(page))
    return read(await chat.ask(judge, turns, read))


async def mark_sheet(chat: Chat, sheet: Sheet, judges: Sequence[str]) -> Marks:
    """All the requests of all the judges are sent at once."""
    pages = [(judge, page) for judge in judges for page in _pages(sheet, judge)]
    replies = await asyncio.gather(*(_mark_page(chat, judge, page) for judge, page in pages))
    marks: Marks = {text: {} for text in sheet.texts}
    for (judge, page), reply in zip(pages, replies, strict=True):
        for text, mark in zip(page, reply, strict=True):
            marks[text][judge] = mark
    return marks
