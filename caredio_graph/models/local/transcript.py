"""A reply's text, as its tokens arrive."""

from collections.abc import Callable, Sequence

# What a tokenizer decodes the first bytes of a character to, until the rest have come.
_UNFINISHED = "\ufffd"


class Transcript:
    """Grows only by what is certain: whole characters that cannot begin a stop sequence."""

    def __init__(self, decode: Callable[[list[int]], str], stops: Sequence[str]) -> None:
        self.text = ""
        self.stopped = False
        self._decode = decode
        self._stops = [stop for stop in stops if stop]

    def follow(self, tokens: list[int], *, last: bool) -> str:
        """Take all the tokens so far, and return the text that they add."""
        rest = self._decode(tokens).rstrip(_UNFINISHED)[len(self.text) :]
        ends = [rest.index(stop) for stop in self._stops if stop in rest]
        self.stopped = bool(ends)
        if not (ends or last):
            ends = [i for i in range(len(rest)) if any(stop.startswith(rest[i:]) for stop in self._stops)]
        piece = rest[: min(ends, default=len(rest))]
        self.text += piece
        return piece
