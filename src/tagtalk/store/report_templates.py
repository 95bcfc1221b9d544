"""One user's own report templates, by name. Case does not tell two names apart."""

from tagtalk.store.database import Store


class ReportTemplates:
    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def names(self) -> list[str]:
        with self._store.connection() as database:
            query = "SELECT name FROM report_templates WHERE owner = ? ORDER BY name"
            return [name for (name,) in database.execute(query, (self._owner,))]

    def source(self, name: str) -> str | None:
        with self._store.connection() as database:
            query = "SELECT source FROM report_templates WHERE owner = ? AND name = ?"
            row = database.execute(query, (self._owner, name)).fetchone()
        return row[0] if row else None

    def save(self, name: str, source: str) -> None:
        with self._store.connection() as database:
            query = "INSERT OR REPLACE INTO report_templates VALUES (?, ?, ?)"
            database.execute(query, (self._owner, name, source))

    def remove(self, name: str) -> bool:
        with self._store.connection() as database:
            query = "DELETE FROM report_templates WHERE owner = ? AND name = ?"
            return database.execute(query, (self._owner, name)).rowcount > 0
