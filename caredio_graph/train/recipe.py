"""What decides a training run, and the record that it leaves beside its adapter."""

from typing import Literal

from pydantic import Field

from caredio_graph.records import Record

Method = Literal["sft", "dpo"]
LEARNING_RATES = {"sft": 2e-4, "dpo": 5e-5}


class Recipe(Record):
    base: str
    """The model that is adapted."""
    method: Method
    epochs: float = Field(gt=0, le=100)
    steps: int | None = Field(ge=1)
    """If given, it takes the place of the epochs."""
    learning_rate: float = Field(gt=0, le=1)
    rank: int = Field(ge=1, le=512)
    batch_size: int = Field(ge=1, le=1_024)
    """Examples in a step, over all processes."""
    validation: float = Field(ge=0, le=0.5)
    """The share of the questions that is held out."""
    seed: int
    data: str
    """A hash of the examples."""


class Training(Record):
    """A finished run."""

    recipe: Recipe
    system_prompts: dict[str, str]
    """The commonest system prompt of each culture that had one."""
    examples: int
    held_out: int
    steps: int
    loss_before: float | None
    """On the held-out examples; null if there are none."""
    loss_after: float | None
    device: str
    processes: int
    notes: list[str]
    """What was left out, and what to look out for."""
