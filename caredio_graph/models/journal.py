"""Every answered call, kept so that no run pays for it twice."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from caredio_graph.records import InputError, digest
from caredio_graph.workspace import Workspace


class Journal:
    """A table from a request's hash to its reply. Several threads and processes can share it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._thread = ThreadPoolExecutor(1, "caredio-journal")

    @cached_property
    def _database(self) -> sqlite3.Connection:
        # Switching to WAL does not wait for other connections, so processes take turns.
        with self._workspace.lock("journal"):
            database = sqlite3.connect(
                self._workspace.root / "journal.sqlite",
                timeout=60,
                isolation_level=None,
                check_same_thread=False,
            )
            database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply BLOB NOT NULL);"
            )
        return database

    async def get(self, *keys: str) -> dict[str, bytes]:
        return await self._in_thread(self._read, keys)

    async def put(self, replies: dict[str, bytes]) -> dict[str, bytes]:
        """Record replies, even if the run is cancelled meanwhile, and return what stands.

        Where two runs made one call, that is the first reply.
        """
        return await asyncio.shield(self._in_thread(self._write, replies))

    async def first_seen(self, *job: object) -> float:
        """When this job first started. It sees the store of that moment, however often it resumes."""
        key = digest("started", job)
        return float((await self.put({key: repr(time.time()).encode()}))[key])

    def _in_thread(
        self, work: Callable[[Any], dict[str, bytes]], argument: object
    ) -> asyncio.Future[dict[str, bytes]]:
        def explained() -> dict[str, bytes]:
            try:
                return work(argument)
            except sqlite3.DatabaseError as error:
                advice = (
                    "Check that its disk has room and can be written to. The same command then continues."
                    if isinstance(error, sqlite3.OperationalError)
                    else "Restore it from a copy, or move it away and pay for its calls again."
                )
                raise InputError(f"Cannot use the workspace's journal.sqlite ({error}). {advice}") from error

        return asyncio.get_running_loop().run_in_executor(self._thread, explained)

    def _read(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, reply FROM replies WHERE key = ?"
        return dict(row for key in keys for row in self._database.execute(query, (key,)))

    def _write(self, replies: dict[str, bytes]) -> dict[str, bytes]:
        added = self._database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", replies.items())
        return replies if added.rowcount == len(replies) else self._read(replies)
