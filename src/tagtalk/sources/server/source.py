"""A database on a server, as a source."""

import threading
from pathlib import Path
from zoneinfo import ZoneInfo

from tagtalk.domain.catalog import Catalog
from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Layout
from tagtalk.domain.raw_sql import SqlRows
from tagtalk.sources.failures import retrying
from tagtalk.sources.server.books import Books
from tagtalk.sources.server.engine import Engine, Listed, Runner
from tagtalk.sources.server.ledger import Bookkeeper
from tagtalk.sources.server.reader import ServerReader
from tagtalk.sources.server.relation import Relation
from tagtalk.sources.server.survey import Survey


class ServerSource:
    def __init__(
        self, engine: Engine, connection: Connection, zone: ZoneInfo, cache: Path | None
    ) -> None:
        self.engine, self._connection, self._zone = engine, connection, zone
        self._closed = threading.Event()
        self._books = Books(self._tables, Bookkeeper(self._survey, connection, zone), cache)

    def version(self) -> str:
        return retrying(self.engine.version, self._closed)

    def catalog(self) -> Catalog:
        return self._books.catalog()

    def layouts(self) -> list[Layout]:
        return self._books.layouts()

    def reader(self) -> ServerReader:
        return ServerReader(self.engine, self._zone)

    def run_sql(self, sql: str, catalog: Catalog, zone: ZoneInfo, stop: threading.Event) -> SqlRows:
        from tagtalk.sources.server.raw import RawSql

        return RawSql(self.engine, self._connection, self._zone, zone, stop).run(sql, catalog)

    def close(self) -> None:
        self._closed.set()
        self.engine.close()

    def _tables(self) -> list[Listed]:
        return retrying(lambda: self.engine.tables(self._closed), self._closed)

    def _survey(self, layout: Layout, listed: Listed | None) -> Survey:
        relation = Relation(self.engine.dialect, layout, self._zone)
        return Survey(
            Runner(self.engine, self._closed), relation, listed.indexes if listed else None
        )
