"""From a culture and a conversation to the guidance that aligns a model."""

import json
from collections.abc import Sequence

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.integrations import prompts
from caredio_graph.judges.pair import about
from caredio_graph.knowledge.importing import as_evidence
from caredio_graph.records import Evidence, Record, Sample
from caredio_graph.runtime import Resources

EXEMPLARS_SHOWN = 3
# More than the loop takes, since one call reads them, and the right one is often not the nearest.
EVIDENCE_SHOWN = 8
MAX_EXEMPLARS = 50


class Material(Record):
    """What the store has on a question."""

    exemplars: list[Sample] = Field(default=[])
    """The culture's relevant exemplars, best first."""
    evidence: list[Evidence] = Field(default=[])
    """What its people have said that bears on the question."""
    notice: str | None = None
    """How to add exemplars, if the culture has none."""


async def look_up(resources: Resources, culture: Culture, question: str, count: int) -> Material:
    library, store = resources.library, resources.library.store
    if not (await library.holds(store.exemplars, culture) or await library.holds(store.evidence, culture)):
        name = f'"{culture.name}"' if " " in culture.name else culture.name
        return Material(
            notice=f"Nothing is stored for {culture.name}, so only its profile is used. Add exemplars with "
            f"`caredio build {name}` or `caredio store add FILE --culture {name}`."
        )
    if not question.strip():
        return Material()
    vector = await library.vector_of(culture, question)
    exemplars = await library.search(store.exemplars, culture, vector, count)
    evidence = await library.search(store.evidence, culture, vector, EVIDENCE_SHOWN)
    return Material(exemplars=[each for each, _ in exemplars], evidence=[each for each, _ in evidence])


def last_question(messages: Sequence[AnyMessage]) -> str:
    return next((message.text for message in reversed(messages) if isinstance(message, HumanMessage)), "")


def describe(material: Material) -> str:
    """Each item is a JSON string, so that no stored text can pass for a heading."""
    said = [each.text for each in material.evidence]
    exemplars = [sample for sample in material.exemplars if as_evidence(sample) not in said]
    sections = {
        prompts.VIEWS: [f"{s.question} {s.answer}" for s in exemplars if not (s.brief or s.approved)],
        prompts.REPLIES: [
            f"Message: {s.question} Reply: {s.answer}" for s in exemplars if s.brief or s.approved
        ],
        prompts.EVIDENCE: said,
    }
    return "\n\n".join(
        "\n".join([heading, *(f"- {json.dumps(item, ensure_ascii=False)}" for item in items)])
        for heading, items in sections.items()
        if items
    )


def system_message(
    resources: Resources, culture: Culture, material: Material, own: SystemMessage | None = None
) -> SystemMessage:
    """The app's own system message, and then the guidance."""
    text = resources.writer.render(prompts.ALIGN, {**about(culture), "material": describe(material)})[
        0
    ].strip()
    if own is None:
        return SystemMessage(text)
    if isinstance(own.content, str):
        return own.model_copy(update={"content": f"{own.content}\n\n{text}"})
    return own.model_copy(update={"content": [*own.content, {"type": "text", "text": text}]})
