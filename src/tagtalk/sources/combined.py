"""Imported tables and any number of databases, as one source."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError, Stopped, UsageError
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.query import Database, Key, Reader, Selection, Source
from tagtalk.domain.raw_sql import SqlRefused, SqlRows
from tagtalk.domain.summaries import Flaws, KnowsFlaws
from tagtalk.sources import flaws
from tagtalk.sources.attached import Attached

if TYPE_CHECKING:
    import pyarrow

FRESH_SECONDS = 2
_NAME = r"""(?:"(?:[^"]|"")+"|`[^`]+`|[\w$]+)"""
_READ_FROM = re.compile(rf"(?i)\b(?:from|join|into|update|table)\s+({_NAME}(?:\s*\.\s*{_NAME})*)")


class Combined:
    """`patience` gives the seconds to wait for a database's catalog, or None for no limit."""

    def __init__(
        self,
        files: Source,
        databases: Callable[[], Sequence[Attached]],
        patience: Callable[[], float | None],
    ) -> None:
        self._files, self._databases, self._patience = files, databases, patience
        self._joined: tuple[list[Catalog], Catalog] = [], Catalog(())

    def catalog(self, age: float = FRESH_SECONDS) -> Catalog:
        """The same object while nothing has changed. No table in it is older than `age` seconds."""
        databases = self._databases()
        if not databases:
            return self._files.catalog()
        tickets = [one.ask(age) for one in databases]
        absent = tuple(
            str(one.connection)
            for one, ticket in zip(databases, tickets, strict=True)
            if not one.wait(ticket, self._patience())
        )
        parts = [self._files.catalog(), *(one.catalog for one in databases)]
        before, joined = self._joined
        if list(map(id, parts)) != list(map(id, before)) or absent != joined.absent:
            joined = Catalog(tuple(_named_apart(parts)), absent)
            self._joined = parts, joined
        return joined

    def reader(self) -> Reader:
        return _Routing(self, self._files.reader()) if self._databases() else self._files.reader()

    @property
    def databases(self) -> list[tuple[Connection, Database]]:
        return [(one.connection, one.database) for one in self._databases()]

    def attached(self, table: Table) -> Attached | None:
        """The database that it lives in; None for an imported table."""
        if not isinstance(table, DatabaseTable):
            return None
        for one in self._databases():
            if str(one.connection) == table.source:
                return one
        raise SourceError(f"The connection {table.source} has been removed.")

    def run_sql(self, sql: str, catalog: Catalog, zone: ZoneInfo, stop: threading.Event) -> SqlRows:
        """In the database, and so the dialect, of the tables that it reads."""
        from tagtalk.sources import raw_check, raw_duckdb

        names = {
            ".".join(part.strip('"`').replace('""', '"') for part in re.findall(_NAME, found))
            for found in _READ_FROM.findall(sql[: raw_check.MOST_CHARACTERS].lower())
        }
        named = [table for table in catalog.tables if names & raw_check.spellings(table)]
        if len({_home(table) for table in named}) > 1:
            raise SqlRefused("One statement cannot read tables of different databases or files.")
        first = next(iter(named or catalog.tables), None)
        own = Catalog(tuple(t for t in catalog.tables if first and _home(t) == _home(first)))
        attached = self.attached(first) if first else None
        return (attached.database.run_sql if attached else raw_duckdb.run)(sql, own, zone, stop)

    def close(self) -> None:
        self._files.close()


class _Routing:
    def __init__(self, source: Combined, files: Reader) -> None:
        self.queries = files.queries
        self._source, self._readers = source, {"": files}
        self._is_stopped = False

    def aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...] = (),
        against: Tag | None = None,
    ) -> "pyarrow.Table":
        return self.of(selection).aggregate(selection, measures, keys, against)

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> "Iterator[pyarrow.RecordBatch]":
        return self.of(selection).scan(selection, labels)

    def flaws(self, selection: Selection) -> Flaws | None:
        reader = self.of(selection)
        if isinstance(reader, KnowsFlaws):
            return reader.flaws(selection)
        return flaws.estimated(reader, selection)

    def interrupt(self) -> None:
        self._is_stopped = True
        for reader in list(self._readers.values()):
            reader.interrupt()

    def of(self, selection: Selection) -> Reader:
        table, marked = selection.table, selection.marked
        for test in (*selection.where.tests, *(marked.tests if marked else ())):
            if test.table and test.tag and _home(test.table) != _home(table):
                raise UsageError(
                    f"{test.tag.name!r} is not in the same database as the table {table.name!r}, "
                    "so it cannot be a condition for it."
                )
        if _home(table) not in self._readers and (attached := self._source.attached(table)):
            reader = attached.database.reader()
            reader.queries = self.queries
            self._readers.setdefault(_home(table), reader)
        if self._is_stopped:
            raise Stopped("Stopped.")
        return self._readers[_home(table)]


def _home(table: Table) -> str:
    return table.source if isinstance(table, DatabaseTable) else ""


def _named_apart(parts: Sequence[Catalog]) -> Iterator[Table]:
    """The first keeps its name. A namesake gets its schema's in front, or its connection's."""
    taken: dict[str, Table] = {}
    for table in chain.from_iterable(part.tables for part in parts):
        if isinstance(table, DatabaseTable) and (twin := taken.get(table.name.lower())):
            is_neighbour = _home(twin) == table.source or "://" in table.source
            name = table.layout.full_name if is_neighbour else f"{table.source}.{table.name}"
            names = chain([name], (f"{name} #{number}" for number in count(2)))
            table = replace(table, name=next(one for one in names if one.lower() not in taken))
        taken[table.name.lower()] = table
        yield table
