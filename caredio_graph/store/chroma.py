"""Reaching Chroma: on a server, or in a folder that several processes share.

Chroma's folder is not safe for two processes, since each holds the index in memory. So it is used only under
a lock, a writer opens it afresh, and a reader keeps it open only until the next write by anyone.
"""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from caredio_graph.records import InputError
from caredio_graph.store.blanking import blank_unused_slots
from caredio_graph.workspace import Workspace, replace_file

_FOLDERS_KEPT_OPEN = 4
_POLL_SECONDS = 0.002

# Chroma shares one instance among a process's clients of a folder, so these belong to the process.
_lock = threading.RLock()
_readers: dict[Path, tuple[bytes, Any]] = {}


def _options() -> Any:
    import chromadb.config

    return chromadb.config.Settings(anonymized_telemetry=False)


def _close(folder: Path) -> None:
    if folder in _readers:
        _readers.pop(folder)[1].close()


class Chroma:
    def __init__(self, workspace: Workspace, url: str | None) -> None:
        self._workspace = workspace
        self._url = url

    def exists(self) -> bool:
        return bool(self._url) or (self._workspace.exists() and (self._workspace.root / "chroma").exists())

    @contextmanager
    def client(self, *, write: bool = False) -> Iterator[Any]:
        with self._on_server() if self._url else self._in_folder(write) as client:
            yield client

    @contextmanager
    def _in_folder(self, write: bool) -> Iterator[Any]:
        import chromadb

        folder, stamp = self._workspace.root / "chroma", self._workspace.path("locks", "chroma.stamp")
        with _lock, self._workspace.lock("chroma").acquire(poll_interval=_POLL_SECONDS):
            if write or not stamp.exists():
                replace_file(stamp, [uuid.uuid4().hex])
            written = stamp.read_bytes()
            if folder in _readers and _readers[folder][0] != written:
                _close(folder)
            try:
                if write:
                    client: Any = chromadb.PersistentClient(folder, settings=_options())
                    with client:
                        yield client
                    return
                if folder not in _readers:
                    if len(_readers) == _FOLDERS_KEPT_OPEN:
                        _close(next(iter(_readers)))
                    _readers[folder] = written, chromadb.PersistentClient(folder, settings=_options())
                yield _readers[folder][1]
            finally:
                blank_unused_slots(folder, written)

    @cached_property
    def _server(self) -> Any:
        import chromadb

        url = urlsplit(self._url or "")
        secure = url.scheme == "https"
        try:
            return chromadb.HttpClient(
                url.hostname or "", url.port or (443 if secure else 80), secure, settings=_options()
            )
        except ValueError as error:
            raise self._unreachable(error) from error

    @contextmanager
    def _on_server(self) -> Iterator[Any]:
        import httpx

        try:
            yield self._server
        except httpx.TransportError as error:
            raise self._unreachable(error) from error

    def _unreachable(self, error: Exception) -> InputError:
        host = urlsplit(self._url or "").hostname
        return InputError(f"Cannot reach Chroma at {host}. Check --chroma-url. ({error})")
