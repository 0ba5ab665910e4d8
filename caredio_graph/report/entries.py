"""What the page's script reads: a row for each entry of its list, and their rounds, packed."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

from caredio_graph.optimize.state import Course
from caredio_graph.records import Candidate, Claim, Evidence, Sample, Scores
from caredio_graph.report.names import without_address
from caredio_graph.report.tally import fault

# Enough to compress well, and few enough for the browser to unpack at a click.
PATHS_IN_A_PACK = 25

Json = dict[str, Any]


def to_json(value: Any) -> str:
    """With no "<", so that no text can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _filled(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def _scores(scores: Scores) -> list[float | None]:
    return [rounded(value) for _, value in scores]


def _evidence(evidence: Sequence[Evidence]) -> list[Json]:
    return [_filled(text=each.text, source=each.source, question=each.question) for each in evidence]


def _shares(shares: dict[str, float]) -> list[list[str | float | None]]:
    """As fractions, like every other bar's value."""
    return [[name, rounded(percent / 100)] for name, percent in shares.items()]


def _claim(claim: Claim) -> Json:
    panel = None if claim.panel is None else rounded(claim.panel / 100)
    return {"text": claim.text, "panel": panel, **_filled(shares=_shares(claim.shares), source=claim.source)}


def sample_row(sample: Sample) -> Json:
    return {
        "id": sample.id,
        "question": sample.question,
        "answer": sample.answer,
        "scores": _scores(sample.scores),
        **_filled(
            culture=sample.culture,
            language=sample.language,
            topic=sample.topic,
            contested=sample.contested,
            claims=[_claim(claim) for claim in sample.claims],
            reply=bool(sample.brief or sample.approved),
            voice=sample.claims and sample.voice,
            neighbour=sample.neighbour and sample.neighbour.model_dump(),
            stopped=sample.stopped,
            evidence=_evidence(sample.evidence),
            review=sample.review and sample.review.model_dump(exclude_defaults=True),
        ),
    }


def candidate_row(id_: str, candidate: Candidate, like: Sample | None) -> Json:
    """The best candidate of a question that gave no sample. The rounds name no culture or language."""
    return {
        "id": id_,
        "question": candidate.question,
        "answer": candidate.answer,
        "scores": _scores(candidate.scores),
        **_filled(culture=like and like.culture, language=like and like.language),
    }


def _candidate(candidate: Candidate, chosen: bool) -> Json:
    return {
        "answer": candidate.answer,
        "scores": _scores(candidate.scores),
        **_filled(
            writer=candidate.writer,
            shares=_shares(candidate.shares),
            origin=not candidate.shares and [[name, rounded(p)] for name, p in candidate.origin.items()],
            drafts=[draft.model_dump() for draft in candidate.drafts],
            votes=[[v.persona, without_address(v.judge), rounded(v.probability)] for v in candidate.votes],
            flaw=fault(candidate),
            contested=candidate.contested,
            chosen=chosen,
        ),
    }


def path(course: Course) -> Json:
    """A question's way through the loop. Rounds of format 1 repeat the norms, so they are given once."""
    rounds, sample = course.rounds, course.sample
    # In format 1 a sample has no claim, and its answer was a candidate.
    chosen = sample and (sample.round, sample.claims[0].text if sample.claims else sample.answer)
    return {
        "start": sample.starting_question if sample else rounds[0].question,
        "rounds": [
            {
                "question": each.question,
                "candidates": [_candidate(c, (number, c.answer) == chosen) for c in each.candidates],
                **_filled(
                    difference=each.difference, practice=each.practice, evidence=_evidence(each.evidence)
                ),
            }
            for number, each in enumerate(rounds, 1)
        ],
        **_filled(
            stopped=course.stopped,
            subject=rounds[-1].subject,
            norms=list({name: norm for each in rounds for name, norm in each.norms.items()}.items()),
        ),
    }


class Packs:
    """Paths, compressed as they arrive."""

    def __init__(self) -> None:
        self._packs: list[str] = []
        self._waiting: list[Json] = []

    def add(self, path: Json) -> tuple[int, int]:
        """Returns its pack, and its place there."""
        place = len(self._packs), len(self._waiting)
        self._waiting.append(path)
        if len(self._waiting) == PATHS_IN_A_PACK:
            self._seal()
        return place

    def _seal(self) -> None:
        self._packs.append(base64.b64encode(zlib.compress(to_json(self._waiting).encode())).decode())
        self._waiting = []

    def finish(self) -> list[str]:
        if self._waiting:
            self._seal()
        return self._packs
