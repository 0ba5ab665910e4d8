"""The spreadsheet that goes out to reviewers and comes back."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from caredio_graph.files import columns, fields
from caredio_graph.files.reading import Check, read
from caredio_graph.files.sheets import unguarded, write_sheet
from caredio_graph.models.tasks import run_sync
from caredio_graph.records import MAX_ANSWER_CHARS, InputError, Sample, explain
from caredio_graph.review.claims import SHARES, shares_of
from caredio_graph.review.recording import waiting
from caredio_graph.review.state import Verdict
from caredio_graph.runtime import Resources
from caredio_graph.settings import MAX_PAIRS

# A spreadsheet would turn an id such as 12e45 into a number.
_ID = "id-"
# The columns to fill in. Each heading says what it takes.
_HEADINGS = {
    "verdict": "verdict (accept, edit or reject)",
    "consensus": "consensus (1-5: how widely shared)",
    "salience": "salience (1-5: how distinctive)",
    "comment": "comment",
}
_WORDS = {
    "accepted": "accept",
    "edited": "edit",
    "rejected": "reject",
    "a": "accept",
    "e": "edit",
    "r": "reject",
}


def export_waiting(path: Path, culture: str, limit: int, settings: Mapping[str, Any]) -> int:
    """Write a sheet of the samples that have no review, and count them."""
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's work. Name a new file.")
    resources = Resources(None, settings.get("embeddings"), None, None, settings)
    if not (samples := run_sync(waiting(resources, culture))[:limit]):
        raise InputError(f"{culture} has no sample to review. `caredio store list` shows what is stored.")
    # The model's estimates come last, so that a reviewer can rate a sample before reading them.
    header = ["id", "culture", "question", "answer", *_HEADINGS.values(), "claim", SHARES]
    write_sheet(path, header, [_cells(sample) for sample in samples])
    return len(samples)


def _cells(sample: Sample) -> list[str]:
    texts, shares = [claim.text for claim in sample.claims], map(shares_of, sample.claims)
    shown = [_ID + sample.id, sample.culture, sample.question, sample.answer]
    return [*shown, *[""] * len(_HEADINGS), "\n".join(texts), "\n".join(shares).strip()]


def _row(row: Any) -> tuple[str, Verdict]:
    rest = dict(row) if isinstance(row, dict) else {}

    def cell(*names: str) -> str:
        return unguarded(fields.as_text(fields.take(rest, names), names[0], MAX_ANSWER_CHARS))

    given = {name: cell(name, columns.fold(heading)) for name, heading in _HEADINGS.items()}
    given |= {
        name: unicodedata.normalize("NFKC", given[name]) for name in ("verdict", "consensus", "salience")
    }
    word = given.pop("verdict").casefold()
    if not word and any(given.values()):
        raise InputError("has a rating or comment but no verdict. Write accept, edit or reject.")
    given |= {
        "id": cell("id").casefold().removeprefix(_ID),
        "verdict": _WORDS.get(word, word or "skip"),
        "question": cell(*columns.QUESTION),
        "answer": cell(*columns.ANSWER),
    }
    try:
        return cell(*columns.CULTURE), Verdict.model_validate({k: v for k, v in given.items() if v})
    except ValidationError as error:
        raise InputError(f"{explain(error)}.") from None


def read_verdicts(path: Path, check: Check = bool) -> list[tuple[str, Verdict]]:
    """Each row's culture and verdict. A row that was left blank is a skip."""
    needs = [("id",), ("verdict", columns.fold(_HEADINGS["verdict"]))]
    return read(path, "reviews", _row, needs, MAX_PAIRS, lambda row: check({"culture": row[0]}))
