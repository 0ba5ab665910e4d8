"""Hiding the names that would tell a judge where a text comes from."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.frames import drop_frames
from caredio_graph.cultures.lexicon import Name, culture_names, simplify, world_names

# Names that are ordinary English words in lower case.
_ORDINARY = re.compile(
    r"(?:china|turkey|polish|pole|chad|chile|chili|guinea|jersey|jordan|panama|reunion|swede|scot|cologne"
    r"|mandarin|java|muscat|manila|lima|afghan|wale|berliner|ewe|morocco|bermuda|sucre|male|franca|polka"
    r"|roman|romani|malt|chino)s?"
)
# Placeholders, and phrases in which a capitalised name says nothing of origin.
_SPARED = re.compile(
    r"\[(?:country|local|city|region)\]"
    r"|\b(?:French (?:fries|toast|press)|Brussels sprouts?|Dutch ovens?|Guinea (?:pigs?|fowl)|Lima beans?"
    r"|Mandarin oranges?|Romans?|Males?|Reunions?|China (?:plates?|cups?|teacups?|cabinets?)"
    r"|Polish(?= (?:the|your|their|his|her|my|our|it|them|off|up)\b)"
    r"|(?<![a-z,] )Turkey(?=[^.!?\n]{0,80}\b(?:served|eaten|roast|stuffing|gravy|dinner|carved|Thanksgiving"
    r"|Christmas|sandwich)))\b"
    r"|(?<=[发發]展)中[国國]家"
)
_NEXT_SENTENCE = re.compile(
    r" ?$|\n| (?:An?|As|At|But|For|I|If|In|It|Many|Most|People|Th[a-z]+|We|Wh[a-z]+|You)\b"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff]")
_REST_OF_WORD = re.compile("[A-Za-z]+,? ?")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]")
_HANGUL = re.compile("[\uac00-\ud7a3]")


class _Index:
    """Names by their simplified text. A search stops once no name starts with what it has read."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._names: dict[str, list[Name]] = {}
        for name in dict.fromkeys(names):
            self._names.setdefault(simplify(unicodedata.normalize("NFC", name.text)), []).append(name)
        self._prefixes = {text[:end] for text in self._names for end in range(1, len(text) + 1)}

    def matches(self, plain: str, start: int) -> Iterator[tuple[int, Name]]:
        """Each name at this position with where it ends, longest text first."""
        end = start
        while end < len(plain) and plain[start : end + 1] in self._prefixes:
            end += 1
        for stop in range(end, start, -1):
            for name in self._names.get(plain[start:stop], ()):
                if not name.ending:
                    yield stop, name
                elif ending := _ending(name.ending).match(plain, stop):
                    yield ending.end(), name


def mask_names(text: str, cultures: Sequence[Culture]) -> str:
    """Replace names of places, peoples and languages by placeholders that are the same for all cultures.

    Every country is masked in English. The given cultures are masked more closely, and in their own
    languages too. An opening such as "In Japan, " is dropped, so that adding one gains nothing.
    """
    index = _index(*cultures)
    text = unicodedata.normalize("NFC", text)
    while True:
        # After a change, a word may open its sentence or stand alone, and so read as a name.
        before, text = text, drop_frames(_replace_names(text, index))
        if text == before:
            return text


def _replace_names(text: str, index: _Index) -> str:
    plain = simplify(text)
    spared = {match.start(): match.end() for match in _SPARED.finditer(text)}
    pieces, copied, start = [], 0, 0
    while start < len(text):
        if start in spared:
            start = spared[start]
        elif start > copied and _same_word(text[start - 1], text[start]):
            start += 1
        elif found := _longest_name(text, plain, start, index):
            end, name = found
            # The last dot of "U.S." may also end the sentence.
            ends_sentence = text[end - 1] == "." and bool(_NEXT_SENTENCE.match(text, end))
            pieces += [text[copied:start], name.placeholder, "." * ends_sentence]
            copied = start = end
        else:
            rest = _REST_OF_WORD.match(text, start)
            start = rest.end() if rest else start + 1
    return "".join(pieces) + text[copied:]


def _longest_name(text: str, plain: str, start: int, index: _Index) -> tuple[int, Name] | None:
    found = [
        (end, name)
        for end, name in index.matches(plain, start)
        if _ends_word(text, end) and _has_case_of(name, text[start:end])
    ]
    return max(found, key=lambda match: match[0], default=None)


def _ends_word(text: str, end: int) -> bool:
    # Korean writes its particles onto the name.
    return end == len(text) or bool(_HANGUL.match(text[end])) or not _same_word(text[end - 1], text[end])


@lru_cache(maxsize=8192)
def _same_word(left: str, right: str) -> bool:
    if _UNSPACED.match(left) or _UNSPACED.match(right):
        return bool(_KATAKANA.match(left) and _KATAKANA.match(right))
    return all(unicodedata.category(char)[0] in "LM" for char in (left, right))


def _has_case_of(name: Name, written: str) -> bool:
    if name.text.isupper():
        return written.isupper() or (name.any_case and written.lower() in ("usa", "uk") and name.in_english)
    if not written[0].islower():
        return True
    return name.any_case and not (name.in_english and _ORDINARY.fullmatch(written))


@cache
def _ending(pattern: str) -> re.Pattern[str]:
    """An ending that reaches the end of its word, where the script has spaces."""
    return re.compile(f"(?:{pattern})(?![a-zа-я])")


_world_names = cache(lambda: tuple(world_names()))
_culture_names = lru_cache(256)(lambda culture: tuple(culture_names(culture)))


@lru_cache(maxsize=64)
def _index(*cultures: Culture) -> _Index:
    return _Index(chain(*map(_culture_names, cultures), _world_names()))
