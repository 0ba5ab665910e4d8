"""What the loop asks of a writer, and what all writers share."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from caredio_graph.cultures import Culture, Topic, language_name, mask_names, panel
from caredio_graph.judges.pair import about
from caredio_graph.models.lists import Entry, Form
from caredio_graph.models.shapes import Text
from caredio_graph.models.tasks import off_the_loop
from caredio_graph.optimize.state import GROUP, Inquiry, Job
from caredio_graph.records import MAX_QUESTION_CHARS, Candidate, Round
from caredio_graph.runtime import Run, in_language

_language_name = off_the_loop(language_name, 256)


@dataclass(frozen=True)
class Winner:
    """A question's best claim, for which a full answer is to be written."""

    inquiry: Inquiry
    candidate: Candidate


class Writer(Protocol):
    """Where claims come from, how a question is refined, and how the answer is written.

    Each method gives one result for each input, in order. None or an empty list is an abstention.
    """

    async def ask(self, run: Run, job: Job, topics: Sequence[tuple[Topic, int]]) -> list[list[str]]:
        """For each topic, that many starting questions. A writer may move some from one topic to another."""

    async def propose(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[list[Candidate]]:
        """Candidates for each question's `current` round."""

    async def refine(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> list[Round | None]:
        """Each question's next round. If that comes with candidates, none are proposed for it."""

    async def answer(self, run: Run, job: Job, winners: Sequence[Winner]) -> list[str | None]:
        """The full answers."""

    async def answer_elsewhere(
        self, run: Run, job: Job, winners: Sequence[Winner], answers: Sequence[str]
    ) -> list[str | None]:
        """What the `closest` contrast of each candidate would answer instead."""


def reply_tokens(words: int, culture: Culture) -> int:
    """A cap with room to spare. Other languages take several times the tokens of English."""
    return 40 + words * (3 if culture.language == "en" else 7)


async def language_field(culture: Culture) -> dict[str, str]:
    return {"language": await _language_name(culture.language)}


async def job_fields(run: Run, job: Job) -> dict[str, object]:
    """The prompt fields that are the same for all of a job's questions."""
    culture, *contrasts = job.cultures
    return {
        **about(culture),
        **await language_field(culture),
        "contrasts": ", ".join(contrast.name for contrast in contrasts),
        "words": run.settings.answer_words,
    }


def personas(run: Run, culture: Culture, round_: int) -> list[str]:
    """Who gives a round's claims, counted from 0. Each round has others."""
    members = [persona.description for persona in panel(culture, 30) if persona.kind != "researcher"]
    count = run.settings.candidates
    return [members[turn % len(members)] for turn in range(round_ * count, (round_ + 1) * count)]


async def is_neutral(question: str, cultures: Sequence[Culture], source: str) -> bool:
    """Whether a written question is in the right language, and names no place unless its source does."""
    if len(question) > MAX_QUESTION_CHARS:
        return False
    named = await asyncio.to_thread(
        lambda: mask_names(question, cultures) != question and mask_names(source, cultures) == source
    )
    return not named and await in_language(question, cultures[0].language)


class _Reworded(Entry):
    question: Text


async def reworded(prompt: str, run: Run, job: Job, questions: Sequence[str]) -> list[str]:
    """Each question as a prompt has it rewritten, or as it was where the writer abstains."""
    form = Form(prompt, _Reworded, at_once=1 if run.settings.small_model else GROUP, temperature=0.3)
    entries = await form.ask(
        run.resources.writer,
        await language_field(job.cultures[0]),
        [{"question": question} for question in questions],
        tokens=lambda item: reply_tokens(20 + len(item["question"].encode()) // 5, job.cultures[0]),
        fits=lambda _, entry: len(entry.question) <= MAX_QUESTION_CHARS,
        draw=[run.settings.seed],
    )
    return [entry.question if entry else old for entry, old in zip(entries, questions, strict=True)]
