"""Cultures that are not countries, from small TOML or JSON files."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.languages import normalise_language
from caredio_graph.cultures.spelling import fold, words
from caredio_graph.records import MAX_CONTRASTS, InputError


def _check_phrase(text: str) -> str:
    if not fold(text):
        raise ValueError("must contain a letter or a digit")
    return " ".join(text.split())


def _check_name(name: str) -> str:
    if ":" in name or "," in name:
        raise ValueError("must not contain ':' or ',', which separate languages and cultures")
    return name


_Phrase = Annotated[str, Field(max_length=80), AfterValidator(_check_phrase)]
_Name = Annotated[_Phrase, AfterValidator(_check_name)]
_Language = Annotated[str, AfterValidator(normalise_language)]


class _ProfileFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: _Name
    contrasts: list[_Name] = Field(min_length=1, max_length=MAX_CONTRASTS)
    people: _Phrase | None = None
    language: _Language = "en"
    own_languages: list[_Language] = []
    aliases: list[_Phrase] = []
    regions: list[_Phrase] = []
    religions: list[_Phrase] = []
    cities: list[_Phrase] = []
    notes: str = Field("", max_length=600)


def load_profile(path: Path) -> Culture:
    """Read a culture from a TOML file, or from JSON if the file's name ends in .json."""
    profile = _read(Path(path))
    own_names = {fold(name) for name in (profile.name, *profile.aliases)}
    for contrast in profile.contrasts:
        if fold(contrast) in own_names:
            raise InputError(f"Profile {path}: {contrast!r} is the culture itself. Remove it from contrasts.")
    fields = named_culture(profile.name).model_dump() | profile.model_dump(exclude_none=True)
    return Culture(**fields | {"default_language": profile.language, "notes": profile.notes.strip()})


def named_culture(name: str, contrasts: tuple[str, ...] = ()) -> Culture:
    """A culture of which only the name is known."""
    return Culture(key=_key(name), name=name, people=f"{name} people", contrasts=contrasts)


def _key(name: str) -> str:
    """A slug, with a hash where the slug alone would lose something or pass for a country's code."""
    slug = "-".join(words(name))
    if slug.isascii() and 3 <= len(slug) <= 40:
        return slug
    readable = "-".join(word for word in words(name) if word.isascii())[:30].strip("-")
    return f"{readable or 'culture'}-{hashlib.sha256(slug.encode()).hexdigest()[:10]}"


def _read(path: Path) -> _ProfileFile:
    is_json = path.suffix.lower() == ".json"
    try:
        # Given bytes with a BOM, as Windows editors write them, this tells UTF-8 from UTF-16.
        raw = path.read_bytes()
        text = raw.decode(json.detect_encoding(raw))
        data = json.loads(text) if is_json else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read the profile {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"Profile {path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise InputError(f"Profile {path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from error
    if not isinstance(data, dict):
        raise InputError(f'Profile {path} must be an object with the keys "name" and "contrasts".')
    try:
        return _ProfileFile.model_validate(data)
    except ValidationError as error:
        raise InputError(f"Profile {path}: {_explain(error)}") from error


def _explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        key = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            problems.append(f"unknown key {key!r} (the keys are {', '.join(_ProfileFile.model_fields)})")
        elif problem["type"] == "missing":
            problems.append(f"{key!r} is missing")
        else:
            problems.append(f"{key!r}: {problem['msg'].removeprefix('Value error, ')}")
    return "; ".join(problems)
