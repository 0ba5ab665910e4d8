"""Finding each example an answer to the same question that is known to be worse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from caredio_graph.build.saving import rounds_of
from caredio_graph.files.examples import Example
from caredio_graph.records import Candidate, Reason, Round, Sample
from caredio_graph.train.sources import Sources

# How far behind on Δ or Γ an answer must be. A smaller gap is within what a rewording changes.
MARGIN = 0.2
# None of these says that an answer is worse. Rounds of format 1 hold the last.
_NO_FAULT = (None, Reason.NOT_JUDGED, Reason.NOT_DISTINCTIVE, "contested")
_EDITED, _NEIGHBOUR = "edited in review", "a contrast culture's answer"
# The most telling reasons come first, and any fault that is not here comes before the last.
_ORDER = {_EDITED: 0, _NEIGHBOUR: 1, Reason.OUTSCORED: 2, Reason.WRONG_LANGUAGE: 4}


class _Loser(NamedTuple):
    answer: str
    why: str


def _why_worse(candidate: Candidate, winner: Sample) -> str | None:
    """None unless it has a fault, or is well behind on one score and ahead on neither."""
    if candidate.rejected == Reason.REJECTED_IN_REVIEW:
        return None
    if candidate.rejected not in _NO_FAULT:
        return candidate.rejected
    pairs = [
        (getattr(winner.scores, name), getattr(candidate.scores, name))
        for name in ("representativeness", "distinctiveness")
    ]
    gaps = [won - lost for won, lost in pairs if won is not None and lost is not None]
    judged = len(gaps) == 2 or (gaps and candidate.rejected == Reason.NOT_DISTINCTIVE)
    return Reason.OUTSCORED.value if judged and min(gaps) >= 0 and max(gaps) >= MARGIN else None


def _in_rounds(sample: Sample, built: Sample, rounds: Sequence[Round]) -> Iterator[_Loser]:
    """`built` is the sample before any edit."""
    if built.question == sample.question and built.id != sample.id:
        yield _Loser(built.answer, _EDITED)
    for candidate in (c for each in rounds for c in each.candidates if c.question == sample.question):
        yield from (_Loser(d.answer, d.rejected) for d in candidate.drafts if d.rejected not in _NO_FAULT)
        # Against a bare claim, a model would learn only that longer is better.
        is_whole = candidate.is_reply or not built.claims
        if is_whole and (why := _why_worse(candidate, sample)):
            yield _Loser(candidate.answer, why)


def _losers(samples: Sequence[Sample], sources: Sources) -> dict[str, list[_Loser]]:
    """By a sample's id, the most telling first."""
    found: dict[str, list[_Loser]] = defaultdict(list)
    for sample in samples:
        # A sample may have been scored again for its neighbour's culture.
        if sample.neighbour and sample.neighbour.culture != sample.culture:
            found[sample.id].append(_Loser(sample.neighbour.answer, _NEIGHBOUR))
    # Rounds can take gigabytes, and hold nothing better than a neighbour's answer unless there was an edit.
    wanted = {s.id: s for s in samples if not found[s.id] or s.id != s.original_id}
    for path, delivered in sources.datasets.items():
        own = {each.original_id: wanted[each.id] for each in delivered if each.id in wanted}
        for trace in rounds_of(path) if own else ():
            if trace.sample and (match := own.get(trace.sample.id)):
                found[match.id] += _in_rounds(match, trace.sample, trace.rounds)
    return {id_: sorted(each, key=lambda loser: _ORDER.get(loser.why, 3)) for id_, each in found.items()}


def _key(sample: Sample, answer: str) -> tuple[str, str, str]:
    return sample.culture, sample.question, " ".join(answer.split())


def with_worse(examples: Sequence[Example], sources: Sources) -> list[Example]:
    """The examples that have a worse answer, each with its most telling one."""
    samples = [example.sample for example in examples]
    losers = _losers(samples, sources)
    good = {_key(sample, sample.answer) for sample in chain(samples, *sources.datasets.values())}

    def usable(sample: Sample, answer: str) -> bool:
        as_sample = sample.model_copy(update={"answer": answer, "review": None})
        return answer.split() not in ([], sample.answer.split()) and not sources.reviewed(as_sample).rejected

    def pair(example: Example) -> Example:
        sample = example.sample
        known = (loser for loser in losers[sample.id] if _key(sample, loser.answer) not in good)
        options = chain([(example.worse, example.worse_because)], known)
        worse, why = next((option for option in options if usable(sample, option[0])), ("", ""))
        return replace(example, worse=worse, worse_because=why)

    return [paired for example in examples if (paired := pair(example)).worse]
