"""Saved dashboards. A user changes their own, and may look at those that others share."""

import json
import sqlite3
import time
from typing import Any

from tagtalk.domain.dashboard import Dashboard
from tagtalk.domain.errors import UsageError
from tagtalk.store.database import Store

MOST_DASHBOARDS = 500  # of one user
MOST_UNDONE = 20  # changes to one dashboard
_COLUMNS = ("id", "owner", "shared", "revision", "updated")  # the rest is in `document`
_SELECT = f"SELECT document, {', '.join(_COLUMNS)} FROM dashboards"


class DashboardStore:
    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def visible(self) -> list[Dashboard]:
        """The user's own, then the shared ones; of each, the latest changed first."""
        with self._store.connection() as database:
            rows = database.execute(
                f"{_SELECT} WHERE owner = ?1 OR shared ORDER BY owner != ?1, updated DESC",
                (self._owner,),
            ).fetchall()
        return [_dashboard(*row) for row in rows]

    def titles(self) -> dict[str, str]:
        """Those of `visible`, by id. Any question may hold one, so this reads no panels."""
        with self._store.connection() as database:
            query = "SELECT id, json_extract(document, '$.title') FROM dashboards "
            query += "WHERE owner = ?1 OR shared ORDER BY owner != ?1"
            return dict(database.execute(query, (self._owner,)).fetchall())

    def get(self, dashboard: str) -> Dashboard | None:
        with self._store.connection() as database:
            row = database.execute(
                f"{_SELECT} WHERE id = ? AND (owner = ? OR shared)",
                (dashboard, self._owner),
            ).fetchone()
        return _dashboard(*row) if row else None

    def save(self, dashboard: Dashboard) -> Dashboard:
        """Refuses to overwrite a change that was saved since this one was read."""
        with self._store.transaction() as database:
            before = database.execute(f"{_SELECT} WHERE id = ?", (dashboard.id,)).fetchone()
            saved = self._write(database, dashboard)
            if before and _content(_dashboard(*before)) != _content(saved):
                _keep_version(database, dashboard, before[0])
        return saved

    def can_undo(self, dashboard: Dashboard) -> bool:
        with self._store.connection() as database:
            return dashboard.owner == self._owner and bool(_last_version(database, dashboard))

    def undo(self, dashboard: Dashboard) -> None:
        """Takes back its last change. Who may see it stays as it is."""
        with self._store.transaction() as database:
            if not (last := _last_version(database, dashboard)):
                raise UsageError("The dashboard has no change left to undo.")
            revision, document = last
            self._write(database, _dashboard(document, *(getattr(dashboard, c) for c in _COLUMNS)))
            query = "DELETE FROM dashboard_versions WHERE dashboard = ? AND revision = ?"
            database.execute(query, (dashboard.id, revision))

    def delete(self, dashboard: str) -> bool:
        with self._store.connection() as database:
            deleted = database.execute(
                "DELETE FROM dashboards WHERE id = ? AND owner = ?", (dashboard, self._owner)
            )
            return bool(deleted.rowcount)

    def _write(self, database: sqlite3.Connection, dashboard: Dashboard) -> Dashboard:
        saved = dashboard.changed(
            owner=self._owner, revision=dashboard.revision + 1, updated=time.time_ns()
        )
        document = saved.model_dump_json(exclude_defaults=True, exclude={*_COLUMNS})
        values = dict(saved) | {"document": document}
        if dashboard.revision:
            statement = (
                "UPDATE dashboards SET shared = :shared, revision = :revision, "
                "updated = :updated, document = :document "
                "WHERE id = :id AND owner = :owner AND revision = :revision - 1"
            )
            refusal = "The dashboard was changed or deleted meanwhile. Look at it, and try again."
        else:
            statement = (
                "INSERT INTO dashboards SELECT :id, :owner, :shared, :revision, :updated, "
                ":document "
                f"WHERE (SELECT count(*) FROM dashboards WHERE owner = :owner) < {MOST_DASHBOARDS}"
            )
            refusal = f"You have {MOST_DASHBOARDS} dashboards, which is the limit. Delete one."
        if not database.execute(statement, values).rowcount:
            raise UsageError(refusal)
        return saved


def _content(dashboard: Dashboard) -> dict[str, Any]:
    return dashboard.model_dump(exclude={*_COLUMNS, "snapshot"})


def _keep_version(database: sqlite3.Connection, dashboard: Dashboard, document: str) -> None:
    values = dashboard.id, dashboard.revision, document
    database.execute("INSERT INTO dashboard_versions VALUES (?, ?, ?)", values)
    database.execute(
        "DELETE FROM dashboard_versions WHERE rowid IN (SELECT rowid FROM dashboard_versions "
        "WHERE dashboard = ? ORDER BY revision DESC LIMIT -1 OFFSET ?)",
        (dashboard.id, MOST_UNDONE),
    )


def _last_version(database: sqlite3.Connection, dashboard: Dashboard) -> tuple[int, str] | None:
    query = "SELECT revision, document FROM dashboard_versions WHERE dashboard = ? "
    found = database.execute(f"{query} ORDER BY revision DESC", (dashboard.id,)).fetchone()
    return (found[0], found[1]) if found else None


def _dashboard(document: str, *columns: Any) -> Dashboard:
    return Dashboard(**json.loads(document), **dict(zip(_COLUMNS, columns, strict=True)))
