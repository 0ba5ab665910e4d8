"""The usual names of columns."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

Names = tuple[str, ...]
"""The names that one column goes by. Where a file has several, the earliest here wins."""

QUESTION: Names = ("question", "questions", "prompt", "prompts", "instruction", "instructions", "input")
ANSWER: Names = ("answer", "answers", "response", "responses", "output", "completion")
MESSAGES: Names = ("messages",)
TOPIC: Names = ("topic", "topics", "subject", "name")
CULTURE: Names = ("culture", "country")
CONTRASTS: Names = ("contrasts", "contrast")

# Either could be an item in a list of topics, so alone on a line it does not show that a header is there.
PLAIN_WORDS: Names = ("subject", "name")


def fold(name: object) -> str:
    """Without case or width, and with words joined as in `own_languages`."""
    return _folded(str(name))


@lru_cache(maxsize=4_096)  # every row has the same names
def _folded(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).replace("\ufeff", "").strip().casefold()
    return re.sub(r"\b[\s-]+\b", "_", plain)


def has(header: Iterable[object], needs: Iterable[Names]) -> bool:
    """Whether every needed column is there under one of its names."""
    found = set(map(fold, header))
    return all(found.intersection(names) for names in needs)


def describe(names: Names) -> str:
    """The names for a message, without those that only lengthen another."""
    first, *others = [name for name in names if not name[:-1].startswith(names)]
    return f"'{first}' (or {', '.join(others)})" if others else f"'{first}'"
