"""The SQLite file, and its numbered migrations."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary

EVERYONE = "*"  # the owner of what belongs to the whole server. No user can have this name
_READ_SETTING = "SELECT value FROM settings WHERE owner = ? AND name = ?"
_SAVE_SETTING = "INSERT OR REPLACE INTO settings VALUES (?, ?, ?)"
_creating = threading.Lock()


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


def _glossary_in(saved: str | None) -> Glossary:
    return TypeAdapter(Glossary).validate_json(saved) if saved else Glossary()


class Store:
    """Each use opens its own connection, so threads and processes can share the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_checked = False

    def setting(self, name: str, owner: str = "") -> str | None:
        if not self.path.exists():
            return None
        with self.connection() as database:
            row = database.execute(_READ_SETTING, (owner, name)).fetchone()
        return row[0] if row else None

    def save_setting(self, name: str, value: str, owner: str = "") -> None:
        with self.connection() as database:
            database.execute(_SAVE_SETTING, (owner, name, value))

    def glossary(self) -> Glossary:
        return _glossary_in(self.setting("glossary", EVERYONE))

    def save_glossary(self, glossary: Glossary) -> None:
        self.change_glossary(lambda _: glossary)

    def change_glossary(self, changed: Callable[[Glossary], Glossary]) -> None:
        """In one transaction, so that no other change falls between the reading and the saving."""
        with self.transaction() as database:
            row = database.execute(_READ_SETTING, (EVERYONE, "glossary")).fetchone()
            text = TypeAdapter(Glossary).dump_json(changed(_glossary_in(row and row[0]))).decode()
            database.execute(_SAVE_SETTING, (EVERYONE, "glossary", text))

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """Each statement is on the disk when it returns.

        The journal is SQLite's default and not WAL, which cannot even be read on a full disk.
        """
        try:
            self._check_file()
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                self._migrate(database)
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("PRAGMA secure_delete = ON")
                yield database
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. Other writers wait for it, so keep it short."""
        with self.connection() as database:
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.execute("COMMIT")  # or else closing rolls it back

    def _check_file(self) -> None:
        """Make the file private, unless it is a newer Tagtalk's."""
        if self._is_checked and self.path.exists():
            return
        # Closing a file drops this process's locks on it, so no thread may have it open yet.
        with _creating:
            try:
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            except FileExistsError:
                self._check_version_without_writing()
                with suppress(OSError):  # it may be another user's, or on a disk with no modes
                    if self.path.stat().st_mode & 0o077:
                        self.path.chmod(0o600)
            except OSError as error:
                raise self._unusable(error) from error
        self._is_checked = True

    def _check_version_without_writing(self) -> None:
        """An ordinary connection would first fold a journal that it found into the file."""
        address = f"{self.path.absolute().as_uri()}?immutable=1"
        # With no locks, another process's write may be seen half done. `_migrate` looks again.
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            self._version(database)

    def _version(self, database: sqlite3.Connection) -> int:
        version = int(database.execute("PRAGMA user_version").fetchone()[0])
        if version > len(migrations()):
            raise UsageError(
                f"{self.path} was written by a newer Tagtalk, and is left untouched. "
                "Upgrade Tagtalk, or set TAGTALK_HOME to another folder."
            )
        return version

    def _migrate(self, database: sqlite3.Connection) -> None:
        if self._version(database) < len(migrations()):
            database.execute("BEGIN IMMEDIATE")
            # Read again, now that no other process can change it.
            for script in migrations()[self._version(database) :]:
                for statement in _statements(script):
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(migrations())}")
            database.execute("COMMIT")

    def _unusable(self, error: sqlite3.Error | OSError) -> UsageError:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return UsageError(
                f"The disk that holds {self.path} is full, so this was not saved. What was saved "
                "before is safe. Free some space and try again."
            )
        return UsageError(
            f"Tagtalk's store, {self.path}, cannot be used ({getattr(error, 'strerror', error)}). "
            "Check the disk and the file's permissions, or set TAGTALK_HOME to another folder."
        )
