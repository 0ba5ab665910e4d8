"""The data files that ship with this package."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def read_text(name: str) -> str:
    return (files("caredio_graph.cultures") / "data" / name).read_text(encoding="utf-8")


@cache
def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(read_text(name))


def split_list(text: str) -> tuple[str, ...]:
    """The items of a comma-separated list, which is how the data files write lists."""
    return tuple(item.strip() for item in text.split(",") if item.strip())
