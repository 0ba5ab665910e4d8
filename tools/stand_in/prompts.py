"""Recognising the product's and the baseline's prompts by their templates, which may be reworded freely."""

import importlib
import re
from functools import cache
from pathlib import Path
from string import Formatter

import caredio_graph
from caredio_graph.models.prompts import DEFAULTS
from tools.benchmark.prompts import PROMPTS

UNKNOWN = "unknown"

# Fields that stand next to another, or could swallow their neighbours.
_SHAPES = {
    **dict.fromkeys(("words", "count"), r"\d+"),
    **dict.fromkeys(("people", "language", "populations"), r"[^\0\n]+?"),
    "notes": r"(?:[^\0]*?\n)??",
    "items": r'\{"id": 1\b[^\0\n]*(?:\n\{"id": [^\0\n]*)*',
}


def _pattern(template: str) -> re.Pattern[str]:
    parts: list[str] = []
    seen: set[str] = set()
    for literal, field, _, _ in Formatter().parse(template):
        parts.append(re.escape(literal))
        if field:
            shape = _SHAPES.get(field, r"[^\0]*?")
            parts.append(f"(?P={field})" if field in seen else f"(?P<{field}>{shape})")
            seen.add(field)
    return re.compile("".join(parts))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    root = Path(caredio_graph.__file__).parent
    for file in root.glob("*/*prompts.py"):
        importlib.import_module(f"caredio_graph.{file.parent.name}.{file.stem}")
    templates = {name: f"{prompt.system}\0{prompt.user}" for name, prompt in (DEFAULTS | PROMPTS).items()}
    # One template may be another with more words, so the longer is tried first.
    return [(name, _pattern(templates[name])) for name in sorted(templates, key=lambda n: -len(templates[n]))]


def recognise(system: str, user: str) -> tuple[str, dict[str, str]]:
    """The name of the prompt that these messages were made from, and the values of its fields."""
    for name, pattern in _patterns():
        if match := pattern.fullmatch(f"{system}\0{user}"):
            return name, match.groupdict()
    return UNKNOWN, {}
