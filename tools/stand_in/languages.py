"""Text made of stock phrases and numbered nouns, whose numbers can be read back from it."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

NOUNS = 64

_NOUNS_A_TEXT, _MOST_SLOTS = 12, 4


@dataclass(frozen=True)
class Language:
    nouns: list[str]
    statements: list[str]
    questions: list[str]
    spaced: bool = True

    @cached_property
    def _noun(self) -> re.Pattern[str]:
        nouns = "|".join(sorted(self.nouns, key=len, reverse=True))
        return re.compile(rf"\b(?:{nouns})\b" if self.spaced else nouns)

    @property
    def phrases(self) -> list[str]:
        return [*self.statements, *self.questions]

    def numbers(self, text: str) -> list[int]:
        """The numbers of the nouns in a text, in order."""
        return [self.nouns.index(noun) for noun in self._noun.findall(text)]

    def fill(self, phrase: str, numbers: Sequence[int]) -> str:
        return phrase.format(*(self.nouns[number] for number in numbers))

    def length(self, text: str) -> int:
        """In words, or their worth in a script without spaces."""
        return len(text.split()) if self.spaced else len(text) // 2

    def prose(self, words: int, rng: random.Random, opening: Sequence[int] = ()) -> str:
        """So many words, but at least one whole sentence. Its first nouns are those of `opening`."""
        # A text keeps to a few nouns, or all long texts would be alike to the embeddings.
        nouns, sentences, left = rng.sample(range(NOUNS), _NOUNS_A_TEXT), list[str](), words
        while left > 0 or not sentences:
            numbers = rng.sample(nouns, _MOST_SLOTS)
            sentence = self.fill(rng.choice(self.statements), numbers if sentences else [*opening, *numbers])
            if sentences and self.spaced and self.length(sentence) > left:
                sentence = " ".join(sentence.split()[:left]).rstrip(",") + "."
            sentences.append(sentence)
            left -= self.length(sentence)
        return (" " if self.spaced else "").join(sentences)

    def asking(self, rng: random.Random) -> str:
        return self.fill(rng.choice(self.questions), rng.sample(range(NOUNS), _MOST_SLOTS))

    def question(self, rng: random.Random) -> str:
        """A situation and a question, of about 25 words in all."""
        asking = self.asking(rng)
        return (" " if self.spaced else "").join([self.prose(0, rng), asking])


def _load() -> dict[str, Language]:
    tables = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
    return {
        name: Language(**{**table, "nouns": re.split(r",\s+", table["nouns"])})
        for name, table in tables.items()
    }


LANGUAGES = _load()
ENGLISH = LANGUAGES["English"]


def language_called(name: str) -> Language:
    """The language for a name such as "Mexican Spanish". English stands in for those that are missing."""
    return next((language for known, language in LANGUAGES.items() if known in name), ENGLISH)


def language_of(text: str) -> Language:
    """The language in which a text has most nouns, or else English."""
    return max(LANGUAGES.values(), key=lambda language: len(language.numbers(text)))
