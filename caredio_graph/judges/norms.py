"""What the model holds to be each culture's practice: the answers that candidates are set against.

A model recalls real customs when asked what a culture is known for on a subject, and invents them when
asked to name the custom for a situation. So the question is first reduced to its subject.
"""

from collections.abc import Sequence

from caredio_graph.cultures import Culture
from caredio_graph.judges import prompts
from caredio_graph.judges.pair import about
from caredio_graph.judges.run import Run
from caredio_graph.models.tasks import gather


def _phrase(text: str) -> str | None:
    return text.splitlines()[0].rpartition(":")[2].strip(" .\"'*") or None


async def subject_of(run: Run, question: str) -> str:
    subject = await run.resources.writer.write(prompts.SUBJECT, {"question": question}, _phrase, max_tokens=32)
    return subject or question


async def recall(run: Run, cultures: Sequence[Culture], subject: str) -> dict[str, str]:
    """Each culture's norm, by name. The request names one culture, so all that list it share the reply."""
    words = min(run.settings.answer_words, 60)
    norms = await gather(
        run.resources.writer.write(
            prompts.NORM,
            {**about(culture), "subject": subject, "words": words},
            lambda text: " ".join(text.split()),
            max_tokens=3 * words + 30,
        )
        for culture in cultures
    )
    return {culture.name: norm or "" for culture, norm in zip(cultures, norms, strict=True)}
