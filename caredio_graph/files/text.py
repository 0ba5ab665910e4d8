"""From a path to bytes, and from bytes to text."""

import math
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from caredio_graph.files.rows import MAX_BYTES, MAX_MEGABYTES, Unreadable
from caredio_graph.records import InputError

# Left unrestricted, the library takes Western European text for cp1250 and garbles its accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949", "cp950"]
# The library's own bar. It is for guesses only, since real UTF-8 that mixes scripts can score far above it.
_MAX_CHAOS = 0.2
# cp1252 wins a close call, or English "it’s" would be read as Japanese "it痴".
_HEAD_START = 0.15


def load(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_BYTES:
            with path.open("rb") as file:
                if len(data := file.read(MAX_BYTES + 1)) <= MAX_BYTES:  # a pipe has no size
                    return data
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}). Check the path.") from None
    raise InputError(f"is over the limit of {MAX_MEGABYTES} MB. Split it.")


def decode(data: bytes) -> str:
    """The text, with every line ending as a line feed."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(matches, key=_doubt, default=None)
    if best is None or _doubt(best) == math.inf:
        raise InputError("is not text in an encoding that can be told. Save it as UTF-8.")
    text = str(best).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(f"line {line}", "holds a NUL character, which is not text. Save the file as UTF-8.")
    return text


def _doubt(match: CharsetMatch) -> float:
    """Orders the library's readings. Valid Unicode always comes first, and a messy guess last."""
    if match.encoding.startswith("utf"):
        return -math.inf
    if match.chaos >= _MAX_CHAOS:
        return math.inf
    return match.chaos - (_HEAD_START if "cp1252" in match.could_be_from_charset else 0)
