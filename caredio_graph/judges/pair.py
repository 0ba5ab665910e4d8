"""A pair as the judges see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from caredio_graph.cultures import Culture, mask_names
from caredio_graph.models.tasks import off_the_loop

_masked = off_the_loop(lambda texts, *cultures: [mask_names(text, cultures) for text in texts], 2_048)


@dataclass(frozen=True)
class Grounds:
    """What an answer must agree with."""

    evidence: tuple[str, ...] = ()
    brief: str = ""
    """The role and fixed facts of the assistant that gives the answer."""
    approved: str = ""
    """The user's own answer, whose facts must all be kept."""

    @property
    def is_reply(self) -> bool:
        """Whether the answer is an assistant's, and not a view of the culture's own."""
        return bool(self.brief or self.approved)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.brief, self.approved, *self.evidence)))


@dataclass(frozen=True)
class Pair:
    question: str
    answer: str
    """An answer, or one claim of it."""
    grounds: Grounds = Grounds()

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.answer}"

    async def masked(self, cultures: Sequence[Culture]) -> "Pair":
        """Without the names that would give its origin away, and on one line each."""
        texts = (" ".join(self.question.split()), " ".join(self.answer.split()))
        question, answer = await _masked(texts, *cultures)
        return Pair(question, answer, self.grounds)


def listed(evidence: Sequence[str]) -> str:
    return "\n".join(f"- {' '.join(text.split())}" for text in evidence)


def about(culture: Culture, evidence: Sequence[str] = ()) -> dict[str, str]:
    """The prompt fields that describe a culture."""
    notes = f"Background: {culture.notes}\n\n" if culture.notes else ""
    if evidence:
        notes += f"What {culture.people} say themselves, which outranks your belief:\n{listed(evidence)}\n\n"
    return {"people": culture.people, "notes": notes}
