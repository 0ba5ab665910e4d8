"""The topics that questions are drawn from."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from caredio_graph.cultures.packaged import read_toml


class Topic(BaseModel):
    """Something to ask about, on which cultures differ."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1, description="A short label.")
    group: Literal["values", "dimensions", "norms", "attitudes"] = Field(
        "norms", description="Schwartz's values, Hofstede's dimensions, social norms or survey themes."
    )
    hint: str = Field("", description="An everyday situation in which the topic shows.")


@cache
def builtin_topics() -> tuple[Topic, ...]:
    """The built-in topics, group by group. None names a culture."""
    return tuple(
        Topic.model_validate({"name": name, "group": group, "hint": hint})
        for group, topics in read_toml("topics.toml").items()
        for name, hint in topics.items()
    )
