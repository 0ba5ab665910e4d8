"""From the rows that people bring to exemplars and evidence."""

from collections.abc import Sequence

from pydantic import ValidationError

from caredio_graph.cultures import Culture
from caredio_graph.files.material import Entry
from caredio_graph.records import Evidence, InputError, Sample, digest, explain, sample_id

# A survey's long tail says little, and would crowd a prompt.
_SURVEY_ANSWERS = 5
_MOST_COMMON = "Most common answer:"


def as_evidence(sample: Sample) -> str:
    """A person's answer is stored twice: as an exemplar, and as evidence with this text."""
    return f"{sample.question} {sample.answer}"


def _evidence(culture: Culture, entry: Entry, text: str) -> Evidence:
    # A corrected survey replaces the earlier one.
    survey = text.startswith(f"{entry.question} {_MOST_COMMON}")
    own_id = digest(culture.key, entry.question, [entry.source] if survey else text)[:16]
    return Evidence(id=own_id, text=text, source=entry.source, question=entry.question)


def _survey(culture: Culture, entries: Sequence[Entry]) -> Evidence:
    top = sorted(entries, key=lambda entry: -(entry.support or 0))[:_SURVEY_ANSWERS]
    first, *others = (f"{entry.answer} ({entry.shown_support})" for entry in top)
    rest = f" Then: {'; '.join(others)}." if others else ""
    return _evidence(culture, top[0], f"{top[0].question} {_MOST_COMMON} {first}.{rest}")


def _exemplar(culture: Culture, entry: Entry) -> Sample:
    own = {
        "id": sample_id(culture.key, entry.question, entry.answer),
        "culture": culture.name,
        "language": culture.language,
        "question": entry.question,
        "answer": entry.answer,
        "topic": entry.topic,
        "source": entry.source,
    }
    try:
        return Sample.model_validate(entry.provenance | own)
    except ValidationError as error:
        raise InputError(f"{entry.place}: the sample is damaged. {explain(error)}.") from None


def records_of(culture: Culture, entries: Sequence[Entry]) -> tuple[list[Sample], list[Evidence]]:
    """A person's answer is both an exemplar and evidence. A model's is never evidence."""
    exemplars, evidence = [], []
    surveys: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        if entry.note:
            evidence.append(_evidence(culture, entry, entry.note))
        if entry.support is not None:
            surveys.setdefault((entry.question, entry.source), []).append(entry)
        elif entry.answer:
            exemplars.append(_exemplar(culture, entry))
            if not exemplars[-1].model:
                evidence.append(_evidence(culture, entry, as_evidence(exemplars[-1])))
    uncounted = (e for e in entries if e.answer and e.support is None and not e.provenance["model"])
    if stray := next((e for e in uncounted if (e.question, e.source) in surveys), None):
        raise InputError(
            f"{stray.place}: the answer {stray.answer[:60]!r} has no share or count, though others to "
            f"{stray.question[:60]!r} have. Fill it in, or give it a source of its own."
        )
    return exemplars, evidence + [_survey(culture, answers) for answers in surveys.values()]
