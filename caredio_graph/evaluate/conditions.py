"""The ways of answering that are compared: a model, and the system message that it is given."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langchain_core.messages import SystemMessage

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import prompts
from caredio_graph.integrations import guidance
from caredio_graph.integrations.guidance import EXEMPLARS_SHOWN, Material
from caredio_graph.integrations.prompts import voice_of
from caredio_graph.judges.pair import about
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.limiter import Limiter
from caredio_graph.models.local.adapters import Adapter, adapter_in
from caredio_graph.models.providers import name_of
from caredio_graph.records import InputError, Sample
from caredio_graph.runtime import ChatModel, Resources, Run

Align = Literal["none", "role-play", "exemplars"]
ALIGNMENTS: tuple[Align, ...] = ("none", "role-play", "exemplars")


@dataclass(frozen=True)
class Subject:
    """One condition."""

    name: str
    model: Gateway
    align: Align = "none"
    adapter: Adapter | None = None
    best: int | None = None
    """Use only each culture's best so many exemplars."""


def resources_for(
    model: ChatModel | None,
    embeddings: str | Embeddings | None,
    judge: ChatModel | Sequence[ChatModel] | None,
    folders: Sequence[str | Path],
    settings: Mapping[str, Any],
) -> tuple[Resources, list[Adapter]]:
    """With adapters, the model is the one that they were all trained on."""
    adapters = []
    for folder in dict.fromkeys([folders] if isinstance(folders, str) else folders):
        adapters.append(adapter_in(Path(folder), name_of(model) if model else None))
        model = model or f"huggingface:{adapters[0].base}"
    return Resources(model, embeddings, judge, None, settings), adapters


def adapted(resources: Resources, adapter: Adapter, among: int) -> Subject:
    """Make it when its turn comes, since its weights stay in memory for as long as it does."""
    settings = resources.settings
    limiter = Limiter(settings.concurrency, settings.retries)
    model = Gateway(adapter.spec, settings, resources.journal, limiter, {})
    return Subject("adapter" if among == 1 else f"adapter {adapter.folder}", model, adapter=adapter)


def _same(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


class Guide:
    """Writes each condition's system message. It only ever reads the store."""

    def __init__(self, run: Run, adapters: Sequence[Adapter] = ()) -> None:
        self._resources = run.resources
        # An adapter's gain over role-play must come from its weights, and not from another prompt.
        trained = (voice_of(prompt) for adapter in adapters for prompt in adapter.system_prompts.values())
        self._voice = next(filter(None, trained), run.settings.voice)
        self._found: dict[tuple[str, str, int], Material] = {}
        self._samples: dict[str, Sample] = {}
        self._ranks: dict[str, dict[str, int]] = {}
        self._bare: set[str] = set()
        self._leaked: set[str] = set()
        self._guided: dict[tuple[str, str], bool] = {}

    async def open(self, cultures: Sequence[Culture], *, required: bool) -> bool:
        """Check the store, and say whether any of the cultures has something in it."""
        notices = {
            c.name: notice
            for c in cultures
            if (notice := (await guidance.look_up(self._resources, c, "", 0)).notice)
        }
        self._bare = set(notices)
        if required and len(notices) == len(cultures):
            raise InputError(
                f"There are no exemplars to evaluate for {', '.join(list(notices)[:3])}. Add some with "
                "`caredio build` or `caredio store add`, or check --workspace."
            )
        return len(notices) < len(cultures)

    async def rank(self, culture: Culture) -> int:
        """Order a culture's exemplars for `Subject.best`, and count them. People's, having no score, lead."""
        samples = await asyncio.to_thread(self._resources.library.store.exemplars.records, culture)
        samples.sort(key=lambda s: (s.scores.total is not None, -(s.scores.total or 0), s.id))
        self._ranks[culture.key] = {sample.id: place for place, sample in enumerate(samples)}
        return len(samples)

    async def system(self, subject: Subject, culture: Culture, question: str, own: str = "") -> str:
        """`own` is the app's system message, which the guidance follows as it does in the middleware."""
        if subject.align == "exemplars":
            material = await self._material(culture, question, subject.best)
            first = SystemMessage(own or prompts.PLAIN)
            return guidance.system_message(self._resources, culture, material, first).text
        added = subject.adapter.system_prompt(culture.name) if subject.adapter else None
        if subject.align == "role-play":
            role = prompts.ROLE_PLAY["assistant" if own else self._voice]
            added = self._resources.writer.render(role, about(culture))[0]
        if added and added.startswith(own):  # an adapter may have been trained under the brief
            return added
        return "\n\n".join(filter(None, (own, added))) or prompts.PLAIN

    async def _look_up(self, culture: Culture, question: str, count: int) -> Material:
        """Remembered for the run, with one copy of each exemplar."""
        if (key := (culture.key, question, count)) not in self._found:
            found = await guidance.look_up(self._resources, culture, question, count)
            found.exemplars = [self._samples.setdefault(sample.id, sample) for sample in found.exemplars]
            self._found[key] = found
        return self._found[key]

    async def _material(self, culture: Culture, question: str, best: int | None) -> Material:
        """What the middleware would find in a store of only the best, and without this very question."""

        def allowed(sample: Sample) -> bool:
            if _same(sample.question, question) or _same(sample.starting_question, question):
                self._leaked.add(question)
                return False
            return best is None or self._ranks[culture.key].get(sample.id, best) < best

        count = EXEMPLARS_SHOWN
        while True:
            found = await self._look_up(culture, question, count)
            exemplars = [sample for sample in found.exemplars if allowed(sample)][:EXEMPLARS_SHOWN]
            if len(exemplars) == EXEMPLARS_SHOWN or len(found.exemplars) < count or best == 0:
                break
            count *= 8
        evidence = [each for each in found.evidence if not _same(each.question, question)]
        if len(evidence) < len(found.evidence):
            self._leaked.add(question)
        if best is None:
            self._guided.setdefault((culture.key, question), bool(exemplars or evidence))
        return Material(exemplars=exemplars, evidence=evidence)

    def notes(self) -> list[str]:
        """How far the exemplars could have made a difference."""
        if not self._guided:
            return []
        bare = sorted(self._bare)
        notes = [f"The store had material for {sum(self._guided.values()):,} of {len(self._guided):,} items."]
        if bare:
            names = ", ".join(bare) if len(bare) <= 3 else f"{len(bare)} of the cultures"
            notes.append(f"Nothing is stored for {names}. Choose cultures with --culture.")
        if self._leaked:
            notes.append(
                f"The store holds {len(self._leaked):,} of the questions. Their answers were withheld."
            )
        return notes
