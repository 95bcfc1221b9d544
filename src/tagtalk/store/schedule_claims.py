"""How the servers on one home share out the schedules' work, so that each thing is done once."""

import json
from collections.abc import Sequence

from tagtalk.domain.schedule import Entry, Outcome, Schedule
from tagtalk.store.database import Store
from tagtalk.store.schedules import ENTRIES, PRESUMED_DEAD, SCHEDULES, entry_in, schedule_in

MOST_RESULTS = 500  # that are kept of one schedule


class Claims:
    """One server's part in the work. Each step is one transaction, which only one server wins."""

    def __init__(self, store: Store, server: str) -> None:
        self._store, self._server = store, server

    def check_in(self, tables: Sequence[str] | None, now: int) -> None:
        with self._store.transaction() as database:
            database.execute("DELETE FROM schedule_servers WHERE seen <= ?", (now - PRESUMED_DEAD,))
            query = "INSERT OR REPLACE INTO schedule_servers VALUES (?, ?, ?)"
            database.execute(query, (self._server, now, json.dumps(tables)))

    def check_out(self) -> None:
        with self._store.connection() as database:
            database.execute("DELETE FROM schedule_servers WHERE id = ?", (self._server,))

    def active(self) -> list[Schedule]:
        with self._store.connection() as database:
            return list(map(schedule_in, database.execute(f"{SCHEDULES} WHERE NOT is_paused")))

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
            query = f"{ENTRIES} WHERE {_UNCLAIMED} AND NOT is_paused ORDER BY r.id"
            return list(map(entry_in, database.execute(query, (now - PRESUMED_DEAD,))))

    def claim(self, entry: Entry, now: int) -> bool:
        with self._store.connection() as database:
            query = "UPDATE schedule_results SET server = ?, starts = starts + 1"
            values = self._server, entry.id, entry.starts, now - PRESUMED_DEAD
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
            query = f"{ENTRIES} WHERE deliver_at <= ? ORDER BY r.id"
            return list(map(entry_in, database.execute(query, (now,))))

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
