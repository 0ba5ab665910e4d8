"""Names of countries and languages in other languages, from Babel's locale data."""

import pickle
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global

from caredio_graph.cultures.spelling import fold


class WorldNames(NamedTuple):
    countries: dict[str, set[str]]
    """Folded name -> the lower-case codes that it stands for in some language."""
    languages: dict[str, str]
    """Folded name that a language has for itself -> its code."""


@cache
def english() -> Locale:
    return Locale("en")


@lru_cache(maxsize=256)
def find_locale(language: str) -> Locale | None:
    for code in (language, language.partition("-")[0]):
        try:
            return Locale.parse(code, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return None


def official_languages(country: str) -> tuple[str, ...]:
    spoken = get_global("territory_languages").get(country.upper(), {})
    official = [
        code for code, use in spoken.items() if use["official_status"] in ("official", "de_facto_official")
    ]
    official.sort(key=lambda code: -spoken[code]["population_percent"])
    return tuple(code.replace("_", "-") for code in official)


@cache
def world_names() -> WorldNames:
    """Read every locale. This takes seconds, so it is the last resort of a search."""
    names = WorldNames(defaultdict(set), {})
    seen: set[tuple[str, str]] = set()
    for identifier in sorted(localedata.locale_identifiers()):
        # Babel's own loader would keep all of each of a thousand locales in memory for good.
        data = pickle.loads(Path(localedata.resolve_locale_filename(identifier)).read_bytes())
        seen.update(data.get("territories", {}).items())
        if own_name := data.get("languages", {}).get(identifier):
            names.languages.setdefault(fold(own_name), identifier.replace("_", "-"))
    for code, name in seen:
        names.countries[fold(name)].add(code.lower())
    return names
