"""An adapter's folder, from the first checkpoint to the finished weights."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from caredio_graph.models.local.adapters import CONFIG, RECORD, WEIGHTS
from caredio_graph.records import InputError, Record
from caredio_graph.train.recipe import Recipe, Training
from caredio_graph.workspace import replace_file


def is_main_process() -> bool:
    """Under `accelerate launch`, one process writes and speaks for all."""
    return os.environ.get("RANK", "0") == "0"


class Checkpoint(Record):
    """The last one that was written whole."""

    recipe: Recipe
    step: int
    loss_before: float | None


class Folder:
    def __init__(self, path: Path, recipe: Recipe) -> None:
        self._path, self._recipe = path, recipe
        self.unfinished = path / "unfinished"
        self._mark = self.unfinished / "checkpoint.json"

    def finished(self) -> Training | None:
        """This recipe's record, if it is done. Refuses a folder that holds anything else."""
        try:
            if (self._path / CONFIG).exists() and (self._path / RECORD).exists():
                training = Training.model_validate_json((self._path / RECORD).read_bytes())
                self._check(training.recipe, "an adapter")
                return training
            if checkpoint := self.checkpoint():
                self._check(checkpoint.recipe, "an unfinished run")
            elif self._path.exists() and (
                self._path.is_file() or {*self._path.iterdir()} - {self.unfinished}
            ):
                raise InputError(f"{self._path} is not an empty folder. Give --out a new one.")
        except ValidationError:
            raise InputError(
                f"The record of training in {self._path} is damaged. Use a new folder."
            ) from None
        return None

    def _check(self, recipe: Recipe, what: str) -> None:
        if changed := [name for name, value in self._recipe if getattr(recipe, name) != value]:
            raise InputError(
                f"{self._path} holds {what} that differs in its {', '.join(changed)}. Give --out a new "
                "folder, or delete that one."
            )

    def checkpoint(self) -> Checkpoint | None:
        return Checkpoint.model_validate_json(self._mark.read_bytes()) if self._mark.exists() else None

    def files_at(self, step: int) -> Path:
        return self.unfinished / f"checkpoint-{step}"

    def mark(self, step: int, loss_before: float | None) -> None:
        """Make a checkpoint the one to continue from, and only then remove the others."""
        if is_main_process():
            checkpoint = Checkpoint(recipe=self._recipe, step=step, loss_before=loss_before)
            replace_file(self._mark, [checkpoint.model_dump_json()])
            for old in {*self.unfinished.glob("checkpoint-*")} - {self.files_at(step)}:
                shutil.rmtree(old)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        if not is_main_process():
            yield
            return
        self.unfinished.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.unfinished / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is training into {self._path}. Wait, or use another --out."
            ) from None
        with held:
            yield
        shutil.rmtree(self.unfinished)

    def finish(self, model: Any, training: Training) -> None:
        """The configuration goes in last, since it is what makes the folder an adapter."""
        if is_main_process():
            model.save_pretrained(self.unfinished, save_embedding_layers=False)
            replace_file(self._path / RECORD, [training.model_dump_json(indent=2)])
            for name in (WEIGHTS, CONFIG):
                (self.unfinished / name).replace(self._path / name)
