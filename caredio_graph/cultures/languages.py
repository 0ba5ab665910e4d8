"""Language codes and names."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache

from babel.core import get_global

from caredio_graph.cultures.locales import english, official_languages, world_names
from caredio_graph.cultures.spelling import fold
from caredio_graph.records import InputError

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?")
_OTHER_NAMES = {"Mandarin": "zh", "Farsi": "fa", "Bengali": "bn", "Tagalog": "fil"}


@lru_cache(maxsize=256)
def normalise_language(language: str) -> str:
    """The BCP 47 code for a code or a name: "PT_br" gives "pt-BR", and "Japanese" gives "ja"."""
    folded = fold(language)
    code = _parse_tag(language.strip().lower()) or _english_names().get(folded)
    if not code and len(folded) > (3 if folded.isascii() else 0):
        code = world_names().languages.get(folded)
    if code:
        return code
    close = [_english_names()[name] for name in get_close_matches(folded, _english_names(), cutoff=0.75)]
    # A country's code in place of its language's, as in "jp", is the usual slip.
    options = [f"{code} ({language_name(code)})" for code in official_languages(folded)[:1] or close]
    hint = f" Did you mean {' or '.join(options)}?" if options else ""
    raise InputError(
        f"Unknown language {language!r}.{hint} Use a code such as ja or pt-BR, or a name such as Japanese."
    )


def language_name(code: str) -> str:
    """The English name of a language, for prompts: "Japanese", "Brazilian Portuguese"."""
    tag = normalise_language(code)
    locale = english()
    if name := locale.languages.get(tag.replace("-", "_")):
        return str(name)
    base, *subtags = tag.split("-")
    details = [locale.scripts.get(subtag) or locale.territories[subtag] for subtag in subtags]
    return f"{locale.languages[base]} ({', '.join(details)})"


def base_language(code: str) -> str:
    return code.partition("-")[0]


def script_of(code: str) -> str:
    """The ISO 15924 script in which a normalised code is written, such as "Latn"."""
    likely = get_global("likely_subtags")
    for tag in (code, likely.get(code.replace("-", "_"), ""), likely.get(base_language(code), "")):
        if script := re.search("[A-Z][a-z]{3}", tag):
            return script[0]
    return "Latn"


def _parse_tag(tag: str) -> str | None:
    if not (match := _TAG.fullmatch(tag)):
        return None
    base, script, region = match[1], (match[2] or "").title(), (match[3] or "").upper()
    locale = english()
    if base not in locale.languages:
        base = get_global("language_aliases").get(base, "")
    known = (
        base in locale.languages
        and base not in ("und", "mul", "zxx")
        and (not script or script in locale.scripts)
        and (not region or region in locale.territories)
    )
    return "-".join(filter(None, (base.replace("_", "-"), script, region))) if known else None


@cache
def _english_names() -> dict[str, str]:
    named = [(name, code) for code, name in english().languages.items()] + list(_OTHER_NAMES.items())
    return {fold(name): tag for name, code in named if (tag := _parse_tag(code.lower()))}
