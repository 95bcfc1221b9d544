"""Sessions and API tokens. Only hashes are kept, so a copy of the store lets nobody in."""

import hashlib
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from tagtalk.domain.account import Token, User
from tagtalk.domain.errors import UsageError
from tagtalk.store.database import Store

Kind = Literal["session", "token"]

SESSION_SECONDS = 30 * 24 * 3600
MOST_SESSIONS = 50  # for each user; the oldest makes room
MOST_TOKENS = 50
LONGEST_LABEL = 100
_NOTED_SECONDS = 3600  # a use is noted this seldom, so that a request does not cost a write


class Credentials:
    def __init__(self, store: Store) -> None:
        self._store = store

    def holder(self, kind: Kind, secret: str) -> User | None:
        now = int(time.time())
        with self._store.connection() as database:
            row = database.execute(
                "SELECT id, last_used, name, is_admin FROM credentials JOIN users ON user = name "
                "WHERE hash = ? AND kind = ? AND (kind = 'token' OR credentials.created > ?)",
                (_hash(secret), kind, now - SESSION_SECONDS),
            ).fetchone()
        if row is None:
            return None
        credential, last_used, name, is_admin = row
        if kind == "token" and now - (last_used or 0) > _NOTED_SECONDS:
            # A full disk must not lock anyone out.
            with suppress(UsageError), self._store.connection() as database:
                database.execute(
                    "UPDATE credentials SET last_used = ? WHERE id = ?", (now, credential)
                )
        return User(name, bool(is_admin))

    def start_session(self, user: str) -> str:
        secret = secrets.token_urlsafe(32)
        with self._store.transaction() as database:
            database.execute(_INSERT, _row(user, "session", secret, ""))
            database.execute(
                "DELETE FROM credentials WHERE id IN (SELECT id FROM credentials "
                "WHERE user = ? AND kind = 'session' ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (user, MOST_SESSIONS),
            )
        return secret

    def end_session(self, secret: str) -> None:
        with self._store.connection() as database:
            database.execute(
                "DELETE FROM credentials WHERE hash = ? AND kind = 'session'", (_hash(secret),)
            )

    def add_token(self, user: str, label: str) -> tuple[Token, str]:
        """The token, and its secret. The prefix lets a scanner find one that has leaked."""
        label = " ".join(label.split())
        if len(label) > LONGEST_LABEL or not label.isprintable():
            raise UsageError(f"A token's label is plain text of up to {LONGEST_LABEL} characters.")
        if len(self.tokens(user)) >= MOST_TOKENS:
            raise UsageError(f"{user} has {MOST_TOKENS} tokens, which is the limit. Revoke one.")
        secret = f"tagtalk_{secrets.token_urlsafe(32)}"
        row = _row(user, "token", secret, label)
        with self._store.connection() as database:
            database.execute(_INSERT, row)
        return Token(row[0], label, _time(row[-1]), None), secret

    def tokens(self, user: str) -> list[Token]:
        with self._store.connection() as database:
            rows = database.execute(
                "SELECT id, label, created, last_used FROM credentials "
                "WHERE user = ? AND kind = 'token' ORDER BY rowid",
                (user,),
            ).fetchall()
        return [
            Token(token, label, _time(created), _time(used) if used else None)
            for token, label, created, used in rows
        ]

    def revoke_token(self, user: str, token: str) -> bool:
        """Whether the user had it."""
        with self._store.connection() as database:
            deleted = database.execute(
                "DELETE FROM credentials WHERE id = ? AND user = ? AND kind = 'token'",
                (token, user),
            )
            return deleted.rowcount > 0


_INSERT = "INSERT INTO credentials (id, user, kind, hash, label, created) VALUES (?, ?, ?, ?, ?, ?)"


def _row(user: str, kind: Kind, secret: str, label: str) -> tuple[str, str, str, bytes, str, int]:
    return secrets.token_hex(6), user, kind, _hash(secret), label, int(time.time())


def _hash(secret: str) -> bytes:
    # A secret has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
