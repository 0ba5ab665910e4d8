"""The usual names of columns."""

from collections.abc import Iterable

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
    return str(name).replace("\ufeff", "").strip().casefold()


def has(header: Iterable[object], needs: Iterable[Names]) -> bool:
    """Whether every needed column is there under one of its names."""
    found = set(map(fold, header))
    return all(found.intersection(names) for names in needs)


def describe(names: Names) -> str:
    """The names for a message, without their plurals."""
    first, *others = [name for name in names if name[:-1] not in names]
    return f"'{first}' (or {', '.join(others)})"
