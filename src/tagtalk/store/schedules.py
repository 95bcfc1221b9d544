"""Schedules and their results: as their owner sees them, and as the servers share them out."""

import json
from collections.abc import Sequence
from typing import Any

from tagtalk.domain.errors import UsageError
from tagtalk.domain.schedule import Entry, Outcome, Schedule, Task
from tagtalk.domain.times import SECOND
from tagtalk.store.database import Store

MOST_SCHEDULES = 50  # of one user
MOST_RESULTS = 500  # that are kept of one schedule
HEARTBEAT = 20 * SECOND
_PRESUMED_DEAD = 4 * HEARTBEAT
_SCHEDULES = "SELECT id, owner, title, task, is_paused, progress FROM schedules"
_ENTRIES = (
    "SELECT r.id, due, status, text, artifact, is_seen, starts, deliveries, delivery, "
    "s.id, owner, title, task, is_paused, progress "
    "FROM schedule_results r JOIN schedules s ON s.id = r.schedule"
)
_OWNED = "schedule IN (SELECT id FROM schedules WHERE owner = ?)"


def _schedule(row: Sequence[Any]) -> Schedule:
    number, owner, title, task, is_paused, progress = row
    return Schedule(number, owner, title, Task.model_validate_json(task), bool(is_paused), progress)


def _entry(row: Sequence[Any]) -> Entry:
    return Entry(row[0], _schedule(row[9:]), Outcome(*row[1:5]), bool(row[5]), *row[6:9])


class Schedules:
    """One user's."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def listed(self) -> list[Schedule]:
        with self._store.connection() as database:
            rows = database.execute(f"{_SCHEDULES} WHERE owner = ? ORDER BY id", (self._owner,))
            return list(map(_schedule, rows))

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
            query = f"{_ENTRIES} WHERE {condition} ORDER BY r.id DESC LIMIT ?"
            return list(map(_entry, database.execute(query, (self._owner, before, most))))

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
        return [json.loads(data) for (data,) in database.execute(query, (now - _PRESUMED_DEAD,))]


class Shift:
    """One server's part in the work. Each step is one transaction, which only one server wins."""

    def __init__(self, store: Store, server: str) -> None:
        self._store, self._server = store, server

    def check_in(self, tables: Sequence[str] | None, now: int) -> None:
        with self._store.transaction() as database:
            database.execute(
                "DELETE FROM schedule_servers WHERE seen <= ?", (now - _PRESUMED_DEAD,)
            )
            query = "INSERT OR REPLACE INTO schedule_servers VALUES (?, ?, ?)"
            database.execute(query, (self._server, now, json.dumps(tables)))

    def check_out(self) -> None:
        with self._store.connection() as database:
            database.execute("DELETE FROM schedule_servers WHERE id = ?", (self._server,))

    def active(self) -> list[Schedule]:
        with self._store.connection() as database:
            return list(map(_schedule, database.execute(f"{_SCHEDULES} WHERE NOT is_paused")))

    def move_on(self, one: Schedule, progress: str, outcomes: Sequence[Outcome]) -> bool:
        """Records the outcomes, unless the schedule has been moved on, paused or deleted."""
        with self._store.transaction() as database:
            query = "UPDATE schedules SET progress = ? WHERE id = ? AND progress = ?"
            moved = database.execute(f"{query} AND NOT is_paused", (progress, one.id, one.progress))
            for outcome in outcomes if moved.rowcount else ():
                database.execute(
                    "INSERT INTO schedule_results (schedule, due, status, text, starts, deliver_at)"
                    " VALUES (?, ?, ?, ?, 0, ?)",
                    (one.id, outcome.due, outcome.status, outcome.text, _first_try(outcome)),
                )
            return moved.rowcount > 0

    def waiting(self, now: int) -> list[Entry]:
        """Due times that no server has begun, or whose server has gone. The oldest first."""
        with self._store.connection() as database:
            query = f"{_ENTRIES} WHERE {_UNCLAIMED} AND NOT is_paused ORDER BY r.id"
            return list(map(_entry, database.execute(query, (now - _PRESUMED_DEAD,))))

    def claim(self, entry: Entry, now: int) -> bool:
        with self._store.connection() as database:
            query = "UPDATE schedule_results SET server = ?, starts = starts + 1"
            values = self._server, entry.id, entry.starts, now - _PRESUMED_DEAD
            query += f" WHERE id = ? AND starts = ? AND {_UNCLAIMED}"
            return database.execute(query, values).rowcount > 0

    def finish(self, entry: Entry, outcome: Outcome) -> bool:
        """False if the claim has been lost. An outcome that is still running gives it back."""
        with self._store.connection() as database:
            query = (
                "UPDATE schedule_results SET status = ?, text = ?, artifact = ?, deliver_at = ?, "
                "server = NULL, starts = 0 WHERE id = ? AND server = ?"
            )
            values = outcome.status, outcome.text, outcome.artifact, _first_try(outcome)
            return database.execute(query, (*values, entry.id, self._server)).rowcount > 0

    def undelivered(self, now: int) -> list[Entry]:
        with self._store.connection() as database:
            query = f"{_ENTRIES} WHERE deliver_at <= ? ORDER BY r.id"
            return list(map(_entry, database.execute(query, (now,))))

    def claim_delivery(self, entry: Entry, again_at: int | None) -> bool:
        """Should this server die while it sends, the result is tried again at that time."""
        with self._store.connection() as database:
            query = (
                "UPDATE schedule_results SET deliveries = deliveries + 1, deliver_at = ? "
                "WHERE id = ? AND deliveries = ? AND deliver_at IS NOT NULL"
            )
            return database.execute(query, (again_at, entry.id, entry.deliveries)).rowcount > 0

    def note_delivery(self, entry: Entry, delivery: str | None, again_at: int | None) -> None:
        with self._store.connection() as database:
            query = "UPDATE schedule_results SET delivery = ?, deliver_at = ? WHERE id = ?"
            database.execute(query, (delivery, again_at, entry.id))

    def forget_old(self, one: Schedule) -> list[str]:
        """Gives the files of the results that it has dropped."""
        old = (
            "SELECT id FROM schedule_results WHERE schedule = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        )
        with self._store.connection() as database:
            query = f"DELETE FROM schedule_results WHERE id IN ({old}) RETURNING artifact"
            return [name for (name,) in database.execute(query, (one.id, MOST_RESULTS)) if name]


_UNCLAIMED = (
    "status = 'running' AND coalesce(server, '') NOT IN "
    "(SELECT id FROM schedule_servers WHERE seen > ?)"
)


def _first_try(outcome: Outcome) -> int | None:
    return None if outcome.status == "running" else 0
