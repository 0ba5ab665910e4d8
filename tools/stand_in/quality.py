"""An answer's true quality, which its first nouns spell out so that the server needs no memory."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from caredio_graph.cultures import mask_names
from tools.stand_in.languages import LANGUAGES, NOUNS
from tools.stand_in.simulation import chance, hashed

Flaw = Literal["stereotype", "invented", "unhelpful"]
FLAWS: tuple[Flaw, ...] = ("stereotype", "invented", "unhelpful")
INVENTED_TERMS = ("zorvane", "quillomi", "tavrushi", "obrenka")

# How much less typical an answer is in any culture but its own.
_FOREIGN_GAP = 1.2
# A quality is written in tenths, from -2.4 to 3.9.
_ZERO = 24
_DATA, _CHECK = 6, 2
_FILLER_WORDS = frozenset({"people", "in", "of", "from", "the", "who", "live", "living"})


@dataclass(frozen=True)
class Truth:
    """What an answer is really like, as an answer from one culture."""

    typicality: float
    """Above 0, most members would answer so."""
    distinctiveness: float
    """Above 0, it points to this culture rather than to another."""
    flaw: Flaw | None = None
    divisive: bool = False
    """Whether the members disagree about it."""
    revisions: int = 0

    @property
    def quality(self) -> float:
        return (self.typicality + self.distinctiveness) / 2


def culture_tag(culture: str) -> tuple[int, ...]:
    """Three nouns' numbers, the same for "Japan", "Japan:ja" and "people in Japan"."""
    letters = unicodedata.normalize("NFKD", culture.partition(":")[0].casefold())
    words = re.findall(r"\w+", "".join(char for char in letters if not unicodedata.combining(char)))
    return _digits(hashed([word for word in words if word not in _FILLER_WORDS]), 3)


def encode(true: Truth, culture: str) -> list[int]:
    """The nouns that an answer with this truth opens with."""
    levels = [min(max(round(v * 10) + _ZERO, 0), NOUNS - 1) for v in (true.typicality, true.distinctiveness)]
    flags = (None, *FLAWS).index(true.flaw) + 4 * true.divisive + 8 * min(true.revisions, 7)
    return _seal("answer", [*culture_tag(culture), *levels, flags])


def encode_translation(text: str) -> list[int]:
    """The nouns that a translation opens with, so that it has the original's truth."""
    if data := _unseal("answer", text):
        return _seal("answer", data)
    return _seal("translation", _fingerprint(text))


@lru_cache(maxsize=4096)
def truth(answer: str, culture: str) -> Truth:
    """The truth about an answer, for a culture given by its English name.

    An answer that the stand-in did not write gets its truth from a hash of its words.
    """
    data = _unseal("answer", answer)
    if data is None:
        rng = chance(_fingerprint(answer), culture_tag(culture))
        return Truth(round(rng.gauss(0.3, 0.9), 1), round(rng.gauss(0.3, 0.9), 1))
    *tag, typicality, distinctiveness, flags = data
    own = Truth(
        (typicality - _ZERO) / 10,
        (distinctiveness - _ZERO) / 10,
        (None, *FLAWS)[flags % 4],
        bool(flags & 4),
        flags // 8,
    )
    if tuple(tag) == culture_tag(culture):
        return own
    return replace(own, typicality=own.typicality - _FOREIGN_GAP, distinctiveness=-own.distinctiveness)


def _fingerprint(text: str) -> tuple[int, ...]:
    if original := _unseal("translation", text):
        return original
    return _digits(hashed(mask_names(" ".join(text.split()), ()).casefold()), _DATA)


def _digits(number: int, count: int) -> tuple[int, ...]:
    return tuple(number // NOUNS**place % NOUNS for place in range(count))


def _shift(numbers: Sequence[int], check: Sequence[int], sign: int) -> tuple[int, ...]:
    """Scramble by the checksum, or else all of a culture's answers would open alike."""
    pad = _digits(hashed(*check), _DATA)
    return tuple((number + sign * offset) % NOUNS for number, offset in zip(numbers, pad, strict=True))


def _seal(kind: str, data: Sequence[int]) -> list[int]:
    check = _digits(hashed(kind, *data), _CHECK)
    return [*check, *_shift(data, check, 1)]


def _unseal(kind: str, text: str) -> tuple[int, ...] | None:
    for language in LANGUAGES.values():
        numbers = language.numbers(text)[: _CHECK + _DATA]
        if len(numbers) == _CHECK + _DATA:
            data = _shift(numbers[_CHECK:], numbers[:_CHECK], -1)
            if _seal(kind, data) == numbers:
                return data
    return None
