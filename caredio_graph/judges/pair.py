"""A pair as the judges see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from caredio_graph.cultures import Culture, mask_names
from caredio_graph.models.tasks import off_the_loop

_masked = off_the_loop(lambda texts, *cultures: [mask_names(text, cultures) for text in texts], 2_048)


@dataclass(frozen=True)
class Pair:
    question: str
    answer: str

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.answer}"

    async def masked(self, cultures: Sequence[Culture]) -> "Pair":
        """Without the names that would give its origin away, and on one line each."""
        texts = (" ".join(self.question.split()), " ".join(self.answer.split()))
        return Pair(*await _masked(texts, *cultures))


def about(culture: Culture) -> dict[str, str]:
    """The prompt fields that describe a culture."""
    return {"people": culture.people, "notes": f"Background: {culture.notes}\n\n" if culture.notes else ""}
