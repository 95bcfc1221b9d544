"""One user's conversations: each question, how it ended, and where the chat stood after it."""

import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.searching import folded
from tagtalk.store.database import Store

MOST_TITLE_CHARACTERS = 120
_MOST_SEARCH_WORDS = 12
_TURN = "id, question, asked, model, status, message, answer"

Status = Literal["running", "answered", "stopped", "failed"]


class NoSuchConversation(TagtalkError):
    def __init__(self, what: str = "conversation") -> None:
        super().__init__(f"There is no such {what}. It may have been deleted.")


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: str
    match: str | None = None  # a question that a search found, itself or by its answer
    match_turn: str | None = None


@dataclass(frozen=True)
class StoredTurn:
    id: str
    question: str
    asked: str
    model: str
    status: Status = "running"
    message: str | None = None  # why it failed
    answer: bytes | None = None  # JSON


class ConversationStore:
    """Another owner's conversation is treated exactly as one that does not exist."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def get(self, conversation: str) -> Conversation:
        with self._store.connection() as database:
            return self._own(database, conversation)

    def find(self, search: str, most: int) -> list[Conversation]:
        """The latest of those that hold every word, in the title, a question or an answer.

        A word matches inside another, because Korean joins particles to its nouns.
        """
        words = folded(search).split()[:_MOST_SEARCH_WORDS]
        named = {f"word{at}": word for at, word in enumerate(words)}
        turns = "FROM turns t WHERE t.conversation = c.id"
        tests = "".join(
            f" AND (instr(c.searchable, :{name})"
            f" OR EXISTS (SELECT 1 {turns} AND instr(t.searchable, :{name})))"
            for name in named
        )
        score = " + ".join(f"(instr(t.searchable, :{name}) > 0)" for name in named) or "NULL"
        query = f"""
            SELECT c.id, c.title, c.updated, best.question, best.id
            FROM conversations c LEFT JOIN turns best ON best.position = (
                SELECT position {turns} AND {score} > 0 ORDER BY {score} DESC, position LIMIT 1
            )
            WHERE c.owner = :owner {tests} ORDER BY c.updated DESC LIMIT :most"""
        with self._store.connection() as database:
            rows = database.execute(query, named | {"owner": self._owner, "most": most})
            return [Conversation(*row) for row in rows]

    def turns(self, conversation: str, most: int = -1, before: str = "") -> list[StoredTurn]:
        """The last `most` that come before a turn, or before the end. Oldest first."""
        with self._store.connection() as database:
            self._own(database, conversation)
            end = _position(database, conversation, before) if before else None
            rows = database.execute(
                f"SELECT {_TURN} FROM turns WHERE conversation = ? AND ifnull(position < ?, 1)"
                " ORDER BY position DESC LIMIT ?",
                (conversation, end, most),
            ).fetchall()
        return [_turn(row) for row in reversed(rows)]

    def turn(self, conversation: str, turn: str) -> StoredTurn | None:
        with self._store.connection() as database:
            row = database.execute(
                f"SELECT {_TURN} FROM turns WHERE id = ? AND conversation ="
                " (SELECT id FROM conversations WHERE id = ? AND owner = ?)",
                (turn, conversation, self._owner),
            ).fetchone()
        return _turn(row) if row else None

    def begin(self, conversation: str, turn: StoredTurn, replacing: str = "") -> str | None:
        """Store a question, making the conversation if it is new. Gives the snapshot to go on from.

        With `replacing`, that turn and all after it are dropped.
        """
        title = _title(turn.question)
        with self._store.transaction() as database:
            database.execute(
                "INSERT OR IGNORE INTO conversations VALUES (?, ?, '', 0, '', '')",
                (conversation, self._owner),
            )
            self._own(database, conversation)
            if replacing:
                database.execute(
                    "DELETE FROM turns WHERE conversation = ? AND position >= ?",
                    (conversation, _position(database, conversation, replacing)),
                )
            database.execute(
                "UPDATE conversations SET title = ?, searchable = '' WHERE id = ? AND NOT is_named"
                " AND NOT EXISTS (SELECT 1 FROM turns WHERE conversation = conversations.id)",
                (title, conversation),
            )
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            database.execute(
                "UPDATE conversations SET updated = ? WHERE id = ?", (now, conversation)
            )
            database.execute(
                "INSERT INTO turns (conversation, id, question, asked, model, status, searchable)"
                " VALUES (?, ?, ?, ?, ?, 'running', ?)",
                (
                    conversation,
                    turn.id,
                    turn.question,
                    turn.asked,
                    turn.model,
                    folded(turn.question),
                ),
            )
            row = database.execute(
                "SELECT snapshot FROM turns WHERE conversation = ? AND snapshot IS NOT NULL"
                " ORDER BY position DESC LIMIT 1",
                (conversation,),
            ).fetchone()
        return zlib.decompress(row[0]).decode() if row else None

    def finish(
        self,
        conversation: str,
        turn: StoredTurn,
        text: str,
        snapshot: str | None,
        artifacts: Iterable[str] = (),
    ) -> None:
        """Store how a turn that `begin` took has ended. A search finds it by `text` too."""
        answer = zlib.compress(turn.answer, 1) if turn.answer else None
        packed = zlib.compress(snapshot.encode()) if snapshot else None
        searchable = folded(f"{turn.question}\n{text}")
        with self._store.transaction() as database:
            database.execute(
                "UPDATE turns SET status = ?, message = ?, searchable = ?, snapshot = ?, answer = ?"
                " WHERE conversation = ? AND id = ?",
                (turn.status, turn.message, searchable, packed, answer, conversation, turn.id),
            )
            database.executemany(
                "UPDATE artifacts SET conversation = ? WHERE id = ? AND owner = ?",
                [(conversation, artifact, self._owner) for artifact in artifacts],
            )

    def rename(self, conversation: str, title: str) -> None:
        with self._store.transaction() as database:
            self._own(database, conversation)
            database.execute(
                "UPDATE conversations SET title = ?, searchable = ?, is_named = 1 WHERE id = ?",
                (_title(title), folded(title), conversation),
            )

    def clear(self, conversation: str) -> None:
        with self._store.transaction() as database:
            self._own(database, conversation)
            database.execute("DELETE FROM turns WHERE conversation = ?", (conversation,))
            # A title that the user did not give is a question, which must not be left behind.
            database.execute(
                "UPDATE conversations SET title = '' WHERE id = ? AND NOT is_named", (conversation,)
            )

    def delete(self, conversation: str) -> None:
        with self._store.transaction() as database:
            self._own(database, conversation)
            database.execute("DELETE FROM conversations WHERE id = ?", (conversation,))

    def _own(self, database: sqlite3.Connection, conversation: str) -> Conversation:
        query = "SELECT id, title, updated FROM conversations WHERE id = ? AND owner = ?"
        if row := database.execute(query, (conversation, self._owner)).fetchone():
            return Conversation(*row)
        raise NoSuchConversation


def _position(database: sqlite3.Connection, conversation: str, turn: str) -> int:
    query = "SELECT position FROM turns WHERE conversation = ? AND id = ?"
    if row := database.execute(query, (conversation, turn)).fetchone():
        return int(row[0])
    raise NoSuchConversation("question in this conversation")


def _turn(row: tuple[str, str, str, str, Status, str | None, bytes | None]) -> StoredTurn:
    return StoredTurn(*row[:-1], answer=zlib.decompress(row[-1]) if row[-1] else None)


def _title(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MOST_TITLE_CHARACTERS else line[: MOST_TITLE_CHARACTERS - 1] + "…"
