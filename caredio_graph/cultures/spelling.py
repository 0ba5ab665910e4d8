"""Comparing names regardless of case, accents and punctuation."""

import re
import unicodedata

# Only the accents of Latin, Greek and Cyrillic: in other scripts a combining mark changes the word.
_IGNORED = re.compile("[\u0300-\u036f'’‘ʼʻ`´.]")


def words(name: str) -> list[str]:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", name.replace("´", "")).casefold())
    plain = plain.replace("&", " and ").replace("ı", "i")
    return "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in plain).split()


def fold(name: str) -> str:
    """One form for all spellings of a name: "The U.S." and "us", "St. Lucia" and "saint lucia"."""
    parts = words(name)
    if len(parts) > 1:
        parts[0] = {"the": "", "st": "saint"}.get(parts[0], parts[0])
    return "".join(parts)
