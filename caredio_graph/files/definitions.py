"""Profiles and taxonomies: TOML, or rows in any of the reader's other formats."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from caredio_graph.cultures import Culture, resolve_contrasts, resolve_culture
from caredio_graph.cultures.profiles import LISTS, profile_of
from caredio_graph.cultures.taxonomy import MAX_DOMAINS, Domain, Taxonomy, unesco
from caredio_graph.files import fields
from caredio_graph.files.columns import TOPIC, fold
from caredio_graph.files.documents import TOO_DEEP
from caredio_graph.files.formats import STRUCTURED
from caredio_graph.files.reading import Check, naming, read
from caredio_graph.files.text import decode, load
from caredio_graph.records import InputError, explain
from caredio_graph.settings import MAX_POOL

T = TypeVar("T")

MAX_PROFILES = 1_000
_MAX_TOML_MEGABYTES = 8
_DOMAIN = ("name", "domain", "domains")


def read_profiles(paths: Iterable[str | Path]) -> list[Culture]:
    """The cultures in some files: one in a TOML file, or one a row."""
    profiles = []
    for path in map(Path, paths):
        if path.suffix.lower() in STRUCTURED:
            profiles += read(path, "profiles", _profile, [("name",), ("contrasts",)], MAX_PROFILES)
        else:
            with naming(path):
                profiles.append(_profile(_toml(path)))
    return profiles


def culture_check(profiles: Iterable[Path], *, required: bool = True, contrasts: bool = True) -> Check:
    """For a reader, so that a row whose culture, language or contrasts are unknown is named by its line."""
    known = read_profiles(profiles)

    @cache
    def resolve(name: str, language: str, others: tuple[str, ...]) -> None:
        culture = resolve_culture(f"{name}:{language}" if language and ":" not in name else name, known)
        if contrasts and others:
            resolve_contrasts(culture, others, known)

    def check(row: Mapping[str, Any]) -> None:
        if row.get("culture"):
            resolve(row["culture"], row.get("language", ""), tuple(row.get("contrasts", ())))
        elif required:
            raise InputError("has no culture. Give one for all with --culture, or in each row.")

    return check


def read_taxonomy(path: str | Path) -> Taxonomy:
    """A TOML file of domains, or one a row."""
    path = Path(path)
    structured = path.suffix.lower() in STRUCTURED
    domains = read(path, "domains", _domain, [_DOMAIN], MAX_DOMAINS) if structured else []
    with naming(path):
        return _valid(Taxonomy.model_validate, {"domains": domains} if structured else _toml(path))


def read_topics(path: str | Path) -> list[str]:
    """The topic in each row or line, or a TOML taxonomy's subdomains. `unesco` names the built-in one."""
    path = Path(path)
    if str(path).casefold() == "unesco" and not path.is_file():
        return unesco().topics
    if path.suffix.lower() == ".toml":
        return read_taxonomy(path).topics
    return read(path, "topics", fields.topic, [TOPIC], MAX_POOL)


def _toml(path: Path) -> dict[str, Any]:
    text = decode(load(path, _MAX_TOML_MEGABYTES), path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError as error:
        raise InputError(f"is not valid TOML: {error}.") from None


def _filled(row: dict[str, Any], lists: Iterable[str]) -> dict[str, Any]:
    """The cells that hold something, under their plain names, with lists taken apart."""
    rest = dict(row)
    cells = {name: fields.take(rest, (name,)) for name in map(fold, row)}
    return {
        name: fields.as_list(value, name) if name in lists else value
        for name, value in cells.items()
        if value not in ("", None)
    }


def _profile(row: Any) -> Culture:
    if not isinstance(row, dict):
        raise InputError("must be an object with the keys 'name' and 'contrasts'.")
    return profile_of(_filled(row, LISTS))


def _domain(row: Any) -> Domain:
    rest = dict(row) if isinstance(row, dict) else {"name": row}
    name = fields.take(rest, _DOMAIN)
    return _valid(Domain.model_validate, {"name": name, **_filled(rest, ("tangible", "intangible"))})


def _valid(validate: Callable[[Any], T], value: Any) -> T:
    try:
        return validate(value)
    except ValidationError as error:
        raise InputError(
            f"is not a taxonomy. {explain(error)}. Start from the output of `caredio taxonomy`."
        ) from None
