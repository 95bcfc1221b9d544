"""The SQLite file that holds the manuals' text and its full-text index."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tagtalk.domain.errors import UsageError
from tagtalk.domain.manuals import Block, Document, Section
from tagtalk.manuals.passages import entries, wording
from tagtalk.manuals.terms import language_of

# Raise it when the tables change, or the terms that are kept in them.
FORMAT_VERSION = 1
AMONG = "manual IN (SELECT value FROM json_each(?))"
_TABLES = (
    """CREATE TABLE manuals (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        owner TEXT,  -- NULL if it is for everyone
        fingerprint TEXT
    )""",
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY,
        manual TEXT NOT NULL REFERENCES manuals ON DELETE CASCADE,
        path TEXT NOT NULL,
        title TEXT NOT NULL,
        UNIQUE (manual, path)
    )""",
    """CREATE TABLE sections (
        id INTEGER PRIMARY KEY,
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        anchor TEXT NOT NULL,
        page INTEGER,
        headings TEXT NOT NULL,
        blocks TEXT NOT NULL
    )""",
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY,
        manual TEXT NOT NULL REFERENCES manuals ON DELETE CASCADE,
        document INTEGER NOT NULL,
        section INTEGER NOT NULL,
        first_block INTEGER NOT NULL,
        last_block INTEGER NOT NULL,
        digest BLOB  -- of its wording, if that is English
    )""",
    # By wording, so that a manual's next edition is read only where it has changed.
    "CREATE TABLE meanings (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE INDEX passages_by_digest ON passages (digest)",
    "CREATE INDEX sections_by_document ON sections (document)",
    "CREATE INDEX passages_by_manual ON passages (manual)",
    """CREATE VIRTUAL TABLE terms USING fts5 (
        heading, context, body, tokenize = "ascii tokenchars '_'"
    )""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


@contextmanager
def opened(folder: Path, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, on a connection of its own."""
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        file = folder / "manuals.sqlite"
        with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            _prepare(database, folder)
            database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            yield database
            database.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise UsageError(
            f"The manuals in {folder} cannot be used ({error}). Check the disk and the folder's "
            "permissions. If it is damaged, delete the folder and add the manuals again."
        ) from error


def _prepare(database: sqlite3.Connection, folder: Path) -> None:
    def version() -> int:
        return int(database.execute("PRAGMA user_version").fetchone()[0])

    if version() > FORMAT_VERSION:
        raise UsageError(
            f"The manuals in {folder} were written by a newer Tagtalk, and are left untouched. "
            "Upgrade Tagtalk, or set TAGTALK_HOME to another folder."
        )
    database.execute("PRAGMA foreign_keys = ON")
    database.execute("PRAGMA secure_delete = ON")
    if version() == 0:
        database.execute("BEGIN IMMEDIATE")
        for statement in _TABLES if version() == 0 else ():  # now that no other process can
            database.execute(statement)
        database.execute("COMMIT")


def insert(database: sqlite3.Connection, manual: str, document: Document) -> None:
    def add(table: str, *values: object) -> int | None:
        marks = ", ?" * len(values)
        return database.execute(f"INSERT INTO {table} VALUES (NULL{marks})", values).lastrowid

    in_document = add("documents", manual, document.path, document.title)
    for section in document.sections:
        blocks = [(block.kind, block.text) for block in section.blocks]
        texts = (json.dumps(part, ensure_ascii=False) for part in (section.headings, blocks))
        in_section = add("sections", in_document, section.anchor, section.page, *texts)
        for first, last, *terms in entries(section):
            digest = _digest(wording(section, first, last))
            passage = add("passages", manual, in_document, in_section, first, last, digest)
            database.execute(
                "INSERT INTO terms (rowid, heading, context, body) VALUES (?, ?, ?, ?)",
                (passage, *terms),
            )


def delete(database: sqlite3.Connection, manual: str) -> None:
    database.execute(
        "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE manual = ?)", (manual,)
    )
    database.execute("DELETE FROM manuals WHERE id = ?", (manual,))


def forget_unused_meanings(database: sqlite3.Connection) -> None:
    in_use = "SELECT digest FROM passages WHERE digest NOTNULL"
    database.execute(f"DELETE FROM meanings WHERE digest NOT IN ({in_use})")


def _digest(text: str) -> bytes | None:
    return hashlib.sha256(text.encode()).digest()[:16] if language_of(text) == "en" else None


def section_from(row: sqlite3.Row) -> Section:
    blocks = [Block(*block) for block in json.loads(row["blocks"])]
    return Section(json.loads(row["headings"]), blocks, row["anchor"], row["page"])
