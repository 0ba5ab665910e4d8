"""The folder that holds Chroma, the call journal and finished datasets."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import ValidationError

from caredio_graph.records import InputError, Record, explain

T = TypeVar("T", bound=Record)

FORMAT = 2
_MARKER = "workspace.json"


def replace_file(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8 lines so that a failure leaves the old file whole."""
    replace_bytes(path, (f"{line}\n".encode() for line in lines))


def replace_bytes(path: Path, parts: Iterable[bytes]) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def records_in(path: Path, record: type[T]) -> Iterator[T]:
    """The lines of one of a build's files."""
    if not path.exists():
        return
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield record.model_validate_json(line)
            except ValidationError as error:
                raise InputError(
                    f"{path}, line {number}, is damaged ({explain(error)}). Remove it, and build again."
                ) from None


class Workspace:
    """Creates the folder on first use, and refuses one from a newer release."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exists(self) -> bool:
        return (self._folder.expanduser() / _MARKER).exists()

    @cached_property
    def root(self) -> Path:
        root = self._folder.expanduser().resolve()
        marker = root / _MARKER
        try:
            if not marker.exists():
                root.mkdir(parents=True, exist_ok=True)
                replace_file(marker, [json.dumps({"format": FORMAT})])
            version = int(json.loads(marker.read_bytes())["format"])
            # Format 2 only adds fields, which an earlier release would take for damage.
            if version < FORMAT and os.access(root, os.W_OK):
                replace_file(marker, [json.dumps({"format": FORMAT})])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"Cannot use {root} as a workspace ({error}). Choose another folder.") from error
        if version > FORMAT:
            raise InputError(
                f"The workspace {root} has format {version}, and this release reads up to {FORMAT}. "
                "Upgrade caredio-graph, or choose another folder."
            )
        return root

    def path(self, folder: str, name: str) -> Path:
        (self.root / folder).mkdir(exist_ok=True)
        return self.root / folder / name

    def datasets(self, culture_key: str = "*") -> list[Path]:
        """The files of finished builds, oldest first."""
        files = self.root.glob(f"datasets/{culture_key}-*-{'[0-9a-f]' * 8}.jsonl")
        return sorted(files, key=lambda path: path.stat().st_mtime)

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system releases if its holder dies."""
        return FileLock(self.path("locks", f"{name}.lock"), thread_local=False)
