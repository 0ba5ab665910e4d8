"""Telling which cultures and names a text is about, so that one question about two is not a duplicate."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from caredio_graph.cultures.countries import countries, english_index
from caredio_graph.cultures.locales import find_locale
from caredio_graph.cultures.packaged import read_text, read_toml, split_list
from caredio_graph.cultures.spelling import fold

_LANGUAGES = "zh zh-Hant ja ko th ar fa he hi bn es fr de it pt ru id tr vi pl"
# A word, or one character of a script that joins a name to its neighbours, and has no capitals to show it.
_TOKEN = re.compile(r"[^\W\d_\u0590-\U0010ffff]+|[^\s\x00-\u058f]")
_MID_SENTENCE = re.compile(r"(?<=[\w,]\s)[^\W\d_]{2,}")
_US = re.compile(r"\bUS\b")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_US.sub("USA", unicodedata.normalize("NFKC", text)).casefold())


def _names() -> Iterator[tuple[str, str]]:
    """Each name with what it stands for. Of two claims to a name, the later wins."""
    for code, details in read_toml("builtin.toml").items():
        for kinds in details.get("names", {}).values():
            for kind, names in kinds.items():
                yield from ((n, code if kind in ("country", "local") else n) for n in split_list(names))
    for group in re.findall(r"[^|\n]+", re.sub("#.*", "", read_text("peoples.txt"))):
        yield from ((name, split_list(group)[0]) for name in split_list(group))
    for locale in filter(None, map(find_locale, _LANGUAGES.split())):
        yield from ((locale.territories.get(code.upper(), ""), code) for code in countries())
    for code, country in countries().items():
        plurals = (f"{demonym}s" for demonym in country.demonyms)
        for name in (country.name, *country.other_names, *country.demonyms, *plurals):
            yield name, name.removesuffix("s") if {name, name[:-1]} & country.masked_only else code


@cache
def _index() -> dict[str, dict[tuple[str, ...], str]]:
    """By first token, the tokens of each name and what it stands for."""
    index: dict[str, dict[tuple[str, ...], str]] = {}
    for name, meaning in _names():
        if tokens := tuple(_tokens(name)):
            index.setdefault(tokens[0], {})[tokens] = meaning
    return {first: dict(sorted(names.items(), key=lambda n: -len(n[0]))) for first, names in index.items()}


def _proper_nouns(texts: Sequence[str]) -> set[str]:
    """The words that mostly have a capital in mid-sentence, such as Diwali or Yoruba."""
    seen = Counter(word for text in texts if not text.istitle() for word in _MID_SENTENCE.findall(text))
    return {word.casefold() for word in seen if word.istitle() and seen[word] > seen[word.lower()]}


def _named(text: str, proper: set[str]) -> frozenset[str]:
    index, tokens, found, end = _index(), _tokens(text), set(), 0
    for start, token in enumerate(tokens):
        if start < end or not (token in index or token in proper):
            continue
        for name, meaning in index.get(token, {}).items():
            if tuple(tokens[start : start + len(name)]) == name:
                found.add(meaning)
                end = start + len(name)
                break
        if start >= end and token in proper:
            found.add(token.removesuffix("s"))
    return frozenset(found)


@lru_cache(maxsize=1_024)
def culture_label(name: str) -> str:
    """One label for the ways in which a file's column may name a culture."""
    name = name.partition(":")[0]
    return english_index().get(fold(name)) or "+".join(sorted(_named(name, set()))) or fold(name)


def subjects_of(texts: Sequence[str], cultures: Sequence[str]) -> list[frozenset[str]]:
    """For each text: its stated culture, if any, and the countries, peoples and other names in it."""
    proper, shared = _proper_nouns(texts), dict[frozenset[str], frozenset[str]]()
    subjects = (
        _named(text, proper) | ({culture_label(culture)} if culture else set())
        for text, culture in zip(texts, cultures, strict=True)
    )
    return [shared.setdefault(subject, subject) for subject in subjects]
