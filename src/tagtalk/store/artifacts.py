"""One user's charts, dashboards and reports, as files that open with no server."""

import html
import re
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tagtalk.domain.artifact import Artifact, ArtifactKind, ListedArtifact
from tagtalk.domain.errors import UsageError
from tagtalk.store import pages
from tagtalk.store.database import Store

KEPT_WHOLE = 20  # the newest of each kind, which can be copied elsewhere as they are
_SLIMMED_TOGETHER = 10  # so that most answers wait for none
_ID = re.compile("[0-9a-f]{16,20}")
_UNLISTED = "[0-9a-f]" * 16 + ".html"  # a shorter name than today's: saved when none had a row
_FIRST_ADMINISTRATOR = "coalesce((SELECT name FROM users WHERE is_admin ORDER BY rowid), '')"
_COLUMNS = "id, kind, title, owner, shared, made"


class Artifacts:
    """A user sees their own and those that are shared, and changes only their own."""

    def __init__(self, store: Store, folder: Path, owner: str) -> None:
        self._store, self._folder, self._owner = store, folder, owner

    def save(self, kind: ArtifactKind, title: str, page: str | bytes) -> Artifact:
        name = secrets.token_hex(10)
        artifact = Artifact(name, kind, title, self._file(name), f"/api/v1/artifacts/{name}")
        self._write(artifact, page)
        try:
            with self._store.connection() as database:
                database.execute(
                    f"INSERT INTO artifacts ({_COLUMNS}) VALUES (?, ?, ?, ?, 0, ?)",
                    (name, kind, title, self._owner, time.time()),
                )
        except BaseException:
            artifact.path.unlink(missing_ok=True)
            raise
        with suppress(OSError, UsageError):  # it is saved, and the next one will try again
            self._slim_older(kind)
        return artifact

    def rewrite(self, artifact: Artifact, page: str | bytes) -> None:
        with self._store.transaction() as database:
            if not database.execute(
                "UPDATE artifacts SET title = ?, made = ?, is_slim = 0 WHERE id = ? AND owner = ?",
                (artifact.title, time.time(), artifact.id, self._owner),
            ).rowcount:
                raise UsageError(f"That {artifact.kind} has been deleted, or is not yours.")
            self._write(artifact, page)

    def find(self, name: str) -> ListedArtifact | None:
        if not _ID.fullmatch(name) or not self._file(name).is_file():
            return None
        if self._file(name).match(_UNLISTED):
            self._adopt([self._file(name)])
        return next(iter(self._select("id = ?", name)), None)

    def path(self, name: str) -> Path | None:
        return self._file(name) if self.find(name) else None

    def page(self, name: str) -> bytes | None:
        """A file that needs no other, whether or not the one at `path` has been slimmed."""
        path = self.path(name)
        with suppress(FileNotFoundError):
            return pages.whole(path) if path else None
        return None

    def listed(
        self, kind: ArtifactKind | None = None, search: str = "", skip: int = 0, most: int = -1
    ) -> list[ListedArtifact]:
        """Newest first."""
        self._adopt(self._folder.glob(_UNLISTED))
        return self._select(
            "kind = coalesce(?, kind) AND instr(lower(title), lower(?)) "
            "ORDER BY made DESC LIMIT ? OFFSET ?",
            *(kind, search, most, skip),
        )

    def share(self, name: str, is_shared: bool) -> None:
        with self._store.connection() as database:
            database.execute(
                "UPDATE artifacts SET shared = ? WHERE id = ? AND owner = ?",
                (is_shared, name, self._owner),
            )

    def remove(self, name: str) -> None:
        self.find(name)  # gives an unlisted file its row
        with self._store.transaction() as database:
            self._delete(database, "id = ?", name)

    def remove_charts_of(self, conversation: str) -> None:
        """Its reports and dashboards stay, and so does whatever has been shared."""
        charts = "conversation = ? AND kind IN ('chart', 'forecast') AND NOT shared"
        with self._store.transaction() as database:
            self._delete(database, charts, conversation)

    def remove_private(self, database: sqlite3.Connection) -> None:
        """Part of removing the user, in that transaction."""
        self._delete(database, "NOT shared")

    def _delete(self, database: sqlite3.Connection, condition: str, *values: str) -> None:
        """The files go first, which on a full disk makes room to delete the rows."""
        mine, values = f"FROM artifacts WHERE owner = ? AND {condition}", (self._owner, *values)
        for (name,) in database.execute(f"SELECT id {mine}", values).fetchall():
            with self._on_disk("file could not be deleted"):
                self._file(name).unlink(missing_ok=True)
        database.execute(f"DELETE {mine}", values)

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}.html"

    def _write(self, artifact: Artifact, page: str | bytes) -> None:
        is_quick = artifact.kind in ("chart", "forecast")  # its answer should not wait for the disk
        content = page if isinstance(page, bytes) else page.encode(errors="replace")
        with self._on_disk(f"{artifact.kind} could not be saved"):
            pages.write(artifact.path, content, is_flushed=not is_quick)

    @contextmanager
    def _on_disk(self, failure: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(
                f"The {failure} in {self._folder} ({error.strerror}). "
                "Free some space, or set TAGTALK_HOME to another folder."
            ) from error

    def _select(self, condition: str, *values: object) -> list[ListedArtifact]:
        query = f"SELECT {_COLUMNS} FROM artifacts WHERE (owner = ? OR shared) AND {condition}"
        with self._store.connection() as database:
            return list(map(_listed, database.execute(query, (self._owner, *values))))

    def _adopt(self, files: Iterable[Path]) -> None:
        """They were made with no accounts, so they are the first administrator's."""
        by_name = {file.stem: file for file in files}
        with self._store.connection() as database:
            query = "SELECT 1 FROM artifacts WHERE id = ?"
            unlisted = [one for one in by_name if not database.execute(query, (one,)).fetchone()]
        if not unlisted:
            return
        with self._store.transaction() as database:
            for name in unlisted:
                with suppress(FileNotFoundError):
                    database.execute(
                        f"INSERT OR IGNORE INTO artifacts ({_COLUMNS}) "
                        f"VALUES (?, 'chart', ?, {_FIRST_ADMINISTRATOR}, 0, ?)",
                        (name, _title(by_name[name]), by_name[name].stat().st_mtime),
                    )

    def _slim_older(self, kind: ArtifactKind) -> None:
        with self._store.connection() as database:
            older = database.execute(
                "SELECT id, made FROM artifacts WHERE kind = ? AND NOT is_slim "
                "ORDER BY made DESC LIMIT ? OFFSET ?",
                (kind, 2 * _SLIMMED_TOGETHER, KEPT_WHOLE),
            ).fetchall()
        if len(older) < _SLIMMED_TOGETHER:
            return
        for name, made in older:
            with self._store.transaction() as database:  # so that no rewrite or delete is undone
                mark = "UPDATE artifacts SET is_slim = 1 WHERE id = ? AND made = ? AND NOT is_slim"
                if database.execute(mark, (name, made)).rowcount:
                    with suppress(FileNotFoundError):
                        pages.slim(self._file(name))
        pages.sweep(self._folder)


def _listed(row: tuple[Any, ...]) -> ListedArtifact:
    name, kind, title, owner, shared, made = row
    return ListedArtifact(name, kind, title, owner, bool(shared), datetime.fromtimestamp(made, UTC))


def _title(file: Path) -> str:
    with file.open(encoding="utf-8", errors="replace") as page:
        found = re.search("<title>(.*?)</title>", page.read(4000), re.DOTALL)
    return html.unescape(found[1]) if found else file.name
