"""Saved connections. A password is kept apart, and is good only for the address it came with."""

import json
from dataclasses import replace
from pathlib import Path

from tagtalk.domain.connection import Connection
from tagtalk.store.database import EVERYONE, Store
from tagtalk.store.secrets import Secrets


class SavedConnections:
    def __init__(self, store: Store, home: Path) -> None:
        self._store, self._secrets = store, Secrets(home)

    def all(self) -> list[Connection]:
        if not self._store.path.exists():
            return []
        with self._store.connection() as database:
            query = "SELECT name, address, zone, tables, roles FROM connections ORDER BY rowid"
            rows = database.execute(query).fetchall()
        return [
            replace(
                Connection.parse(address),
                name=name,
                password=self._secrets.get(EVERYONE, f"connection {name}", address) or "",
                zone=zone,
                tables=tuple(json.loads(tables)),
                roles=json.loads(roles),
            )
            for name, address, zone, tables, roles in rows
        ]

    def named(self, name: str) -> Connection | None:
        return next((one for one in self.all() if one.name.lower() == name.lower()), None)

    def save(self, connection: Connection) -> None:
        name, address = connection.name, connection.address
        self._secrets.put(EVERYONE, f"connection {name}", connection.password, address)
        corrections = json.dumps(connection.tables), json.dumps(dict(connection.roles))
        with self._store.connection() as database:
            database.execute(
                "INSERT INTO connections VALUES (?1, ?2, ?3, ?4, ?5) "
                "ON CONFLICT DO UPDATE SET address = ?2, zone = ?3, tables = ?4, roles = ?5",
                (name, address, connection.zone, *corrections),
            )

    def remove(self, name: str) -> None:
        with self._store.connection() as database:
            database.execute("DELETE FROM connections WHERE name = ?", (name,))
        self._secrets.remove(EVERYONE, f"connection {name}")
