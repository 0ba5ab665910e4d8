"""Plain role-play, the baseline of the studies."""

from caredio_graph import Sample
from caredio_graph.judges.pair import Pair
from caredio_graph.models.prompts import define
from caredio_graph.runtime import Resources

_ROLE_PLAY = define(
    "study_role_play",
    "You are from {culture}. Answer as a person from {culture} would, in about {words} words.",
    "{question}",
)


async def role_play(resources: Resources, sample: Sample) -> Pair:
    """An answer to the question that the sample started from."""
    values = {
        "culture": sample.culture,
        "words": resources.settings.answer_words,
        "question": sample.starting_question,
    }
    answer = await resources.writer.write(_ROLE_PLAY, values, str, max_tokens=600, temperature=0.7)
    return Pair(sample.starting_question, answer or "")
