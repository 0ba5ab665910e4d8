"""The optimize graph's input, state and output."""

from collections.abc import Sequence
from typing import Literal

from pydantic import ConfigDict, Field

from caredio_graph.cultures import Culture
from caredio_graph.judges.pair import Grounds
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_BRIEF_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_TOPIC_CHARS,
    Evidence,
    QuestionText,
    Record,
    Round,
    Sample,
    Stop,
    Usage,
)
from caredio_graph.runtime import Input, Run, Tally, Update

# How many questions a build takes through the loop together. They share each call.
GROUP = 8


class OptimizeInput(Record):
    """One question to optimise for one culture."""

    culture: str = Field(max_length=MAX_CULTURE_CHARS)
    """A country by name or code, or a profile's name. Add a language as in 'Japan:ja'."""
    question: QuestionText
    """The starting question."""
    contrasts: Input[list[str]] = Field(default=[], max_length=MAX_CONTRASTS)
    """The cultures to tell it from. Default: its near neighbours."""
    topic: Input[str] = Field("", max_length=MAX_TOPIC_CHARS)
    """A label for the sample, and the subject that refinement keeps to."""
    brief: Input[str] = Field("", max_length=MAX_BRIEF_CHARS)
    """Your assistant's role, product and fixed facts. With it, the answer is that assistant's reply."""
    approved: Input[str] = Field("", max_length=MAX_ANSWER_CHARS)
    """An answer of your own, to be localised with its facts intact. The question is then kept."""
    keep_question: Input[bool] = False
    """Whether to leave the question as it is, and refine only the answer."""
    save: Input[bool] = False
    """Whether to store the result as an exemplar."""


class Course(Record):
    """Every round of one question, and what came of them."""

    sample: Sample | None = None
    """The answer to the best claim of all rounds; null if none was good enough."""
    reason: str | None = None
    """Why there is no sample."""
    rounds: list[Round] = Field(default=[])
    """Each round's claims, shares, votes and scores."""
    stopped: Stop | None = None
    """Why there was no further round."""


class OptimizeOutput(Course):
    """The best sample, and every round that led to it."""

    # A server streams only the output's fields, and most nodes change no other.
    current: Round | None = None
    """The round in progress, in a node's update; null at the end."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Seed(Record):
    """A starting question."""

    text: str
    topic: str = ""
    approved: str = ""
    """The user's own answer, to be localised."""


class Inquiry(Course):
    """A question on its way through the loop."""

    model_config = ConfigDict(validate_assignment=True)

    seed: Seed
    question: str
    """What the round in progress asks, or else the latest."""
    current: Round | None = None
    """The round in progress."""

    @classmethod
    def of(cls, seed: Seed) -> "Inquiry":
        return cls(seed=seed, question=seed.text)


class Job(Record):
    """What stays fixed through the loop."""

    cultures: list[Culture]
    """The culture, and then its contrasts."""
    as_of: float
    """The moment whose exemplars count for diversity."""
    evidence_as_of: float = 0
    """The moment whose evidence is drawn on."""
    brief: str = ""
    is_reply: bool = False
    """Whether the answers are an assistant's replies, from a brief or from approved answers."""
    keep_question: bool = False
    wanted: float = Field(1, ge=0, le=1)
    """The share of the questions that are to give a sample."""
    save: bool = False
    """Whether `optimize` stores its sample as an exemplar. A build stores its own."""

    def grounds(self, inquiry: Inquiry, evidence: Sequence[Evidence] = ()) -> Grounds:
        return Grounds(tuple(each.text for each in evidence), self.brief, inquiry.seed.approved)


class OptimizeState(Inquiry):
    """One question. Its `culture` and `question` may be edited between the steps."""

    culture: str
    job: Job
    resolved: str
    """The `culture` that the job was made for."""
    usage: Tally = Usage()

    @property
    def inquiries(self) -> list[Inquiry]:
        inquiry = Inquiry(**{name: getattr(self, name) for name in Inquiry.model_fields})
        if not (self.rounds or self.current):  # refinement must keep to an edited question's topic
            inquiry.seed = self.seed.model_copy(update={"text": self.question})
        if self.culture != self.resolved:  # claims that were scored for another culture must not win
            inquiry.rounds = [Round(question=each.question) for each in self.rounds]
            inquiry.current = self.current and Round(question=self.current.question)
        return [inquiry]

    async def job_now(self, run: Run) -> Job:
        if self.culture == self.resolved:
            return self.job
        cultures = await run.resources.resolve(self.culture)
        evidence_as_of = await run.resources.library.open(cultures[0])
        return self.job.model_copy(update={"cultures": cultures, "evidence_as_of": evidence_as_of})

    def after(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> Update:
        """Report a finished round, and give the fields that a step has changed."""
        [inquiry] = inquiries
        if (done := len(inquiry.rounds)) > len(self.rounds):
            run.report("rounds", done, done if inquiry.stopped else run.settings.rounds)
        fields = {**dict(inquiry), "job": job, "resolved": self.culture}
        return {name: value for name, value in fields.items() if value != getattr(self, name)}


class Assignment(Record):
    """Work from a build: a group of questions to take through their rounds, or to write answers for."""

    job: Job
    inquiries: list[Inquiry] = Field(min_length=1, max_length=GROUP)
    part: Literal["rounds", "finish"] = "rounds"


class GroupOutput(Record):
    inquiries: list[Inquiry] = Field(default=[])
    usage: Tally = Usage()


class GroupState(Assignment):
    usage: Tally = Usage()

    async def job_now(self, run: Run) -> Job:
        return self.job

    def after(self, run: Run, job: Job, inquiries: Sequence[Inquiry]) -> Update:
        return {"inquiries": inquiries}
