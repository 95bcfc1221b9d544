"""Raw SQL on a server. What runs is written afresh from the statement that was checked.

So a comment or a quote that the server would read differently from the parser hides nothing.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.raw_sql import SqlRefused, SqlRows, TooSlow, sql_columns
from tagtalk.sources import columns, raw_check, raw_rows
from tagtalk.sources.failures import retrying
from tagtalk.sources.raw_child import plain
from tagtalk.sources.raw_rows import Caps
from tagtalk.sources.server.engine import Engine, TimeLimit

_GRACE_SECONDS = 1  # for the server's own time limit to act first


@dataclass(frozen=True)
class RawSql:
    engine: Engine
    connection: Connection
    stored_zone: ZoneInfo
    zone: ZoneInfo
    stop: threading.Event
    caps: Caps = field(default_factory=Caps)

    def run(self, sql: str, catalog: Catalog) -> SqlRows:
        grammar = self.engine.dialect.grammar
        query, tables = raw_check.checked(sql, catalog, grammar)
        _make_plain(query)
        mentioned = {column.name for column in query.find_all(exp.Column)}
        shown = {table: self._columns(table, mentioned) for table in tables}
        runnable = query.copy()
        if grammar.dialect == "clickhouse":
            _put_on_the_clock(runnable, self.zone)
        for node, table in raw_check.tables_read(runnable, catalog, grammar):
            _call_by_alias(node, exp.var(f"({self._select(table, shown[table])})"))
        for node, table in raw_check.tables_read(query, catalog, grammar):
            _call_by_alias(node, exp.to_identifier(table.name, quoted=True))
        found = self.execute(runnable.sql(grammar.dialect, comments=False))
        return raw_rows.assembled(sql, query, tables, self.zone, found, shown.__getitem__)

    def execute(self, sql: str) -> dict[str, Any]:
        """The layers below the allow-list, which have to hold without it."""
        most = self.caps.rows
        names, rows = self._guarded(f"SELECT * FROM ({sql}) AS result LIMIT {most + 1}")
        self.caps.check_columns(names)
        found = {"columns": names, "rows": [list(map(plain, row)) for row in rows[:most]]}
        if len(rows) <= most:
            return found | {"total": len(rows)}
        with suppress(SqlRefused):  # the rows stand, even if counting the rest fails
            return found | {"total": self._guarded(f"SELECT count(*) FROM ({sql}) AS r")[1][0][0]}
        return found

    def _guarded(self, sql: str) -> tuple[list[str], Sequence[Sequence[Any]]]:
        # A read-only user may be unable to set a time limit, so there is one on this side too.
        seconds = self.caps.seconds
        over = TimeLimit(self.stop, seconds + _GRACE_SECONDS)
        try:
            return retrying(lambda: self.engine.guarded(sql, self.zone, seconds, over), over)
        except (SourceError, SqlRefused, Stopped):
            if self.stop.is_set():
                raise Stopped("Stopped.") from None
            if over.is_set():
                raise TooSlow(seconds) from None
            raise

    def _columns(self, table: Table, mentioned: set[str]) -> dict[str, str]:
        """Its own, and `time`, `tag` or `value` where the statement calls one of them that."""
        assert isinstance(table, DatabaseTable)
        withheld = columns.withheld(table.layout, self.connection)
        own = {c.name: c.name for c in table.layout.columns if c.name not in withheld}
        usual = sql_columns(table).items()
        return own | {name: column for name, column in usual if name in mentioned - own.keys()}

    def _select(self, table: Table, shown: dict[str, str]) -> str:
        assert isinstance(table, DatabaseTable)
        dialect, time, parts = self.engine.dialect, table.layout.time, []
        for name, stored in shown.items():
            sql = f"t.{dialect.identifier(stored)}"
            if stored == time.name and (time.is_time or name != stored):
                sql = dialect.on_the_clock(time, sql, self.stored_zone, self.zone)
            parts.append(f"{sql} AS {dialect.identifier(name)}")
        return f"SELECT {', '.join(parts)} FROM {dialect.table(table.layout)}"


def _call_by_alias(node: exp.Table, source: exp.Expr) -> None:
    """Reads from `source` instead, under the name that the rest of the statement uses."""
    if not node.alias:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    node.set("this", source)
    node.set("db", None)


def _make_plain(query: exp.Query) -> None:
    """Each table becomes a subquery, which has no schema and takes no FINAL or PREWHERE."""
    for node in list(query.walk()):
        if isinstance(node, exp.Column):
            node.set("db", None)
        elif isinstance(node, exp.Final):  # the layout adds it where it is needed
            node.replace(node.this)
        elif isinstance(node, exp.Select) and (early := node.args.get("prewhere")):
            node.set("prewhere", None)
            node.where(early.this, copy=False)


def _put_on_the_clock(query: exp.Query, zone: ZoneInfo) -> None:
    """A read-only user of ClickHouse cannot set the session's zone, so each call is given it."""
    name = exp.Literal.string(zone.key)
    now = f"now({name.sql('clickhouse')})"
    clocks = {"now": now, "today": f"toDate({now})", "yesterday": f"(toDate({now}) - 1)"}
    clocks |= {"currenttimestamp": now, "currentdate": clocks["today"]}
    for call in list(query.find_all(exp.Func)):
        function, count = raw_check.function_name(call), len(call.expressions)
        if function in clocks and not count:
            call.replace(exp.var(clocks[function]))
        elif (function, count) in (("todatetime", 1), ("todatetime64", 2)):
            call.append("expressions", name.copy())
