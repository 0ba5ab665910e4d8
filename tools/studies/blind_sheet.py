"""The blind test's texts: reading the arms, and the sheet that hides which arm wrote which."""

import hashlib
import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from caredio_graph import CaredioError
from caredio_graph.cultures import resolve_contrasts, resolve_culture
from tools.studies.chat import StudyError

_ARM = re.compile(r"([^=]+)=(.+?)(?::(-?[1-9]\d*))?")


class Text(BaseModel):
    """All that a judge sees. A row's other fields are dropped."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    culture: str
    contrasts: tuple[str, ...] | None = None
    question: str = Field(min_length=1)
    answer: str = Field(min_length=1)

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


class Sheet(BaseModel):
    seed: int
    texts: list[Text]


Arms = dict[str, list[Text]]


def _text(line: str) -> Text:
    """Cultures get one spelling and contrasts one order, so that neither gives an arm away."""
    text = Text.model_validate_json(line)
    culture = resolve_culture(text.culture)
    contrasts = tuple(sorted(contrast.name for contrast in resolve_contrasts(culture, text.contrasts)))
    return text.model_copy(update={"culture": culture.name, "contrasts": contrasts})


def _read(file: Path, count: int) -> list[Text]:
    texts = []
    for number, line in enumerate(file.read_text("utf-8-sig").split("\n"), 1):
        try:
            texts += [_text(line)] if line.strip() else []
        except (ValidationError, CaredioError) as error:
            raise StudyError(f"{file}, line {number}: {error}") from error
    if len(texts) < (needed := max(abs(count), 1)):
        raise StudyError(f"{file} has {len(texts)} rows, and at least {needed} are needed.")
    return texts[:count] if count > 0 else texts[count:]


def read_arms(specs: Sequence[str]) -> Arms:
    """Each arm's distinct texts, from NAME=FILE, NAME=FILE:N (the first N) or NAME=FILE:-N (the last)."""
    arms: Arms = {}
    for spec in specs:
        if not (match := _ARM.fullmatch(spec)):
            raise StudyError(
                f"{spec!r} is not an arm. Give NAME=FILE, or NAME=FILE:-24 for its last 24 rows."
            )
        arms.setdefault(match[1], []).extend(_read(Path(match[2]).expanduser(), int(match[3] or 0)))
    if len(arms) < 2:
        raise StudyError("A blind test needs at least two arms, with different names.")
    return {name: list(dict.fromkeys(texts)) for name, texts in arms.items()}


def prepare(folder: Path, arms: Arms, seed: int) -> Sheet:
    """The folder's sheet, which is made on the first run. A later run may regroup its texts."""
    file, texts = folder / "sheet.json", {text for arm in arms.values() for text in arm}
    if file.exists():
        sheet = Sheet.model_validate_json(file.read_bytes())
        # Texts added later would be marked among themselves, and not beside those of the other arms.
        if sheet.seed != seed or not texts <= set(sheet.texts):
            raise StudyError(f"{folder} holds a test of other texts, or another seed. Give a new --folder.")
    else:
        sheet = Sheet(seed=seed, texts=sorted(texts, key=lambda text: text.id))
        random.Random(seed).shuffle(sheet.texts)
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(sheet.model_dump_json(indent=1), "utf-8")
    places = {text: place for place, text in enumerate(sheet.texts)}
    key = {name: [places[text] for text in arm] for name, arm in arms.items()}
    (folder / "key.json").write_text(json.dumps(key), "utf-8")
    return sheet
