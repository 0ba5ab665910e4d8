"""The names that give a culture away, and the forms that they take."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from babel.core import get_global

from caredio_graph.cultures.countries import Country, countries, english_index
from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.languages import base_language
from caredio_graph.cultures.locales import english, find_locale, official_languages
from caredio_graph.cultures.packaged import read_toml, split_list
from caredio_graph.cultures.spelling import fold

COUNTRY, LOCAL, CITY, REGION = "[country]", "[local]", "[city]", "[region]"

# Endings that turn a place into its people, language or style, in scripts that don't inflect.
_PEOPLE_ENDINGS = {"ja": "人|語|式|風", "zh": "人|语|語|话|話|式", "ko": "인|어|식|말"}


class Name(NamedTuple):
    text: str
    placeholder: str
    ending: str = ""
    """A pattern that must follow the text, in the form that `simplify` gives."""
    any_case: bool = False
    """Whether it is a name in lower case too."""
    in_english: bool = True
    """Whether it is sought in English text, where ordinary words must be spared."""


def simplify(text: str) -> str:
    """Lower case without accents, character for character, so that positions carry over."""
    return "".join(map(_simplify_char, text))


@lru_cache(maxsize=8192)
def _simplify_char(char: str) -> str:
    if char in "’‘ʼʻ":
        return "'"
    if char in "-‐‑\u00a0":
        return " "
    base, *marks = list(unicodedata.normalize("NFD", char))
    return (base if all("\u0300" <= mark <= "\u036f" for mark in marks) else char).lower()[0]


def world_names() -> Iterator[Name]:
    """Every country's names, demonyms, capital and official languages, in English."""
    for country in countries().values():
        yield from _country_names(country, any_case=False)
    for country in countries().values():
        yield from _language_names(official_languages(country.code), any_case=False)


def culture_names(culture: Culture) -> Iterator[Name]:
    """A culture's names in English, in the language of its data and in its own. Earlier ones win."""
    country = countries().get(english_index().get(fold(culture.name), ""))
    if country:
        yield from _country_names(country, any_case=True)
    is_place = culture.people.startswith("people ")
    yield from _english([culture.name], COUNTRY if is_place else LOCAL, any_case=True)
    yield from _english(culture.aliases, LOCAL, any_case=True)
    yield from _english(culture.cities, CITY, any_case=True)
    yield from _english((region.removeprefix("the ") for region in culture.regions), REGION, any_case=False)
    yield from _language_names(culture.own_languages, any_case=True)
    for kind, names in _listed_names(country, "en"):
        yield from _english(names, kind, any_case=kind != REGION)
    in_english = base_language(culture.language) == "en"
    for language in dict.fromkeys((culture.language, *culture.own_languages)):
        if base_language(language) != "en":
            for kind, names in _translations(culture, country, language):
                for name in names:
                    for text, placeholder, ending in _inflect(name, kind, base_language(language)):
                        yield Name(text, placeholder, ending, any_case=True, in_english=in_english)


def _country_names(country: Country, any_case: bool) -> Iterator[Name]:
    yield from _english((country.name, *country.other_names), COUNTRY, any_case)
    yield from _english(country.demonyms, LOCAL, any_case)
    yield from _english(country.capitals, CITY, any_case)


def _language_names(codes: Iterable[str], any_case: bool) -> Iterator[Name]:
    names = (english().languages.get(base_language(code)) for code in codes)
    return _english(filter(None, names), LOCAL, any_case)


def _english(names: Iterable[str], placeholder: str, any_case: bool) -> Iterator[Name]:
    for name in names:
        short = name.replace("Saint ", "St. ")
        for text in dict.fromkeys((name, short, short.replace("St. ", "St "), name.replace(" and ", " & "))):
            yield Name(text, placeholder, "s?" if placeholder == LOCAL else "", any_case)


def _listed_names(country: Country | None, language: str) -> Iterator[tuple[str, Iterable[str]]]:
    details = read_toml("builtin.toml").get(country.code, {}) if country else {}
    for kind, names in details.get("names", {}).get(base_language(language), {}).items():
        yield f"[{kind}]", split_list(names)


def _translations(
    culture: Culture, country: Country | None, language: str
) -> Iterator[tuple[str, Iterable[str]]]:
    """Placeholders, each with the names that it stands for in one language."""
    locale = find_locale(language)
    if locale and country:
        yield COUNTRY, filter(None, [locale.territories.get(country.code.upper())])
    yield from _listed_names(country, language)
    if not country:
        yield LOCAL, (culture.name, *culture.aliases)
    if locale:
        yield LOCAL, filter(None, (locale.languages.get(base_language(own)) for own in culture.own_languages))
    if locale and country:
        # Locale data translates only the cities that name time zones, which include most capitals.
        cities = {fold(city) for city in culture.cities}
        zones = get_global("territory_zones").get(country.code.upper(), ())
        zones = [zone for zone in zones if fold(zone.rpartition("/")[2]) in cities]
        yield CITY, filter(None, (locale.time_zones.get(zone, {}).get("city") for zone in zones))


def _inflect(name: str, placeholder: str, language: str) -> Iterator[tuple[str, str, str]]:
    """The name and its stems, each with a placeholder and the endings that it takes."""
    yield name, placeholder, ""
    if name.isupper():
        return
    if language in _PEOPLE_ENDINGS:
        yield name, LOCAL, _PEOPLE_ENDINGS[language]
        return
    plain = simplify(name)
    stems = {plain, re.sub("[aeiouаеияα]$", "", plain)}
    if not (rules := read_toml("endings.toml").get(language)):
        # With no rules, only a long stem is safe from being the start of an ordinary word.
        yield from ((stem, placeholder, r"[^\W\d_]{1,3}") for stem in sorted(stems) if len(stem) >= 6)
        return
    stems.add(re.sub(f"(?:{rules['cut']})$", "", plain))
    for stem in sorted(stems):
        if len(stem) >= 3:
            long_enough = r"(?=\w{3})" if len(stem) == 3 else ""
            yield stem, placeholder, f"{long_enough}(?:{rules['noun']})"
            yield stem, LOCAL, f"{long_enough}(?:{rules['adjective']})"
