"""Reading the baseline's lists of points and ratings, which a real model formats as it likes."""

import re

_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_RATING = re.compile(r"[\W_]*(?:rating\W*)?([1-5])(?!\d)", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*(?:point )?(\d+)[.):]\W*\s(.*)", re.IGNORECASE)


def _lines(reply: str) -> list[str]:
    """The lines that say something, without headings such as "Points:"."""
    lines = (line.replace("**", "").strip() for line in reply.splitlines())
    return [line for line in lines if re.search(r"\w", line) and not line.endswith(":")]


def points_in(reply: str) -> list[str]:
    return [_BULLET.sub("", line) for line in _lines(reply)]


def _rating(line: str) -> int | None:
    return int(match[1]) if (match := _RATING.match(line)) else None


def ratings_in(reply: str, count: int) -> dict[int, int]:
    """The rating of each point that has one, by its place among the `count` points."""
    lines = _lines(reply)
    numbered = {
        int(match[1]) - 1: rating
        for line in lines
        if (match := _NUMBERED.match(line)) and (rating := _rating(match[2]))
    }
    # One such line alone is likelier a rating whose reason starts with a number.
    if len(numbered) > len(lines) / 2:
        return {place: rating for place, rating in numbered.items() if 0 <= place < count}
    ratings = [_rating(line) for line in lines]
    if len(ratings) != count:
        ratings = [rating for rating in ratings if rating]
    # With a line too few or too many, any rating might go to the wrong point, so the member abstains.
    if len(ratings) != count:
        return {}
    return {place: rating for place, rating in enumerate(ratings) if rating}
