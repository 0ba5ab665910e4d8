"""From what a user types to cultures. Specs come from a server's callers too, so none is a path."""

from collections.abc import Sequence
from difflib import get_close_matches

from caredio_graph.cultures.countries import countries, english_index, find_country, related_countries
from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.languages import normalise_language
from caredio_graph.cultures.profiles import named_culture
from caredio_graph.cultures.spelling import fold
from caredio_graph.records import MAX_CONTRASTS, InputError

_MAX_SPEC_LENGTH = 200


def resolve_culture(spec: str, profiles: Sequence[Culture] = ()) -> Culture:
    """The culture for `NAME` or `NAME:LANGUAGE`, where the name is a profile's or a country's."""
    if len(spec) > _MAX_SPEC_LENGTH:
        raise InputError(f"{spec[:40]!r}… is too long for a culture. Give a name such as Japan or Japan:ja.")
    name, colon, language = spec.replace("：", ":").partition(":")
    if not fold(name):
        raise InputError(f"{spec!r} names no culture. Give a name such as Japan or Japan:ja.")
    culture = _find(name.strip(), profiles)
    return _in_language(culture, normalise_language(language)) if colon else culture


def resolve_contrasts(
    culture: Culture, names: Sequence[str] | None = None, profiles: Sequence[Culture] = ()
) -> tuple[Culture, ...]:
    """The named contrasts, or else the culture's own, all in the culture's language."""
    known = list(profiles)
    if culture.key not in countries() and all(profile.key != culture.key for profile in known):
        known.append(culture)
    contrasts: dict[str, Culture] = {}
    for name in names or culture.contrasts:
        contrast = resolve_culture(name, known)
        if contrast.key == culture.key or fold(contrast.name) == fold(culture.name):
            raise InputError(f"{name!r} is {culture.name} itself, so it cannot be a contrast. Remove it.")
        contrasts.setdefault(contrast.key, _in_language(contrast, culture.language))
        if len(contrasts) > MAX_CONTRASTS:
            raise InputError(f"{culture.name} can have at most {MAX_CONTRASTS} contrasts. Keep the nearest.")
    if not contrasts:
        raise InputError(f"{culture.name} has no contrasts. Name at least one culture to tell it from.")
    return tuple(contrasts.values())


def _find(name: str, profiles: Sequence[Culture]) -> Culture:
    if profile := _find_profile(name, profiles):
        return profile
    if country := find_country(name):
        # A profile that takes a country's name replaces it under its codes and other names too.
        return _find_profile(country.name, profiles) or country
    for profile in profiles:
        for contrast in profile.contrasts:
            if fold(contrast) == fold(name):
                others = (other for other in profile.contrasts if other != contrast)
                return named_culture(contrast, (profile.name, *others))
    raise _unknown(name, profiles)


def _find_profile(name: str, profiles: Sequence[Culture]) -> Culture | None:
    claims = [(profile.name, profile) for profile in profiles]
    claims += [(alias, profile) for profile in profiles for alias in (profile.key, *profile.aliases)]
    folded = fold(name)
    return next((profile for claim, profile in claims if fold(claim) == folded), None)


def _in_language(culture: Culture, language: str) -> Culture:
    if language == culture.language:
        return culture
    # A profile made in code may set only `language`, and its bare name would still stand for that.
    default = culture.default_language if culture.key in countries() else culture.language
    return culture.model_copy(update={"language": language, "default_language": default})


def _unknown(name: str, profiles: Sequence[Culture]) -> InputError:
    known = {folded: countries()[code].name for folded, code in english_index().items() if len(folded) > 3}
    known |= {fold(alias): profile.name for profile in profiles for alias in (profile.name, *profile.aliases)}
    matches = get_close_matches(fold(name), known, cutoff=0.7)
    close = related_countries(name) or list(dict.fromkeys(known[match] for match in matches))
    suggestion = f" Did you mean {' or '.join(close)}?" if close else ""
    return InputError(
        f"Unknown culture {name!r}.{suggestion} Give a country's name or ISO code. "
        "For any other culture, load a profile file that holds its name and contrasts."
    )
