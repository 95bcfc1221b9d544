"""A folder of imported tables, safe to share between processes."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.errors import SourceError, UsageError
from tagtalk.domain.summaries import summary_files
from tagtalk.ingest.manifest import flush_to_disk, read_manifest, write_manifest

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions, ImportReport

# A replaced file stays this long, for queries that began with the older catalog.
GRACE_SECONDS = 15 * 60


class Library:
    """Readers never wait. Writers take turns, and each change appears whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._manifest = self.folder / "catalog.json"
        self._data = self.folder / "data"
        self._work = self.folder / "work"
        self._cached: tuple[Hashable, Catalog] = (None, Catalog(()))

    def revision(self) -> Hashable:
        """A value that changes whenever the catalog does."""
        try:
            status = self._manifest.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return (status.st_ino, status.st_mtime_ns, status.st_size)

    def catalog(self) -> Catalog:
        revision = self.revision()
        if revision != self._cached[0]:
            self._cached = (revision, Catalog(read_manifest(self._manifest)))
        return self._cached[1]

    def add(
        self,
        data: object,
        options: ImportOptions,
        progress: Callable[[float], None] | None = None,
        *,
        simulated: bool = False,
    ) -> list[ImportReport]:
        """Import a file or a data frame, appending to a table of the same name.

        `progress` hears numbers from 0 to 1, and may raise `Stopped` to abandon the import.
        """
        from tagtalk.ingest.importing import import_tables

        tell = progress or (lambda _: None)
        with self._writing(while_waiting=lambda: tell(0.0)) as tables:
            # Real readings are never appended to simulated ones.
            earlier = {name: table for name, table in tables.items() if not table.simulated}
            imported = import_tables(data, options, earlier, self._work, tell)
            tell(1.0)
            for table, _ in imported:
                if table is not earlier.get(table.name):
                    files = tuple(self._keep(file) for file in table.files)
                    tables[table.name] = replace(table, files=files, simulated=simulated)
        return [report for _, report in imported]

    def remove(self, table: str) -> None:
        with self._writing(while_waiting=lambda: None) as tables:
            if tables.pop(table, None) is None:
                known = ", ".join(list(tables)[:20]) or "none"
                raise UsageError(f"There is no table named {table!r}. Saved tables: {known}.")

    @contextmanager
    def _writing(self, while_waiting: Callable[[], None]) -> Iterator[dict[str, Table]]:
        """Hold the writers' lock, and commit the tables as the block leaves them."""
        from filelock import FileLock, Timeout

        self.catalog()  # a newer format is refused before anything in the folder is touched
        try:
            self._data.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / "lock")
            while not lock.is_locked:
                while_waiting()
                with suppress(Timeout):
                    lock.acquire(timeout=0.2)
            try:
                before = {table.name: table for table in read_manifest(self._manifest)}
                self._sweep(before)
                self._work.mkdir(exist_ok=True)
                after = dict(before)
                yield after
                if after != before:
                    self._commit(before, after)
            finally:
                shutil.rmtree(self._work, ignore_errors=True)
                lock.release()
        except OSError as error:
            raise SourceError(
                f"Cannot write to {self.folder}: {error.strerror or error}. Check the folder's "
                "permissions and free space. Earlier data is unchanged."
            ) from error

    def _keep(self, file: Path) -> Path:
        for part in _with_summaries(file):
            flush_to_disk(part)
            part.replace(self._data / part.name)
        return self._data / file.name

    def _commit(self, before: dict[str, Table], after: dict[str, Table]) -> None:
        for file in _files(before) - _files(after):
            with suppress(FileNotFoundError):
                os.utime(file)  # its grace period starts now
        flush_to_disk(self._data)
        write_manifest(self._manifest, after.values())

    def _sweep(self, tables: dict[str, Table]) -> None:
        """Delete what killed imports left, and replaced files whose grace period is over."""
        shutil.rmtree(self._work, ignore_errors=True)
        if not self._manifest.exists():
            return  # with the manifest lost, these files may be all that is left of the data
        for file in set(self._data.glob("*.parquet")) - _files(tables):
            with suppress(OSError):
                if time.time() - file.stat().st_mtime > GRACE_SECONDS:
                    file.unlink()


def _files(tables: dict[str, Table]) -> set[Path]:
    files = (file for table in tables.values() for file in table.files)
    return {part for file in files for part in _with_summaries(file)}


def _with_summaries(file: Path) -> list[Path]:
    return [file, *summary_files(file).values()]
