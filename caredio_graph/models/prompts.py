"""Prompt templates, which a user can replace by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter

from caredio_graph.records import InputError


@dataclass(frozen=True)
class Prompt:
    """A system and a user message, as `str.format` templates."""

    system: str
    user: str

    @property
    def fields(self) -> set[str]:
        return {field for _, field, _, _ in Formatter().parse(self.system + self.user) if field is not None}


DEFAULTS: dict[str, Prompt] = {}


def define(name: str, system: str, user: str) -> str:
    """Register a built-in prompt, and return its name."""
    DEFAULTS[name] = Prompt(system, user)
    return name


def check_replacements(prompts: Mapping[str, Prompt]) -> None:
    for name, prompt in prompts.items():
        if name not in DEFAULTS:
            raise InputError(f"There is no prompt called {name!r}. There are: {', '.join(sorted(DEFAULTS))}.")
        if unknown := prompt.fields - DEFAULTS[name].fields:
            raise InputError(
                f"The prompt {name!r} has no field {min(unknown)!r}. "
                f"It has: {', '.join(sorted(DEFAULTS[name].fields))}."
            )
