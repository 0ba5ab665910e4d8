"""From a path to bytes, and from bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from caredio_graph.files.rows import MAX_BYTES, MAX_MEGABYTES
from caredio_graph.records import InputError

# Left unrestricted, the library takes Western European text for cp1250 and garbles its accents.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_32",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "cp949",
    "cp950",
]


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
    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise InputError("is not text in an encoding that can be told. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
