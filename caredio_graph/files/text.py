"""From a path to bytes, and from bytes to text."""

import logging
from pathlib import Path

import chardet

from caredio_graph.files.rows import MAX_MEGABYTES, MEGABYTE, Unreadable
from caredio_graph.records import InputError

_log = logging.getLogger("caredio_graph")

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Excel saves as plain "CSV" round the world. Each rarer one that is added misreads more short files.
_WINDOWS = (*(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))), "gb18030", "big5hkscs")


def load(path: Path, megabytes: int = MAX_MEGABYTES) -> bytes:
    most = megabytes * MEGABYTE
    try:
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                if len(data := file.read(most + 1)) <= most:  # a pipe has no size
                    return data
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}). Check the path.") from None
    raise InputError(f"is over the limit of {megabytes:,} MB. Split it.")


def decode(data: bytes, path: Path) -> str:
    """The text, with every line ending as a line feed."""
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=("ascii", *_UNICODE, *_WINDOWS),
        compat_names=False,
        prefer_superset=False,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError("is not text in an encoding that can be told. Save it as UTF-8.")
    try:
        text = data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line}", "holds a broken character. Save the file as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(f"line {line}", "holds a NUL character, which is not text. Save the file as UTF-8.")
    if encoding in _WINDOWS and not text.isascii():
        _log.warning("%s is not UTF-8, and was read as %s. If letters look wrong, resave it.", path, encoding)
    return text
