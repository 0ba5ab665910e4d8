"""Splitting text into sentences, in any script."""

import sentencex

_SHORTEST_BYTES = 12


def sentences(text: str) -> list[str]:
    """A line break ends a sentence too. The rules for English know every script's full stops."""
    found = (part.strip(" \t-*•#") for line in text.splitlines() for part in sentencex.segment("en", line))
    return [part for part in found if part]


def statements(text: str) -> list[str]:
    """A text's sentences. A fragment such as "No." says nothing alone, so it is left out unless it is all."""
    found = sentences(text)
    return [part for part in found if len(part.encode()) >= _SHORTEST_BYTES] or found
