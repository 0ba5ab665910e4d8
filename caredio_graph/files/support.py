"""How many people gave an answer, as a survey writes it: a share, a percentage or a count."""

import math
import re
import unicodedata
from typing import Any, Literal, NamedTuple

from caredio_graph.files import columns, fields
from caredio_graph.files.columns import Names
from caredio_graph.records import InputError

_PERCENT: Names = ("percent", "percentage", "%", "share (%)", "percent (%)", "percentage (%)")
_COUNT: Names = ("count", "votes", "respondents")
SUPPORT: Names = ("share", "percent", "percentage", *_COUNT, *_PERCENT)
SHARES: Names = ("shares",)
"""The column that holds one answer's share in each of several countries."""
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])(?:\d{2,3}\1)*\d{3}")


class Support(NamedTuple):
    number: float
    """A percentage is held as a fraction."""
    shown: str
    unit: Literal["percent", "count", "unmarked"]
    """An unmarked share may be a fraction or a percentage."""


def take_support(row: fields.Fields) -> Support | None:
    # A scored pair has a list of the panel's votes, which is no survey. In a table, the list is JSON.
    if isinstance(votes := row.get("votes"), list) or str(votes).startswith("["):
        del row["votes"]
    name = columns.fold(fields.key_of(row, SUPPORT))
    return support_of(fields.take(row, SUPPORT), name)


def support_of(value: Any, column: str = "share") -> Support | None:
    """None for an empty cell."""
    if not (shown := unicodedata.normalize("NFKC", fields.as_text(value, "share or count", 30))):
        return None
    digits = shown.removesuffix("%").strip()
    if column in _COUNT and isinstance(value, str) and (grouped := _GROUPED.fullmatch(shown)):
        if shown.count(".") == 1:
            raise InputError(
                f"the count {shown!r} may have a decimal point. Write {shown.replace('.', '')}, or round it."
            )
        digits = shown.replace(grouped[1], "")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(
            f"the share or count {shown!r} is not a number from 0 up. Mend it, or leave it empty."
        )
    if "%" in shown or column in _PERCENT:
        return Support(number / 100, shown, "percent")
    return Support(number, shown, "count" if column in _COUNT else "unmarked")
