"""Text made of stock phrases and numbered nouns, whose numbers can be read back from it."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

NOUNS = 64


@dataclass(frozen=True)
class Language:
    nouns: list[str]
    statements: list[str]
    questions: list[str]
    follow_up: str
    """What a refinement adds to a question."""
    caveat: str
    """Says that views differ."""
    term: str
    """Introduces a local term."""
    spaced: bool = True

    @cached_property
    def _noun(self) -> re.Pattern[str]:
        nouns = "|".join(sorted(self.nouns, key=len, reverse=True))
        return re.compile(rf"\b(?:{nouns})\b" if self.spaced else nouns)

    @property
    def phrases(self) -> list[str]:
        return [*self.statements, *self.questions, self.follow_up, self.caveat, self.term]

    def numbers(self, text: str) -> list[int]:
        """The numbers of the nouns in a text, in order."""
        return [self.nouns.index(noun) for noun in self._noun.findall(text)]

    def fill(self, phrase: str, numbers: Sequence[int]) -> str:
        return phrase.format(*(self.nouns[number] for number in numbers))

    def join(self, sentences: Sequence[str]) -> str:
        return (" " if self.spaced else "").join(sentences)

    def length(self, text: str) -> int:
        """In words, or their worth in a script without spaces."""
        return len(text.split()) if self.spaced else len(text) // 2

    def prose(self, opening: Sequence[int], rest: Sequence[int], words: int, rng: random.Random) -> str:
        """About so many words, whose nouns are all of `opening` in order, and then any of `rest`."""
        todo = list(opening)
        sentences: list[str] = []
        written = 0
        while todo or not sentences or written < words - 5:
            phrase = rng.choice(self.statements)
            slots = phrase.count("{}")
            others = rng.sample(rest, slots) if len(rest) >= slots else rng.choices(rest, k=slots)
            sentences.append(self.fill(phrase, (todo + others)[:slots]))
            written += self.length(sentences[-1])
            del todo[:slots]
        return self.join(sentences)


def _load() -> dict[str, Language]:
    tables = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
    return {
        name: Language(**{**table, "nouns": re.split(r",\s+", table["nouns"])})
        for name, table in tables.items()
    }


LANGUAGES = _load()
ENGLISH = LANGUAGES["English"]

_FOLLOW_UP = re.compile(
    "|".join(
        r"\s*" + r"\w+".join(map(re.escape, language.follow_up.split("{}")))
        for language in LANGUAGES.values()
    )
)


def language_called(name: str) -> Language:
    """The language for a name such as "Mexican Spanish". English stands in for those that are missing."""
    return next((language for known, language in LANGUAGES.items() if known in name), ENGLISH)


def numbers_in(text: str) -> list[int]:
    """The numbers of a text's nouns, in whichever language it has most."""
    return max((language.numbers(text) for language in LANGUAGES.values()), key=len)


def starting_question(question: str) -> tuple[str, int]:
    """A question as it was before any refinement, and how often it has been refined."""
    return _FOLLOW_UP.subn("", " ".join(question.split()))
