"""Saved dashboards. A user changes their own, and may look at those that others share."""

import json
import time
from typing import Any

from tagtalk.domain.dashboard import Dashboard
from tagtalk.domain.errors import UsageError
from tagtalk.store.database import Store

MOST_DASHBOARDS = 500  # of one user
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
        with self._store.connection() as database:
            if not database.execute(statement, values).rowcount:
                raise UsageError(refusal)
        return saved

    def delete(self, dashboard: str) -> bool:
        with self._store.connection() as database:
            deleted = database.execute(
                "DELETE FROM dashboards WHERE id = ? AND owner = ?", (dashboard, self._owner)
            )
            return bool(deleted.rowcount)


def _dashboard(document: str, *columns: Any) -> Dashboard:
    return Dashboard(**json.loads(document), **dict(zip(_COLUMNS, columns, strict=True)))
