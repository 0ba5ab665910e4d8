"""What passes between a build and a server's workers."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, StringConstraints

from caredio_graph.judges import brief_prompts, norm_prompts, origin_prompts, share_prompts
from caredio_graph.judges import prompts as gate_prompts
from caredio_graph.models.prompts import DEFAULTS, Prompt
from caredio_graph.models.tasks import Once
from caredio_graph.optimize import prompts as writing_prompts
from caredio_graph.optimize import reply_prompts, small_prompts
from caredio_graph.optimize.method import OwnParts
from caredio_graph.optimize.state import Assignment, GroupOutput
from caredio_graph.records import Record, Usage, digest
from caredio_graph.runtime import PROBE, Input, Resources, Run, Tally
from caredio_graph.store.chroma import Chroma

_PROBE_NUMBERS = 512
# Above the rounding of one model on two kinds of hardware.
_PROBE_DISTANCE = 0.1
# An empty collection, whose id tells one Chroma from another whatever their addresses.
_MARKER = "caredio-marker"
# A job carries its cultures whole, only the build draws questions, and an address may hold a password.
_NOT_SENT = ("profiles", "pool_factor", "base_url")
_PROMPTS = [
    name
    for module in (
        writing_prompts,
        reply_prompts,
        small_prompts,
        gate_prompts,
        brief_prompts,
        norm_prompts,
        origin_prompts,
        share_prompts,
    )
    for name in vars(module).values()
    if isinstance(name, str) and name in DEFAULTS
]

_Short = Annotated[str, StringConstraints(max_length=2_000)]


class Setup(Record):
    """All that decides a step's result, apart from the step."""

    settings: dict[_Short, _Short] = Field(max_length=100)
    hashes: dict[_Short, _Short] = Field(max_length=200)
    """Of what is too long or too private to send."""
    probe: list[float] = Field(max_length=_PROBE_NUMBERS)
    """The start of one sentence's embedding."""

    def differences(self, client: "Setup") -> list[str]:
        """How a client's setup differs from this worker's."""
        found = [
            f"{name} ({client.settings.get(name)} here, {value} on the server)"
            for name, value in self.settings.items()
            if client.settings.get(name) != value
        ]
        found += [name for name, value in self.hashes.items() if client.hashes.get(name) != value]
        ours, theirs = np.array(self.probe), np.array(client.probe)
        if ours.shape != theirs.shape or np.linalg.norm(ours - theirs) > _PROBE_DISTANCE:
            found.append("the embedding model's vectors")
        return found


class Order(Record):
    """One step of a build, from `caredio build --server`."""

    setup: Input[Setup]
    """The client's models, prompts, settings and store. A worker that has others does nothing."""
    assignment: Input[Assignment | None] = None
    """A group of questions, and what to do with them. Without one, the worker only compares the setup."""


class Outcome(Record):
    """How a step went. A problem is a result, since servers differ in what they tell of an error."""

    result: GroupOutput | None = None
    problem: str | None = None
    kind: Literal["InputError", "ModelError", "BudgetError"] = "InputError"


class Delivery(Record):
    """What a worker gives back."""

    outcome: Outcome | None = None
    """The step's result, or why there is none."""
    usage: Tally = Usage()
    """The run's calls and tokens."""


class Surveyor:
    """Describes this process's setup."""

    def __init__(self, resources: Resources, prompts: Mapping[str, Prompt], own: OwnParts) -> None:
        self._parts = digest(own.names)
        self._chroma = Chroma(resources.workspace, resources.settings.chroma_url)
        self._version = Once(lambda: version("caredio-graph"))
        in_use = {name: prompts.get(name, DEFAULTS[name]) for name in _PROMPTS}
        self._prompts = {f"the prompt {name!r}": digest(p.system, p.user) for name, p in in_use.items()}

    async def setup(self, run: Run) -> Setup:
        resources = run.resources
        recipe = run.settings.recipe() | {"min_relevance": run.settings.min_relevance}
        settings = {name: json.dumps(value) for name, value in recipe.items() if name not in _NOT_SENT}
        models = [await gateway.identity.get() for gateway in (resources.writer, *resources.judges)]
        hashes = {
            "the models' addresses or parameters": digest(models),
            "the writer or the assessor": self._parts,
            "the Chroma store (--chroma-url)": digest(await asyncio.to_thread(self._store_id)),
        }
        [vector] = await resources.embedder.embed([PROBE])
        return Setup(
            settings=settings | {"caredio-graph's version": await self._version.get()},
            hashes=hashes | self._prompts,
            probe=[round(float(number), 4) for number in vector[:_PROBE_NUMBERS]],
        )

    def _store_id(self) -> str:
        from chromadb.errors import NotFoundError

        with self._chroma.client() as client, suppress(NotFoundError):
            return str(client.get_collection(_MARKER, embedding_function=None).id)
        with self._chroma.client(write=True) as client:
            return str(client.get_or_create_collection(_MARKER, embedding_function=None).id)
