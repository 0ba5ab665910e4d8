"""Countries as cultures, and finding one by name or code."""

import re
from functools import cache
from typing import NamedTuple

from babel.core import get_global

from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.locales import english, find_locale, official_languages, world_names
from caredio_graph.cultures.packaged import read_text, read_toml, split_list
from caredio_graph.cultures.spelling import fold
from caredio_graph.records import InputError

_TAKES_THE = re.compile(
    r"^(United|Isle) |Republic|Islands$|(Netherlands|Philippines|Bahamas|Gambia|Maldives|Comoros|Seychelles)$"
)


class Country(NamedTuple):
    """A row of countries.txt."""

    code: str
    name: str
    demonyms: tuple[str, ...]
    capitals: tuple[str, ...]
    contrasts: tuple[str, ...]
    other_names: tuple[str, ...]
    masked_only: frozenset[str]


@cache
def countries() -> dict[str, Country]:
    rows = (_parse(line) for line in read_text("countries.txt").splitlines() if not line.startswith("#"))
    return {country.code: country for country in rows}


def _parse(line: str) -> Country:
    code, name, *lists = line.replace("~", "").split("|")
    demonyms, capitals, contrasts, other_names = map(split_list, [*lists, ""][:4])
    masked_only = frozenset(re.findall("~([^,|]+)", line))
    return Country(code, name, demonyms, capitals, contrasts, other_names, masked_only)


def builtin_cultures() -> tuple[Culture, ...]:
    """The paper's fifteen cultures, which come with regions, religions and cities."""
    return tuple(country_culture(code) for code in read_toml("builtin.toml"))


@cache
def country_culture(code: str) -> Culture:
    country = countries()[code]
    details = read_toml("builtin.toml").get(code, {})
    return Culture(
        key=code,
        name=country.name,
        people=f"people in {'the ' if _TAKES_THE.search(country.name) else ''}{country.name}",
        contrasts=tuple(countries()[contrast].name for contrast in country.contrasts),
        aliases=country.other_names + country.demonyms,
        regions=split_list(details.get("regions", "")),
        religions=split_list(details.get("religions", "")),
        cities=country.capitals + split_list(details.get("cities", "")),
        own_languages=split_list(details.get("languages", "")) or official_languages(code),
    )


def find_country(name: str) -> Culture | None:
    """The country with this code, English name or demonym, or else with this name in any language."""
    folded = fold(name)
    if code := english_index().get(folded) or _native_index().get(folded):
        return country_culture(code)
    if related_countries(name):  # Some locales call the whole United Kingdom "England".
        return None
    codes = world_names().countries.get(folded, set()) & countries().keys()
    if len(codes) > 1:
        options = " or ".join(f"{countries()[code].name} ({code.upper()})" for code in sorted(codes))
        raise InputError(f"{name!r} can mean {options}. Use the English name or the code.")
    return country_culture(codes.pop()) if codes else None


def related_countries(name: str) -> list[str]:
    """The countries that an English name such as "Wales" or "Congo" points to without naming one."""
    folded = fold(name)
    return [country.name for country in countries().values() if folded in map(fold, country.masked_only)]


@cache
def english_index() -> dict[str, str]:
    """Folded code, English name or demonym -> code. Of two claims to a name, the earlier wins."""
    table = countries()
    claims = [(name, code) for code, country in table.items() for name in (code, country.name)]
    claims += [(name, code) for code, country in table.items() for name in country.other_names]
    claims += [
        (alias, codes[0].lower())
        for alias, codes in get_global("territory_aliases").items()
        if len(alias) == 3 and alias.isalpha() and len(codes) == 1
    ]
    claims += [(name, code.lower()) for code, name in english().territories.items()]
    claims += [(name, code) for code, country in table.items() for name in country.demonyms]
    return {
        fold(name): code
        for name, code in reversed(claims)
        if code in table and name not in table[code].masked_only
    }


@cache
def _native_index() -> dict[str, str]:
    """What the built-in cultures call themselves, which spares most callers the search of every locale."""
    index = {}
    for code, details in read_toml("builtin.toml").items():
        language = split_list(details["languages"])[0]
        names = split_list(details.get("names", {}).get(language, {}).get("country", ""))
        if locale := find_locale(language):
            names += (locale.territories[code.upper()],)
        index.update({fold(name): code for name in names})
    return index
