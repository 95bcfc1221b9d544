"""Users, and what becomes of their things when they come and go.

Any table with an `owner` column holds users' things, and one with `shared` can share them.
"""

import re
import sqlite3
import time
import unicodedata
from pathlib import Path

from tagtalk.domain.account import User
from tagtalk.domain.errors import UsageError
from tagtalk.store import passwords
from tagtalk.store.artifacts import Artifacts
from tagtalk.store.database import Store
from tagtalk.store.secrets import Secrets

_NAME = re.compile(r"\w[\w.@-]{0,63}")


def spelled(name: str) -> str:
    """A name as it is stored, so that Kim and kim are one person."""
    return unicodedata.normalize("NFKC", name).strip().lower()


class Accounts:
    def __init__(self, store: Store, home: Path) -> None:
        self._store, self._home, self._secrets = store, home, Secrets(home)

    def users(self) -> list[User]:
        """Oldest first."""
        if not self._store.path.exists():
            return []
        with self._store.connection() as database:
            return _users(database)

    def user(self, name: str) -> User:
        return _named(name, self.users())

    def first_administrator(self) -> str:
        """Whom the command line acts as: "" where there are no accounts."""
        return next((user.name for user in self.users() if user.is_admin), "")

    def free_name(self, name: str) -> str:
        return _free(name, self.users())

    def add(self, name: str, password: str, is_admin: bool = False) -> User:
        """The first user is an administrator, and takes what was stored with no accounts."""
        stored = passwords.hashed(password)
        with self._store.transaction() as database:
            others = _users(database)
            user = User(_free(name, others), is_admin or not others)
            database.execute(
                "INSERT INTO users (name, password, is_admin, created) VALUES (?, ?, ?, ?)",
                (user.name, stored, user.is_admin, int(time.time())),
            )
            for table, _ in _owned_tables(database):
                # A removed namesake's last answer may have been stored after the removal.
                database.execute(f"DELETE FROM {table} WHERE owner = ?", (user.name,))
                if not others:
                    database.execute(f"UPDATE {table} SET owner = ? WHERE owner = ''", (user.name,))
            if not others:
                self._secrets.hand_over("", user.name)
        return user

    def remove(self, name: str) -> str | None:
        """Delete a user's private things, and give the shared ones to the heir that is returned.

        The last user has no heir: everything goes back to having no owner.
        """
        with self._store.transaction() as database:
            user = _named(name, _users(database))
            database.execute("DELETE FROM users WHERE name = ?", (user.name,))
            heir = _administrator_left(database, user)
            if heir:
                Artifacts(self._store, self._home / "artifacts", user.name).remove_private(database)
                self._secrets.remove(user.name)
            else:
                self._secrets.hand_over(user.name, "")
            for table, can_be_shared in _owned_tables(database):
                passed_on = "true" if heir is None else "shared" if can_be_shared else "false"
                database.execute(
                    f"UPDATE OR REPLACE {table} SET owner = ? WHERE owner = ? AND {passed_on}",
                    (heir or "", user.name),
                )
                database.execute(f"DELETE FROM {table} WHERE owner = ?", (user.name,))
        return heir

    def set_admin(self, name: str, is_admin: bool) -> None:
        with self._store.transaction() as database:
            user = _named(name, _users(database))
            database.execute("UPDATE users SET is_admin = ? WHERE name = ?", (is_admin, user.name))
            _administrator_left(database, user)

    def set_password(self, name: str, password: str) -> None:
        """It ends the user's sessions, as whoever knew the old one may hold one."""
        stored = passwords.hashed(password)
        with self._store.transaction() as database:
            name = _named(name, _users(database)).name
            database.execute("UPDATE users SET password = ? WHERE name = ?", (stored, name))
            database.execute("DELETE FROM credentials WHERE user = ? AND kind = 'session'", (name,))

    def with_password(self, name: str, password: str) -> User | None:
        name = spelled(name)
        with self._store.connection() as database:
            row = database.execute(
                "SELECT password, is_admin FROM users WHERE name = ?",
                (name if _NAME.fullmatch(name) else "",),
            ).fetchone()
        return User(name, bool(row[1])) if passwords.matches(password, row and row[0]) else None


def _users(database: sqlite3.Connection) -> list[User]:
    rows = database.execute("SELECT name, is_admin FROM users ORDER BY rowid")
    return [User(name, bool(is_admin)) for name, is_admin in rows]


def _named(name: str, users: list[User]) -> User:
    for user in users:
        if user.name == spelled(name):
            return user
    raise UsageError(f"There is no user named {name!r}. To see them all, run: tagtalk user list")


def _free(name: str, users: list[User]) -> str:
    name = spelled(name)
    if not _NAME.fullmatch(name):
        raise UsageError(
            "A user's name has up to 64 letters, digits and the signs . _ - @, and starts with a "
            "letter or a digit."
        )
    if any(user.name == name for user in users):
        raise UsageError(
            f"There is already a user named {name}. To give them a new password, run: "
            f"tagtalk user password {name}"
        )
    return name


def _administrator_left(database: sqlite3.Connection, leaving: User) -> str | None:
    """None if no user is left at all. Users with no administrator are refused."""
    users = _users(database)
    first = next((user.name for user in users if user.is_admin), None)
    if users and first is None:
        raise UsageError(
            f"{leaving.name} is the only administrator. First make another: "
            "tagtalk user role NAME admin"
        )
    return first


def _owned_tables(database: sqlite3.Connection) -> list[tuple[str, bool]]:
    return database.execute(
        "SELECT t.name, max(c.name = 'shared') FROM sqlite_schema t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' GROUP BY t.name HAVING max(c.name = 'owner')"
    ).fetchall()
