"""Schedules and their results, as their owner sees them."""

import json
from collections.abc import Sequence
from typing import Any

from tagtalk.domain.errors import UsageError
from tagtalk.domain.schedule import Entry, Outcome, Schedule, Task
from tagtalk.domain.times import SECOND
from tagtalk.store.database import Store

MOST_SCHEDULES = 50  # of one user
HEARTBEAT = 20 * SECOND
PRESUMED_DEAD = 4 * HEARTBEAT
SCHEDULES = "SELECT id, owner, title, task, is_paused, progress FROM schedules"
ENTRIES = (
    "SELECT r.id, due, status, text, artifact, is_seen, starts, deliveries, delivery, "
    "s.id, owner, title, task, is_paused, progress "
    "FROM schedule_results r JOIN schedules s ON s.id = r.schedule"
)
_OWNED = "schedule IN (SELECT id FROM schedules WHERE owner = ?)"


def schedule_in(row: Sequence[Any]) -> Schedule:
    number, owner, title, task, is_paused, progress = row
    return Schedule(number, owner, title, Task.model_validate_json(task), bool(is_paused), progress)


def entry_in(row: Sequence[Any]) -> Entry:
    return Entry(row[0], schedule_in(row[9:]), Outcome(*row[1:5]), bool(row[5]), *row[6:9])


class Schedules:
    """One user's."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def listed(self) -> list[Schedule]:
        with self._store.connection() as database:
            rows = database.execute(f"{SCHEDULES} WHERE owner = ? ORDER BY id", (self._owner,))
            return list(map(schedule_in, rows))

    def find(self, number: int) -> Schedule | None:
        return next((one for one in self.listed() if one.id == number), None)

    def add(self, title: str, task: Task, progress: str) -> None:
        with self._store.transaction() as database:
            query = "SELECT count(*) FROM schedules WHERE owner = ?"
            if database.execute(query, (self._owner,)).fetchone()[0] >= MOST_SCHEDULES:
                raise UsageError(f"You can have {MOST_SCHEDULES} schedules. Delete one first.")
            database.execute(
                "INSERT INTO schedules (owner, title, task, progress) VALUES (?, ?, ?, ?)",
                (self._owner, title, task.model_dump_json(exclude_defaults=True), progress),
            )

    def pause(self, number: int) -> None:
        self._change("UPDATE schedules SET is_paused = 1 WHERE id = ? AND owner = ?", number)

    def resume(self, number: int, progress: str) -> None:
        query = "UPDATE schedules SET is_paused = 0, progress = ? WHERE id = ? AND is_paused"
        self._change(f"{query} AND owner = ?", progress, number)

    def remove(self, number: int) -> None:
        self._change("DELETE FROM schedules WHERE id = ? AND owner = ?", number)

    def results(self, most: int, before: int | None = None) -> list[Entry]:
        """Newest first."""
        condition = "owner = ? AND status != 'running' AND r.id < coalesce(?, r.id + 1)"
        with self._store.connection() as database:
            query = f"{ENTRIES} WHERE {condition} ORDER BY r.id DESC LIMIT ?"
            return list(map(entry_in, database.execute(query, (self._owner, before, most))))

    def unseen(self) -> int:
        with self._store.connection() as database:
            query = "SELECT count(*) FROM schedule_results WHERE status != 'running'"
            row = database.execute(f"{query} AND NOT is_seen AND {_OWNED}", (self._owner,))
            return int(row.fetchone()[0])

    def mark_seen(self, up_to: int) -> None:
        query = "UPDATE schedule_results SET is_seen = 1 WHERE id <= ? AND status != 'running'"
        self._change(f"{query} AND {_OWNED}", up_to)

    def _change(self, statement: str, *values: object) -> None:
        with self._store.connection() as database:
            database.execute(statement, (*values, self._owner))


def can_do(task: Task, tables: Sequence[str] | None) -> bool:
    """Whether a server can. `tables` are those that it was given; None if it has the saved ones."""
    if tables is None:
        return task.is_of_saved_data
    return not task.is_of_saved_data and set(task.tables) <= set(tables)


def live_servers(store: Store, now: int) -> list[list[str] | None]:
    """The data of each server that is running."""
    with store.connection() as database:
        query = "SELECT data FROM schedule_servers WHERE seen > ?"
        return [json.loads(data) for (data,) in database.execute(query, (now - PRESUMED_DEAD,))]
