"""Machbase Neo, as a source."""

import threading
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from tagtalk.domain.catalog import Catalog
from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Layout
from tagtalk.domain.raw_sql import SqlRows
from tagtalk.sources.machbase.client import TABLES, Client
from tagtalk.sources.machbase.files import Files
from tagtalk.sources.machbase.listing import Listing
from tagtalk.sources.machbase.reader import MachbaseReader
from tagtalk.sources.machbase.spelling import with_placeholders
from tagtalk.sources.machbase.survey import Survey
from tagtalk.sources.machbase.terms import layout_of
from tagtalk.sources.machbase.wire import base_url
from tagtalk.sources.server.books import Books
from tagtalk.sources.server.ledger import Bookkeeper


class MachbaseSource:
    def __init__(self, connection: Connection, zone: ZoneInfo, cache: Path | None) -> None:
        self.connection, self.url = connection, base_url(connection)
        self.client = Client(connection)
        self.files = Files(self.client)
        self._closed = threading.Event()
        self._listing = Listing(self._run, connection)
        keeper = Bookkeeper(lambda layout, _: Survey(self._run, layout), connection, zone)
        self._books = Books(self._listing.tables, keeper, cache)

    def version(self) -> str:
        self._run(TABLES)
        return f"Machbase Neo {self.client.version}".strip()

    def catalog(self) -> Catalog:
        return self._books.catalog()

    def layouts(self) -> list[Layout]:
        return self._books.layouts()

    def reader(self) -> MachbaseReader:
        return MachbaseReader(self.client, lambda table: self._listing.rollups(layout_of(table)))

    def run_sql(self, sql: str, catalog: Catalog, zone: ZoneInfo, stop: threading.Event) -> SqlRows:
        from tagtalk.sources.machbase.raw import RawSql

        return RawSql(self.client, zone, stop).run(sql, catalog)

    def close(self) -> None:
        self._closed.set()

    def _run(self, sql: str) -> list[list[Any]]:
        return self.client.query(*with_placeholders(sql), self._closed).rows
