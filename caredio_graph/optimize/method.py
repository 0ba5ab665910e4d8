"""The parts of the method, chosen once from the settings, so that the nodes can run straight."""

from dataclasses import dataclass

from caredio_graph.judges.assessor import Assessor
from caredio_graph.judges.jury import Jury
from caredio_graph.judges.panel import panel_size
from caredio_graph.optimize.knowledge_writer import KnowledgeWriter
from caredio_graph.optimize.reply_writer import ReplyWriter
from caredio_graph.optimize.small_reply_writer import SmallReplyWriter
from caredio_graph.optimize.small_writer import SmallWriter
from caredio_graph.optimize.state import Job
from caredio_graph.optimize.writer import Writer
from caredio_graph.runtime import Run

# A resident, an expert and another resident rank claims well enough. The rest vote on the winners.
FIRST_MEMBERS = 3
# After two rounds, this many questions go on for each sample that is wanted.
RIVALS = 2


@dataclass(frozen=True)
class OwnParts:
    """What a user gave a factory in place of the built-in parts."""

    writer: Writer | None = None
    assessor: Assessor | None = None

    @property
    def names(self) -> list[str]:
        kinds = [type(part) for part in (self.writer, self.assessor) if part]
        return [f"{kind.__module__}.{kind.__qualname__}" for kind in kinds]


@dataclass(frozen=True)
class Schedule:
    """How much of the judging each round gets."""

    shortlist: int | None
    """How many of a round's distinctive claims go to the panel; None for every claim."""
    members: int
    """How many members vote in a round."""
    going_on: float
    """The share of the questions that may have a third round."""


@dataclass(frozen=True)
class Method:
    run: Run
    job: Job
    writer: Writer
    jury: Jury
    schedule: Schedule


def method_of(run: Run, job: Job, own: OwnParts) -> Method:
    settings, whole = run.settings, panel_size(run)
    built_in: type[Writer] = ReplyWriter if job.is_reply else KnowledgeWriter
    if settings.small_model:
        built_in = SmallReplyWriter if job.is_reply else SmallWriter
    schedule = Schedule(None, whole, 1)
    if not settings.exhaustive:
        members = min(max(FIRST_MEMBERS, len(run.resources.judges)), whole)
        schedule = Schedule(settings.shortlist, members, min(RIVALS * job.wanted, 1))
    jury = Jury.of(run, job.cultures, own.assessor, tone=job.is_reply)
    return Method(run, job, own.writer or built_in(), jury, schedule)
