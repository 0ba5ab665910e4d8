"""Finding each example an answer to the same question that is known to be worse."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from caredio_graph.build.saving import rounds_of
from caredio_graph.files.examples import Example
from caredio_graph.records import Candidate, Reason, Sample
from caredio_graph.train.sources import Sources

# How far behind on Δ or Γ an answer must be. A smaller gap is within what a rewording changes.
MARGIN = 0.2
# None of these says that an answer is worse.
_NO_FAULT = (None, "not judged", "not distinctive", "contested")
_EDITED, _OUTSCORED, _NEIGHBOUR = "edited in review", "outscored", "a contrast culture's answer"
# The most telling reasons come first, and any fault that is not here comes before the last.
_ORDER = {_EDITED: 0, _OUTSCORED: 1, _NEIGHBOUR: 2, "wrong language": 4}


def why_worse(candidate: Candidate, winner: Sample) -> str | None:
    """None unless it has a fault, or is well behind on one score and ahead on neither."""
    if candidate.rejected == Reason.REJECTED_IN_REVIEW:
        return None
    if candidate.rejected not in _NO_FAULT:
        return candidate.rejected
    if candidate.rejected == "contested" and winner.contested:
        return "one-sided where views differ"
    pairs = [
        (getattr(winner.scores, name), getattr(candidate.scores, name))
        for name in ("representativeness", "distinctiveness")
    ]
    gaps = [won - lost for won, lost in pairs if won is not None and lost is not None]
    judged = len(gaps) == 2 or (gaps and candidate.rejected == "not distinctive")
    return _OUTSCORED if judged and min(gaps) >= 0 and max(gaps) >= MARGIN else None


def _from_rounds(samples: Sequence[Sample], dataset: Path) -> Iterator[tuple[Sample, str, str]]:
    """Each of a dataset's samples with each worse answer in its rounds, and the reason."""
    asked = defaultdict(list)
    for sample in samples:
        asked[sample.question].append(sample)
    for trace in rounds_of(dataset):
        built = trace.sample and (trace.sample.id, trace.sample.answer)
        for candidate in (candidate for each in trace.rounds for candidate in each.candidates):
            for sample in asked.get(candidate.question, ()):
                edited = sample.review and built == (sample.review.original, candidate.answer)
                if why := _EDITED if edited else why_worse(candidate, sample):
                    yield sample, candidate.answer, why


def _key(sample: Sample, answer: str | None = None) -> tuple[str, str, str]:
    return sample.culture, sample.question, " ".join((answer or sample.answer).split())


def with_worse(
    examples: Sequence[Example], sources: Sources, system_for: Callable[[Example, Sample], str]
) -> list[Example]:
    """The examples that have a worse answer, each with its most telling one."""
    found = defaultdict(list)
    wanted = {example.sample.id: example.sample for example in examples}
    for path, samples in sources.datasets.items():
        if own := [wanted[sample.id] for sample in samples if sample.id in wanted]:
            for sample, answer, why in _from_rounds(own, path):
                found[sample.id].append((answer, why))
    delivered = [*(e.sample for e in examples), *chain(*sources.datasets.values())]
    good = {_key(sample) for sample in delivered}
    answers: dict[tuple[str, str, str], dict[str, Sample]] = defaultdict(dict)
    for sample in delivered:
        answers[sample.question, sample.language, sample.brief].setdefault(sample.culture, sample)

    def usable(sample: Sample, answer: str) -> bool:
        as_sample = sample.model_copy(update={"answer": answer, "review": None})
        return _key(sample, answer) != _key(sample) and not sources.reviewed(as_sample).rejected

    def pair(example: Example) -> Example:
        sample = example.sample
        # A neighbour's answer is worse only if it was told from this culture, which the prompt names.
        neighbours = [
            (other.answer, _NEIGHBOUR)
            for other in answers[sample.question, sample.language, sample.brief].values()
            if sample.culture in other.contrasts
            and (other.scores.distinctiveness or 0) >= MARGIN
            and system_for(example, other) != example.system
        ]
        known = sorted([*found[sample.id], *neighbours], key=lambda option: _ORDER.get(option[1], 3))
        options = [(example.worse, example.worse_because)] if example.worse else []
        options += [(answer, why) for answer, why in known if _key(sample, answer) not in good]
        worse, why = next((option for option in options if usable(sample, option[0])), ("", ""))
        return replace(example, worse=worse, worse_because=why)

    return [paired for example in examples if (paired := pair(example)).worse]
