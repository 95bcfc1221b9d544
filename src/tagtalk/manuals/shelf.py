"""The manuals that one user can read: Tagtalk's own, everyone's, and the user's."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagtalk.domain.errors import UsageError
from tagtalk.domain.manuals import BUILT_IN, Added, Document, Hit, Manual, NoSuchManual
from tagtalk.manuals import index, meaning
from tagtalk.manuals.files import Progress, printable_name, read_manual
from tagtalk.manuals.search import search

MOST_MANUALS = 200  # of one owner
LONGEST_NAME = 100
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the pages inside the package. A checkout has them beside src/.
OWN_PAGES = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parents[1] / "docs"
_GENERIC_NAMES = {"html", "doc", "docs", "manual", "content", "en", "ko"}


class Shelf:
    """What an administrator adds is for everyone, and only an administrator removes that."""

    def __init__(self, home: Path, owner: str = "", is_admin: bool = True) -> None:
        self._folder, self._owner, self._is_admin = home / "manuals", owner, is_admin

    def manuals(self) -> list[Manual]:
        with self._reading() as database:
            return self._visible(database)

    def manual(self, wanted: str) -> Manual:
        with self._reading() as database:
            return self._named(database, wanted)

    def search(
        self, question: str, most: int = 3, manual: str | None = None, *, by_meaning: bool = True
    ) -> list[Hit]:
        with self._reading() as database:
            among = [self._named(database, manual)] if manual else self._visible(database)
            return search(database, [one.id for one in among], question, most, by_meaning)

    def unlearnt(self) -> int:
        """How many passages, of anyone's manuals, can be found only by their words."""
        with self._reading() as database:
            return meaning.unread(database)

    def learn(self, progress: Progress) -> None:
        """Makes everyone's manuals searchable by meaning. The model must have been fetched."""
        if self.unlearnt():
            meaning.learn(self._folder, progress)

    def contents(self, manual: str) -> dict[str, str]:
        """The title of each document, by its path."""
        with self._reading() as database:
            query = "SELECT path, title FROM documents WHERE manual = ? ORDER BY id"
            return dict(database.execute(query, (self._named(database, manual).id,)).fetchall())

    def document(self, manual: str, path: str) -> Document:
        with self._reading() as database:
            rows = database.execute(
                "SELECT * FROM documents d JOIN sections s ON s.document = d.id "
                "WHERE manual = ? AND path = ? ORDER BY s.id",
                (self._named(database, manual).id, path),
            ).fetchall()
        if not rows:
            raise NoSuchManual("The manual no longer has that page. Search for it again.")
        return Document(path, rows[0]["title"], list(map(index.section_from, rows)))

    def add(self, path: Path, name: str | None = None, progress: Progress | None = None) -> Added:
        """It replaces the owner's manual of the same name, whose citations then open the new."""
        name = _checked(name or _name_for(path.resolve()))
        owner = None if self._is_admin else self._owner
        documents, skipped = read_manual(path, progress or (lambda share: None))
        with index.opened(self._folder, to_write=True) as database:
            rows = database.execute("SELECT name, id FROM manuals WHERE owner IS ?", (owner,))
            owned = {row["name"].casefold(): row["id"] for row in rows}
            earlier = owned.get(name.casefold())
            if not earlier and len(owned) >= MOST_MANUALS:
                raise UsageError(f"There are {MOST_MANUALS} manuals, the limit. Remove one first.")
            manual = earlier or secrets.token_hex(6)
            _put(database, (manual, name, owner, None), documents)
            return Added(self._named(database, manual), bool(earlier), skipped)

    def remove(self, manual: str) -> Manual:
        with index.opened(self._folder, to_write=True) as database:
            if manual.casefold() == BUILT_IN:
                raise UsageError("Tagtalk's own manual cannot be removed.")
            found = self._named(database, manual)
            if not found.can_remove:
                raise UsageError(
                    f"{found.name} is for everyone. Ask an administrator to remove it."
                )
            index.delete(database, found.id)
            index.forget_unused_meanings(database)
            return found

    def remove_own(self) -> None:
        """For when the user's account goes."""
        if self._folder.exists():
            with index.opened(self._folder, to_write=True) as database:
                query = "SELECT id FROM manuals WHERE owner = ?"
                for row in database.execute(query, (self._owner,)).fetchall():
                    index.delete(database, row["id"])
                index.forget_unused_meanings(database)

    def _visible(self, database: sqlite3.Connection) -> list[Manual]:
        rows = database.execute(
            """SELECT m.id, name, count(DISTINCT d.id), count(*), owner IS NULL FROM manuals m
            JOIN documents d ON d.manual = m.id JOIN sections s ON s.document = d.id
            WHERE owner IS NULL OR owner = ? GROUP BY m.id ORDER BY m.id = ?, name, owner DESC""",
            (self._owner, BUILT_IN),
        )
        return [
            Manual(
                manual,
                name,
                documents,
                sections,
                is_shared=bool(is_shared),
                is_built_in=manual == BUILT_IN,
                can_remove=manual != BUILT_IN and (self._is_admin or not is_shared),
            )
            for manual, name, documents, sections, is_shared in rows
        ]

    def _named(self, database: sqlite3.Connection, wanted: str) -> Manual:
        """By its id or its name."""
        manuals = self._visible(database)
        for manual in manuals:
            if wanted.casefold() in (manual.id, manual.name.casefold()):
                return manual
        names = ", ".join(manual.name for manual in manuals[:20])
        raise NoSuchManual(f"There is no such manual, or it was removed. There are: {names}.")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Tagtalk's own manual is indexed first, if its pages have changed since it last was."""
        pages = b"".join(page.read_bytes() for page in sorted(OWN_PAGES.glob("*.md")))
        fingerprint = hashlib.sha256(pages).hexdigest()
        with index.opened(self._folder) as database:
            query = "SELECT 1 FROM manuals WHERE fingerprint = ?"
            if not pages or database.execute(query, (fingerprint,)).fetchone():
                yield database
                return
        documents, _ = read_manual(OWN_PAGES, lambda share: None)
        with index.opened(self._folder, to_write=True) as database:
            _put(database, (BUILT_IN, "Tagtalk", None, fingerprint), documents)
        with index.opened(self._folder) as database:
            yield database


def _put(
    database: sqlite3.Connection,
    manual: tuple[str, str, str | None, str | None],
    documents: list[Document],
) -> None:
    index.delete(database, manual[0])
    database.execute("INSERT INTO manuals VALUES (?, ?, ?, ?)", manual)
    for document in documents:
        index.insert(database, manual[0], document)
    index.forget_unused_meanings(database)


def _name_for(path: Path) -> str:
    """A folder called "html" or "docs" is named after the folder that holds it."""
    if not path.is_dir():
        return path.stem[:LONGEST_NAME]
    names = (folder.name for folder in (path, *path.parents))
    return next(name for name in names if name.lower() not in _GENERIC_NAMES)[:LONGEST_NAME]


def _checked(name: str) -> str:
    name = " ".join(printable_name(name).split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"Give the manual a name of 1 to {LONGEST_NAME} printable characters.")
    if name.casefold() == BUILT_IN:
        raise UsageError("Tagtalk's own manual has that name. Give this one another.")
    return name
