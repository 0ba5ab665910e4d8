"""What the page may say of models and settings. People pass it around, so it holds no address or key."""

import re
from collections.abc import Mapping
from typing import Any

_ADDRESS = re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S+", re.IGNORECASE)
_SHOWN = (
    "model",
    "judge",
    "embeddings",
    "classifier",
    "voice",
    "answer_words",
    "candidates",
    "rounds",
    "panel_size",
    "tolerance",
    "min_distinctiveness",
    "weights",
    "gate",
    "exhaustive",
    "seed",
)


def without_address(name: str) -> str:
    """Some providers take an endpoint's address as the model's name."""
    return _ADDRESS.sub("(address)", name)


def shown_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    values = {name: settings[name] for name in _SHOWN if settings.get(name, []) != []}
    return {
        name: without_address(", ".join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in values.items()
    }
