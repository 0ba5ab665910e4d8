"""SimHash fingerprints, in any script."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

# From here up, a character is a syllable or a word, and two say as much as four letters.
_DENSE_FROM = 0x2E80
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Kept(dict[int, int | None]):
    """For `str.translate`. Unlike a pattern's `\\w`, it keeps the vowel signs of Hindi and Thai."""

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, None if unicodedata.category(chr(code))[0] in "PZC" else code)


_KEPT = _Kept()


def normalised(text: str) -> str:
    """Without case, width, spaces or punctuation."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_KEPT)


def _simhash(plain: str) -> bytes:
    codes = np.frombuffer(f"{plain:<4}".encode("utf-32-le"), "<u4").astype("<u8")
    padded = np.concatenate([codes, np.zeros(2, "<u8")])
    pairs = padded[:-1] << 21 | padded[1:]
    runs = np.unique(pairs[:-2] * _ODD + pairs[2:] * (codes[:-1] < _DENSE_FROM))
    for _ in range(2):
        runs = (runs ^ runs >> 32) * _ODD
    bits = np.unpackbits((runs ^ runs >> 32).astype("<u8").view(np.uint8)).reshape(-1, 64)
    return np.packbits(2 * bits.sum(axis=0, dtype=np.int32) > len(runs)).tobytes()


def simhashes(texts: Sequence[str]) -> Hashes:
    """64 bits for each normalised text: each is the majority bit of the hashes of its runs of characters."""
    return np.frombuffer(b"".join(map(_simhash, texts)), "<u8")
