"""Saved connections, as Settings and `tagtalk sources` manage them. No password comes back out."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from tagtalk.chat import databases
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import ConnectionLost, LoginRefused, TagtalkError, UsageError
from tagtalk.domain.imports import ColumnRole
from tagtalk.domain.layout import DatabaseTable, Layout
from tagtalk.domain.times import to_datetime
from tagtalk.sources.attached import Attached

if TYPE_CHECKING:
    from tagtalk.chat.workspace import Workspace

MOST_CONNECTIONS = 50
_NAME = re.compile(r"\w[\w .-]{0,39}")
_PATIENCE_SECONDS = 20  # of a page, for large tables to be counted


class SavedConnection(BaseModel):
    name: str
    address: str  # the URL without its password
    has_password: bool
    zone: str | None
    tables: list[str]  # those chosen; with none, all
    roles: dict[str, ColumnRole]  # the corrections, by COLUMN or SCHEMA.TABLE.COLUMN


class ColumnReport(BaseModel):
    name: str
    type: str
    role: ColumnRole


class TableReport(BaseModel):
    name: str  # SCHEMA.TABLE
    columns: list[ColumnReport]
    rows: int = 0
    tags: int = 0
    first: str | None = None  # ISO 8601
    last: str | None = None
    problem: str | None = None  # why it is left out, and the remedy
    advice: str | None = None  # what would make it quicker


class ConnectionReport(BaseModel):
    """`reading`: the login worked, and large tables are still being counted."""

    state: Literal["ok", "reading", "no_tables", "login", "unreachable", "failed"]
    message: str
    version: str | None = None
    milliseconds: int | None = None  # to log in
    tables: list[TableReport] = []


class Connections:
    """Every method but `saved` may wait on the network. A URL that is no URL is a UsageError."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._databases = workspace, workspace.databases
        self._saved = workspace.databases.saved

    def saved(self) -> list[SavedConnection]:
        return [
            SavedConnection(
                name=one.name,
                address=one.address,
                has_password=bool(one.password),
                zone=one.zone,
                tables=list(one.tables),
                roles=dict(one.roles),
            )
            for one in self._saved.all()
        ]

    def test(
        self, name: str = "", url: str | None = None, password: str = "", zone: str | None = None
    ) -> ConnectionReport:
        """Tries a saved connection, a URL, or a change to a saved one's URL. Nothing is saved."""
        return self._report(
            self._named(name) if url is None else self._entered(name, url, password, zone)
        )

    def add(
        self,
        name: str,
        url: str,
        password: str = "",
        *,
        tables: Sequence[str] = (),
        roles: Mapping[str, ColumnRole] | None = None,
        zone: str | None = None,
    ) -> ConnectionReport:
        """Saves it, or changes the one of that name. It is not saved unless the login works."""
        if not _NAME.fullmatch(name := name.strip()):
            raise UsageError("Name the connection with up to 40 letters, digits, spaces, . or -.")
        if len(self._saved.all()) >= MOST_CONNECTIONS and not self._saved.named(name):
            raise UsageError(f"At most {MOST_CONNECTIONS} connections can be saved. Remove one.")
        connection = self._entered(name, url, password, zone)
        connection = replace(
            connection,
            tables=tuple(tables) or connection.tables,
            roles={**connection.roles, **(roles or {})},
        )
        with closing(self._databases.attach(connection).database) as database:
            database.version()
        self._saved.save(connection)
        return self._report(connection)

    def correct(
        self,
        name: str,
        *,
        tables: Sequence[str] | None = None,
        roles: Mapping[str, ColumnRole] | None = None,
    ) -> ConnectionReport:
        """Each that is given takes the place of the saved one, so an empty one undoes it."""
        connection = self._named(name)
        connection = replace(
            connection,
            tables=connection.tables if tables is None else tuple(tables),
            roles=connection.roles if roles is None else dict(roles),
        )
        self._saved.save(connection)
        return self._report(connection)

    def remove(self, name: str) -> None:
        self._saved.remove(self._named(name).name)
        self._databases.current()

    def _named(self, name: str) -> Connection:
        if connection := self._saved.named(name):
            return connection
        names = ", ".join(one.name for one in self._saved.all()) or "none"
        raise UsageError(f"No connection has that name. Those saved are: {names}.")

    def _entered(self, name: str, url: str, password: str, zone: str | None) -> Connection:
        """With no `zone` the saved one stays, and an empty one removes it."""
        entered, saved = Connection.parse(url), self._saved.named(name)
        password = password or entered.password
        entered = replace(entered, name=name, password=password, zone=zone or entered.zone)
        if saved is None:
            return entered
        is_same_place = saved.address == entered.address
        return replace(
            entered,
            name=saved.name,
            password=entered.password or (saved.password if is_same_place else ""),
            tables=entered.tables or saved.tables,
            roles=saved.roles,
            zone=entered.zone or (saved.zone if zone is None else None),
        )

    def _report(self, connection: Connection) -> ConnectionReport:
        for attached in self._databases.current():
            if attached.connection == connection:
                return self._tried(attached)
        attached = self._databases.attach(connection)
        with closing(attached.database):
            return self._tried(attached)

    def _tried(self, attached: Attached) -> ConnectionReport:
        began = time.monotonic()
        try:
            version = attached.database.version()
        except TagtalkError as error:
            return _failure(error)
        report = ConnectionReport(
            state="reading",
            message=f"Connected to {version}. Its tables are large, and are still being counted.",
            version=version,
            milliseconds=round((time.monotonic() - began) * 1000),
        )
        patience = _PATIENCE_SECONDS if self._workspace.is_served else None
        attached.retry()
        if not attached.wait(attached.ask(), patience):
            return _failure(attached.failure) if attached.failure else report
        layouts = attached.database.layouts()
        found = {
            t.layout.full_name: t for t in attached.catalog.tables if isinstance(t, DatabaseTable)
        }
        report.tables = [self._table(layout, found.get(layout.full_name)) for layout in layouts]
        unknown = [c for c in attached.connection.roles if not databases.has_column(layouts, c)]
        problem = databases.unusable(attached)
        problem = problem or (databases.unknown_column(layouts, unknown[0]) if unknown else None)
        counts = f"Tables: {len(found):,}. Tags: {sum(len(t.tags) for t in found.values()):,}."
        report.state = "ok" if found else "no_tables"
        report.message = f"Connected to {version}. {problem or counts}"
        return report

    def _table(self, layout: Layout, table: DatabaseTable | None) -> TableReport:
        report = TableReport(
            name=layout.full_name,
            columns=[ColumnReport(name=c.name, type=c.type, role=c.role) for c in layout.columns],
            problem=layout.problem,
            advice=layout.advice,
        )
        if table:
            report.rows, report.tags = table.rows, len(table.tags)
            report.first, report.last = (
                None if end is None else to_datetime(end, self._workspace.zone).isoformat()
                for end in (table.first, table.last)
            )
        return report


def _failure(error: TagtalkError) -> ConnectionReport:
    if isinstance(error, LoginRefused):
        return ConnectionReport(state="login", message=str(error))
    is_lost = isinstance(error, ConnectionLost)
    return ConnectionReport(state="unreachable" if is_lost else "failed", message=str(error))
