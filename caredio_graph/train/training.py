"""From a workspace or a file to a LoRA adapter."""

import importlib.util
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from caredio_graph.files.examples import Example
from caredio_graph.models.local.adapters import find_adapter
from caredio_graph.records import InputError, ModelError, digest, explain
from caredio_graph.settings import Settings
from caredio_graph.train.data import Data, Selection
from caredio_graph.train.folder import Folder
from caredio_graph.train.recipe import LEARNING_RATES, Method, Recipe, Training

_NEEDED = ("torch", "transformers", "accelerate", "datasets", "peft", "trl")


def train_adapter(
    data: str | Path | None = None,
    *,
    out: str | Path,
    method: Method = "sft",
    cultures: Sequence[str] = (),
    role_play: bool = False,
    system: str = "",
    brief: str = "",
    epochs: float = 3,
    steps: int | None = None,
    learning_rate: float | None = None,
    rank: int = 16,
    batch_size: int = 8,
    validation: float = 0.1,
    progress: Callable[[str], object] = lambda _: None,
    **settings: Any,
) -> Training:
    """Fine-tune the `model` on a file, or else on the workspace's datasets. The same call continues a run.

    `progress` gets a line of text at each step. Other keywords are fields of `Settings`.
    """
    selection, given = Selection.of(data, cultures, role_play, system, brief), Settings.read(**settings)
    if not all(map(importlib.util.find_spec, _NEEDED)):
        raise ModelError("Training needs the 'train' extra: pip install 'caredio-graph[train]'.")
    try:
        recipe = Recipe(
            base=_base(given.model),
            method=method,
            epochs=epochs,
            steps=steps,
            learning_rate=LEARNING_RATES.get(method, 1) if learning_rate is None else learning_rate,
            rank=rank,
            batch_size=batch_size,
            validation=validation,
            seed=given.seed,
            data="",
        )
    except ValidationError as error:
        raise InputError(f"Bad setting. {explain(error)}.") from None
    found = Data(selection, given)
    examples = found.preferences(found.examples) if method == "dpo" else found.answers(found.examples)
    taught, held_out = divide(examples, recipe)
    recipe.data = digest(
        [[(e.prompt, e.sample.answer, e.worse) for e in part] for part in (taught, held_out)]
    )
    folder = Folder(Path(out).expanduser(), recipe)
    if finished := folder.finished():
        progress(f"{out} is already trained.")
        return finished
    if unused := len(examples) - len(taught) - len(held_out):
        found.notes.append(
            f"Left out {unused:,} rows that are in neither the train nor the validation split."
        )
    for note in found.notes:
        progress(note)
    from caredio_graph.train.fitting import fit

    with folder.in_use():
        model, outcome = fit(recipe, taught, held_out, folder, progress)
        training = Training(
            recipe=recipe,
            system_prompts=_system_prompts(taught),
            examples=len(taught),
            held_out=len(held_out),
            notes=found.notes,
            **outcome,
        )
        folder.finish(model, training)
    return training


def _base(spec: str) -> str:
    provider, _, name = spec.partition(":")
    if provider != "huggingface" or not name:
        raise InputError(
            f"Only a local model can be trained, and {spec} is not one. Give --model huggingface:NAME, or "
            "take `caredio export --format openai` to the provider."
        )
    if adapter := find_adapter(name):
        raise InputError(f"{name} is an adapter. Train from its base: --model huggingface:{adapter.base}.")
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def divide(examples: Sequence[Example], recipe: Recipe) -> tuple[list[Example], list[Example]]:
    """Those to train on and those to hold out, in an order that does not depend on the one given.

    A curated dataset keeps its splits. Otherwise all that grew from one question stays on one side.
    """
    ordered = sorted(examples, key=lambda e: digest(recipe.seed, e.prompt, e.sample.answer, e.worse))
    if not (taught := [example for example in ordered if example.split in ("", "train")]):
        raise InputError("No row is in the train split. Add some, or remove the split column.")
    if held_out := [example for example in ordered if example.split == "validation"]:
        return taught, held_out
    roots = {e.sample.question: e.sample.starting_question or e.sample.question for e in taught}
    questions = sorted(set(roots.values()), key=lambda question: digest(recipe.seed, question))
    held = set(questions[: round(recipe.validation * len(questions))])
    return (
        [example for example in taught if roots[example.sample.question] not in held],
        [example for example in taught if roots[example.sample.question] in held],
    )


def _system_prompts(examples: Sequence[Example]) -> dict[str, str]:
    counts = Counter((example.sample.culture, example.system) for example in examples)
    commonest = dict(sorted(counts, key=counts.__getitem__))
    if sum(not culture for culture, _ in counts) > 1:  # each may be for a culture that the file does not name
        del commonest[""]
    return {culture: system for culture, system in sorted(commonest.items()) if system}
