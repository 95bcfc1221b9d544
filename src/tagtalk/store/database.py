"""The SQLite file, and its numbered migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary


@cache
def migrations() -> tuple[str, ...]:
    """The file's format version is the number of these that it has had. Only ever append."""
    scripts = (files("tagtalk.store") / "migrations").iterdir()
    return tuple(one.read_text("utf-8") for one in sorted(scripts, key=lambda one: one.name))


def _statements(script: str) -> Iterator[str]:
    # executescript would end the transaction that makes a migration all or nothing.
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            yield statement
            statement = ""


class Store:
    """Each use opens its own connection, so threads and processes can share the file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def setting(self, name: str, owner: str = "") -> str | None:
        if not self._path.exists():
            return None
        with self.connection() as database:
            query = "SELECT value FROM settings WHERE owner = ? AND name = ?"
            row = database.execute(query, (owner, name)).fetchone()
        return row[0] if row else None

    def save_setting(self, name: str, value: str, owner: str = "") -> None:
        with self.connection() as database:
            database.execute(
                "INSERT OR REPLACE INTO settings VALUES (?, ?, ?)", (owner, name, value)
            )

    def glossary(self) -> Glossary:
        saved = self.setting("glossary")
        return TypeAdapter(Glossary).validate_json(saved) if saved else Glossary()

    def save_glossary(self, glossary: Glossary) -> None:
        self.save_setting("glossary", TypeAdapter(Glossary).dump_json(glossary).decode())

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as database:
                self._migrate(database)
                yield database
        except sqlite3.Error as error:
            raise UsageError(
                f"Tagtalk's settings in {self._path} cannot be used ({error}). Check the disk and "
                "the file's permissions, or set TAGTALK_HOME to another folder."
            ) from error

    def _migrate(self, database: sqlite3.Connection) -> None:
        def version() -> int:
            return int(database.execute("PRAGMA user_version").fetchone()[0])

        if version() > len(migrations()):
            raise UsageError(
                f"{self._path} was written by a newer Tagtalk, and is left untouched. "
                "Upgrade Tagtalk, or set TAGTALK_HOME to another folder."
            )
        if version() < len(migrations()):
            database.execute("BEGIN IMMEDIATE")
            for script in migrations()[version() :]:  # read again, now that no other process can
                for statement in _statements(script):
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(migrations())}")
            database.execute("COMMIT")
