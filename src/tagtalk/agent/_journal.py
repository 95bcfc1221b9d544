"""The journal of writes: what was begun, and what is known of how it ended."""

import os
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ._errors import UsageError

if TYPE_CHECKING:
    import sqlite3

_KEPT = 10_000  # entries, not counting unsettled ones, which are never dropped
_TABLE = """
    CREATE TABLE IF NOT EXISTS agent_writes (
        id TEXT PRIMARY KEY, conversation TEXT NOT NULL, tool TEXT NOT NULL,
        arguments TEXT NOT NULL, status TEXT NOT NULL, result TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS agent_writes_open ON agent_writes (conversation, status);
"""


@dataclass(frozen=True, slots=True)
class Write:
    """An entry. `done` becomes `reported` once its result has reached the conversation."""

    id: str
    conversation: str
    tool: str
    arguments: str  # as JSON, with defaults filled in and keys sorted
    status: Literal["started", "done", "reported", "undone"] = "started"
    result: str = ""


class Journal:
    """Kept in memory or, to survive a crash, in the SQLite file at `path`."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = path
        self._guard = threading.Lock()
        self._in_live_runs: set[str] = set()
        self._database: sqlite3.Connection | None = None
        if path is not None:
            self._query("SELECT 1")  # a bad path is an error now, not at the first write

    def unknown(self) -> list[Write]:
        """The writes that began and have no known end."""
        return self._query("SELECT * FROM agent_writes WHERE status = 'started' ORDER BY rowid")

    def settle(self, write_id: str, *, happened: bool) -> None:
        """Record what a person found out about an unknown write. Its call may then run anew."""
        if write_id not in {write.id for write in self.unknown()}:
            raise UsageError(f"The journal has no unknown write {write_id!r}; see unknown().")
        self._end(write_id, "reported" if happened else "undone", "Done, as a person confirmed.")

    def _begin(self, write: Write) -> None:
        self._query(
            "DELETE FROM agent_writes WHERE status IN ('reported', 'undone')"
            " AND rowid <= (SELECT max(rowid) FROM agent_writes) - ?",
            _KEPT,
        )
        # A plain insert, so that of two processes with one write id, only one goes on.
        self._query("DELETE FROM agent_writes WHERE id = ? AND status = 'undone'", write.id)
        self._query(
            "INSERT INTO agent_writes VALUES (?, ?, ?, ?, 'started', '')",
            *(write.id, write.conversation, write.tool, write.arguments),
        )

    def _end(self, write_id: str, status: str, result: str = "") -> None:
        self._query(
            "UPDATE agent_writes SET status = ?, result = ? WHERE id = ? AND status = 'started'",
            *(status, result, write_id),
        )

    def _report(self, write_id: str) -> None:
        self._query(
            "UPDATE agent_writes SET status = 'reported' WHERE id = ? AND status = 'done'", write_id
        )

    def _release(self, write_ids: Iterable[str], reported: bool) -> None:
        """Their run is over. Those not reported stay open, for a run that repeats it to find."""
        for write_id in write_ids:
            if reported:
                self._report(write_id)
            self._in_live_runs.discard(write_id)

    def _get(self, write_id: str) -> Write | None:
        return next(iter(self._query("SELECT * FROM agent_writes WHERE id = ?", write_id)), None)

    def _unsettled(self, conversation: str) -> list[Write]:
        if self._database is None:
            return []
        return self._query(
            "SELECT * FROM agent_writes WHERE conversation = ? AND status IN ('started', 'done')"
            " ORDER BY rowid",
            conversation,
        )

    def _query(self, sql: str, *values: Any) -> list[Write]:
        with self._guard:
            self._database = self._database or self._open()
            rows = self._database.execute(sql, values).fetchall()
        return [Write(*row) for row in rows if len(row) > 1]

    def _open(self) -> "sqlite3.Connection":
        import sqlite3

        try:
            # Each statement commits, and is on disk before the write that it announces begins.
            database = sqlite3.connect(
                self.path or ":memory:", isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, database.close)
            database.execute("PRAGMA synchronous = FULL")
            database.executescript(_TABLE)
        except sqlite3.Error as error:
            raise UsageError(
                f"Cannot keep a journal in {self.path}: {error}. "
                "Name a new file or a SQLite file, in a folder that you can write to."
            ) from error
        return database
