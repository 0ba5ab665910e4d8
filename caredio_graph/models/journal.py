"""Every answered call, kept so that no run pays for it twice."""

import sqlite3
import threading
from functools import cached_property

from caredio_graph.workspace import Workspace


class Journal:
    """A table from a request's hash to its reply. Several threads and processes can share it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()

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

    def get(self, *keys: str) -> dict[str, bytes]:
        with self._lock:
            query = "SELECT key, reply FROM replies WHERE key = ?"
            return dict(row for key in keys for row in self._database.execute(query, (key,)))

    def put(self, replies: dict[str, bytes]) -> dict[str, bytes]:
        """Record replies, and return what stands: where two runs made one call, the first reply."""
        with self._lock:
            self._database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", replies.items())
        return self.get(*replies)
