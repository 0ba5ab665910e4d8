"""Cultures that are not countries, as their profiles describe them."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.languages import normalise_language
from caredio_graph.cultures.spelling import fold, words
from caredio_graph.records import MAX_CONTRASTS, InputError

LISTS = ("contrasts", "own_languages", "aliases", "regions", "religions", "cities")
_MAX_ITEMS = 500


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


class _Profile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: _Name
    contrasts: list[_Name] = Field(min_length=1, max_length=MAX_CONTRASTS)
    people: _Phrase | None = None
    language: _Language = "en"
    own_languages: list[_Language] = Field([], max_length=_MAX_ITEMS)
    aliases: list[_Phrase] = Field([], max_length=_MAX_ITEMS)
    regions: list[_Phrase] = Field([], max_length=_MAX_ITEMS)
    religions: list[_Phrase] = Field([], max_length=_MAX_ITEMS)
    cities: list[_Phrase] = Field([], max_length=_MAX_ITEMS)
    notes: str = Field("", max_length=600)


def profile_of(given: Mapping[str, Any]) -> Culture:
    """The culture that a profile's keys describe."""
    try:
        profile = _Profile.model_validate(given)
    except ValidationError as error:
        raise InputError(f"is not a profile: {_explain(error)}.") from None
    own_names = {fold(name) for name in (profile.name, *profile.aliases)}
    for contrast in profile.contrasts:
        if fold(contrast) in own_names:
            raise InputError(f"{contrast!r} is the culture itself. Remove it from contrasts.")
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


def _explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:5]:
        key = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            problems.append(f"unknown key {key!r} (the keys are {', '.join(_Profile.model_fields)})")
        elif problem["type"] == "missing":
            problems.append(f"{key!r} is missing")
        else:
            problems.append(f"{key!r}: {problem['msg'].removeprefix('Value error, ')}")
    return "; ".join(problems)
