"""Checking that a model wrote in the language that it was asked for."""

import re
import threading
import unicodedata
from collections import Counter
from functools import cache, lru_cache
from typing import Any

from caredio_graph.cultures.languages import base_language, normalise_language, script_of
from caredio_graph.cultures.locales import english

# The share of a text that must be in the language. The rest leaves room for quoted terms.
_MIN_SHARE = 0.7
# On a short sentence the detector is unsure, so the language need only be this near its first choice.
_MIN_ODDS = 0.2
_loading = threading.Lock()

# The first word of the Unicode names of a script's letters, where it is not the script's English name.
_LETTERS = {
    "Jpan": ("CJK", "HIRAGANA", "KATAKANA"),
    "Kore": ("HANGUL",),
    "Hans": ("CJK",),
    "Hant": ("CJK",),
    "Hani": ("CJK",),
    "Beng": ("BENGALI",),
    "Orya": ("ORIYA",),
    "Cans": ("CANADIAN",),
    "Nkoo": ("NKO",),
    "Mtei": ("MEETEI",),
}
_SHARED_SCRIPTS = ("Latn", "Cyrl", "Arab", "Deva")
# Languages that the detector cannot reliably tell apart, or knows under another code.
_FAMILIES = (
    {"id", "ms"},
    {"bs", "hr", "sr"},
    {"no", "nb", "nn"},
    {"fil", "tl"},
    {"ar", "ary", "arz"},
    {"en", "pcm"},
)
# Words that are common in English and rare in other languages.
_ENGLISH_WORD = re.compile(
    r"\b(?:the|and|you|your|with|that|this|what|when|who|how|why|which|where|would|should|does|they|their"
    r"|it|from|have|people|usually|often|before|our)\b"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s+|\n")
_NAME_OR_BRAND = re.compile(r"(?<![A-Za-z])[a-z]?[A-Z][A-Za-z]*")


def is_written_in(text: str, language: str) -> bool:
    """Whether a sentence or paragraph is in the language, apart from a few foreign terms."""
    code = normalise_language(language)
    script = script_of(code)
    text = unicodedata.normalize("NFKC", text)
    if not _is_in_script(text, script):
        return False
    if script not in _SHARED_SCRIPTS:
        return True
    sentences = [part for part in _SENTENCE_BREAK.split(text) if any(map(str.isalpha, part))]
    passed = sum(len(sentence) for sentence in sentences if _is_in_language(sentence, base_language(code)))
    return passed >= _MIN_SHARE * sum(map(len, sentences))


def _is_in_script(text: str, script: str) -> bool:
    if script != "Latn":
        text = _NAME_OR_BRAND.sub("", text)
    letters: Counter[str] = Counter()
    for char, count in Counter(text).items():
        if unicodedata.category(char)[0] in "LM":
            letters[_script_name(char)] += count
    del letters["COMBINING"], letters["MODIFIER"], letters["IDEOGRAPHIC"], letters["VARIATION"]
    for dense in ("CJK", "HIRAGANA", "KATAKANA", "HANGUL"):
        letters[dense] *= 2  # One of these says about as much as two letters of an alphabet.
    expected = _LETTERS.get(script) or english().scripts.get(script, "").upper().split()[:1]
    own = sum(letters[name] for name in expected)
    if not own or own < _MIN_SHARE * letters.total():
        return False
    kana_share = (letters["HIRAGANA"] + letters["KATAKANA"]) / own
    if script == "Jpan":
        return kana_share >= 0.1
    if script in ("Hans", "Hant"):
        # Each of these legacy encodings holds just one of the two forms of a character.
        simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
        return kana_share < 0.1 and (
            simplified >= traditional if script == "Hans" else traditional >= simplified
        )
    return True


@lru_cache(maxsize=8192)
def _script_name(char: str) -> str:
    return re.split("[ -]", unicodedata.name(char, ""))[0]


def _is_in_language(sentence: str, language: str) -> bool:
    english_words = set(_ENGLISH_WORD.findall(sentence.lower()))
    # Romanised terms mislead the detector, and most English never needs it loaded.
    if language == "en" and len(english_words) >= min(3, len(sentence.split()) / 6):
        return True
    with _loading:  # or each thread that comes meanwhile unpacks a detector of its own
        detector = _detector()
    odds: dict[str, float] = dict(detector.rank(sentence))
    best = max(odds, key=odds.__getitem__)
    family = next((family for family in _FAMILIES if language in family), {language})
    if best in family:
        return True
    if best in ("en", "pcm") and (english_words or odds[best] > 0.5):
        return False
    if family.isdisjoint(odds):
        return True
    return sum(odds.get(member, 0.0) for member in family) >= _MIN_ODDS * odds[best]


@cache
def _detector() -> Any:
    # Imported here because it brings NumPy and takes most of a second to unpack its model.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
