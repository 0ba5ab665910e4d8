"""Removing what is left around a placeholder that would still hint at the origin."""

import re

_PLACE = r"\[(?:country|local|city|region)\]"
_PLACES = rf"{_PLACE}(?:(?:, and|,| and| or) {_PLACE}){{0,4}}"
_OPENER = (
    "in|within|across|throughout|here in|back in|growing up in|living in|for|among|as|being|from"
    "|according to|speaking as|coming from"
)
# Closed lists, because "In [local] schools," says something and must stay.
_BEFORE = (
    "an?|the|most|many|my|our|us|much|parts|of|in|from|traditional|modern|contemporary|typical|native"
    "|someone|person|people|living|raised|context|culture|home|country"
)
_AFTER = (
    "cultures?|cultural|society|traditions?|customs?|context|perspective|point of view|etiquette|person"
    "|people|man|woman|citizen|resident|native|myself|today"
)
_CULTURE = "(?:la |a |der )?(?:cultura|culture|kulturze|budaya|sociedad|société)"
_FRAMES = (
    rf"(?:{_OPENER}) (?:(?:{_BEFORE}) ){{0,5}}{_PLACES}(?:['’]s)?(?: (?:{_AFTER})){{0,2}},",
    r"in \[country\](?= (?:people|it|we|you|they|there|the|most|many)\b)",
    rf"(?:en|em|no|na|nos|au|aux|dans|in|în|nella|negli|w|we|di|dalam|в|во|als|como|come|jako|sebagai orang) "
    rf"(?:{_CULTURE} )?{_PLACE}(?: культуре| kultur| kulturze)?,",
    rf"{_PLACE}(?:の?(?:文化|社会))?(?:では|においては|としては|にとっては|(?:において|として|で)(?=[、，,]))[、，,]?",
    rf"(?:在|作为|作為)(?:一[个個名])?{_PLACE}的?(?:传统|傳統)?(?:文化|社会|社會)?[中里裡]?[，,]",
    rf"{_PLACE}(?: ?(?:문화|사회))?(?:에서는|에서|으로서|로서)(?:,|(?= ))",
    rf"{_PLACE}(?: संस्कृति)? में,",
)
_SENTENCE_START = r"(?:^|(?<=[.!?:।] )|(?<=[.!?]  )|(?<=[.!?][\"”’)] )|(?<=[\n。！？\"“「¿]))"
_OPENING_FRAMES = re.compile(
    rf"{_SENTENCE_START}(?P<indent> {{0,8}})(?P<frames>(?:(?:{'|'.join(_FRAMES)})\s*+)+)"
    r"(?=\S)(?P<quote>[\"'“‘¿¡(*]{0,3})(?P<word>[a-zß-ɏа-я]*)",
    re.IGNORECASE,
)
# "the [country]" would mark out the United States, and "an [local]" an Indian.
_THE = re.compile(r"\b(?<!\bthe )(?:the )+(?=\[(?:country|region)\])", re.IGNORECASE)
_AN = re.compile(rf"\b([Aa])n(?= {_PLACE})")


def drop_frames(text: str) -> str:
    """Drop openings such as "In [country], " and make the articles the same for every culture."""
    return _OPENING_FRAMES.sub(_reopen, _AN.sub(r"\1", _THE.sub("", text)))


def _reopen(match: re.Match[str]) -> str:
    word = match["word"]
    if match["frames"][0].isupper() and word.islower():
        word = word.capitalize()
    return match["indent"] + match["quote"] + word
