"""How much work one culture's build is likely to be, and how long its texts are, in tokens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from caredio_graph.build.schedule import SPARE
from caredio_graph.build.state import Plan
from caredio_graph.cultures import Culture
from caredio_graph.optimize.method import OwnParts, Schedule, method_of
from caredio_graph.optimize.state import GROUP, Job
from caredio_graph.runtime import Run

CLAIM_TOKENS, QUESTION_TOKENS = 23, 33

_TOKENS_A_WORD = 1.15
_BYTES_A_TOKEN = 4.2
# How many times the tokens of English another language takes.
_OTHER_LANGUAGE = 1.5
# The share of the questions whose score still gains, in each round after the first.
_GAINING = 0.35
# The share of the questions that end with a claim good enough to deliver.
_DELIVERABLE = 0.9


def tokens_of(text: str) -> float:
    return len(text.encode()) / _BYTES_A_TOKEN


@dataclass(frozen=True)
class Batch:
    """The questions that take one step, and the number of groups that they are in."""

    questions: float
    groups: float


@dataclass(frozen=True)
class Workload:
    run: Run
    plan: Plan
    job: Job
    schedule: Schedule

    @classmethod
    def of(cls, run: Run, plan: Plan, cultures: Sequence[Culture]) -> "Workload":
        job = Job(
            cultures=list(cultures),
            as_of=0,
            brief=plan.brief,
            is_reply=bool(plan.brief) or any(question.approved for question in plan.questions),
            keep_question=plan.keep_questions,
            wanted=min(plan.samples / plan.pool, 1),
        )
        return cls(run, plan, job, method_of(run, job, OwnParts()).schedule)

    @property
    def rounds(self) -> list[Batch]:
        """Every question has two rounds. A group goes on for as long as any of its questions does."""
        pool, groups = self.plan.pool, math.ceil(self.plan.pool / GROUP)
        later = [min(_GAINING**n, self.schedule.going_on) for n in range(1, self.run.settings.rounds - 1)]
        shares = [1, 1, *later][: self.run.settings.rounds]
        return [Batch(pool * share, groups * (1 - (1 - share) ** (pool / groups))) for share in shares]

    @property
    def asked(self) -> float:
        """The different questions of all rounds."""
        return self.plan.pool if self.job.keep_question else sum(batch.questions for batch in self.rounds)

    @property
    def claims(self) -> float:
        return sum(batch.questions * self.claims_in(n) for n, batch in enumerate(self.rounds))

    @property
    def finalists(self) -> Batch:
        """The questions that get a full answer."""
        count = min(math.ceil(SPARE * self.plan.samples), math.ceil(_DELIVERABLE * self.plan.pool))
        return Batch(count, math.ceil(count / GROUP))

    @property
    def language_factor(self) -> float:
        return 1 if self.job.cultures[0].language == "en" else _OTHER_LANGUAGE

    @property
    def written_question(self) -> float:
        return QUESTION_TOKENS * self.language_factor

    @property
    def question(self) -> float:
        if self.plan.keep_questions and self.plan.questions:
            return fmean(tokens_of(question.text) for question in self.plan.questions)
        return self.written_question

    @property
    def approved(self) -> float:
        return fmean([tokens_of(question.approved) for question in self.plan.questions] or [0])

    @property
    def answer(self) -> float:
        return max(self.run.settings.answer_words * _TOKENS_A_WORD * self.language_factor, self.approved)

    @property
    def claim(self) -> float:
        """What the judges score. A reply is scored whole."""
        return self.answer if self.job.is_reply else CLAIM_TOKENS

    def claims_in(self, round_: int) -> int:
        """A question's claims in a round, counted from 0. A large model's refinement comes with one fewer."""
        settings = self.run.settings
        refined = round_ and not (self.job.is_reply or self.job.keep_question or settings.small_model)
        return max(settings.candidates - bool(refined), 1)

    def voted_on_in(self, round_: int) -> int:
        return min(self.claims_in(round_), self.schedule.shortlist or self.claims_in(round_))
