"""Raw SQL on Neo. What runs is written afresh from the statement that was checked.

As on every other source, its dates and buckets are read on the user's clock, not on the server's.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.errors import Stopped
from tagtalk.domain.raw_sql import Grammar, SqlRefused, SqlRows, TooSlow, sql_columns
from tagtalk.domain.request import Length, TimeUnit
from tagtalk.domain.times import Span, to_datetime, to_instant
from tagtalk.sources import columns, raw_check, raw_rows
from tagtalk.sources.machbase.client import Client, Refused, Rows
from tagtalk.sources.machbase.clock import Clock
from tagtalk.sources.machbase.read_only import is_ambiguous, words
from tagtalk.sources.machbase.spelling import identifier, instant
from tagtalk.sources.machbase.terms import layout_of, source_of
from tagtalk.sources.raw_child import plain
from tagtalk.sources.raw_rows import Caps
from tagtalk.sources.server.engine import TimeLimit

# The parser would take these for another dialect's and rewrite them, so a prefix hides them.
_OWN = (
    "FIRST", "LAST", "SUMSQ", "NVL", "DECODE", "DATE_TRUNC", "DATE_BIN", "ROLLUP", "TO_DATE",
    "FROM_TIMESTAMP", "TO_TIMESTAMP", "PERCENTILE_CONT", "PERCENTILE_DISC", "QUANTILE",
    "APPROX_PERCENTILE", "VAR_POP", "SUBSTR", "INSTR",
)  # fmt: skip
_PREFIX = "MACHBASE_"
_GRAMMAR = Grammar("Machbase", "", "|".join(f"{_PREFIX}{n}".lower().replace("_", "") for n in _OWN))
_ON_THE_SERVERS_CLOCK = (exp.Year, exp.Month, exp.Day, exp.DayOfWeek, exp.Extract)
_UNITS: dict[str, TimeUnit] = {"sec": "second", "second": "second", "min": "minute"}
_UNITS |= {unit: unit for unit in ("minute", "hour", "day", "week", "month", "year")}
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")
_USUAL_FORMAT = "YYYY-MM-DD HH24:MI:SS"


@dataclass(frozen=True)
class RawSql:
    client: Client
    zone: ZoneInfo
    stop: threading.Event
    caps: Caps = field(default_factory=Caps)

    def run(self, sql: str, catalog: Catalog) -> SqlRows:
        query, tables = raw_check.checked(_prefixed(sql), catalog, _GRAMMAR)
        if query.find(*_ON_THE_SERVERS_CLOCK):
            raise SqlRefused("Machbase reads parts of dates in the server's zone. Use DATE_TRUNC.")
        shown = {table: self._columns(table) for table in tables}
        runnable = query.copy()
        self._place(runnable, catalog, shown)
        self._on_the_users_clock(runnable, tables)
        for node, table in raw_check.tables_read(query, catalog, _GRAMMAR):
            _read_from(node, exp.to_identifier(table.name, quoted=True))
        found = self._execute(_without_clauses(runnable))
        return raw_rows.assembled(sql, query, tables, self.zone, found, shown.__getitem__)

    def check_reach(self, sql: str, catalog: Catalog) -> None:
        """Raises SqlRefused unless SQL that is sent as it is, in a script, reads only `catalog`."""
        if is_ambiguous(sql):
            raise SqlRefused("A backslash before a quote, or a nested comment, cannot be checked.")
        for mark in reversed([word for word in words(sql) if word[0] == "?"]):
            sql = f"{sql[: mark.start()]} NULL {sql[mark.end() :]}"
        query, tables = raw_check.checked(_prefixed(sql), catalog, _GRAMMAR)
        for node, table in raw_check.tables_read(query, catalog, _GRAMMAR):
            if not node.db and layout_of(table).schema.rpartition(".")[2] != "SYS":
                raise SqlRefused(f"Name the table with its owner: {layout_of(table).full_name}.")
        self._place(query, catalog, {table: self._columns(table) for table in tables})

    def _columns(self, table: Table) -> dict[str, str]:
        """By each name that a statement may use, in lower case: `time`, `tag` and `value` too."""
        layout = layout_of(table)
        own = {column.name.lower(): column.name for column in layout.columns}
        return {name.lower(): column for name, column in sql_columns(table).items()} | own

    def _place(
        self, query: exp.Query, catalog: Catalog, shown: dict[Table, dict[str, str]]
    ) -> None:
        """Gives the tables their owners, and the columns their own names."""
        known = {name: column for names in shown.values() for name, column in names.items()}
        aliases = {alias.alias.lower() for alias in query.find_all(exp.Alias)}
        withheld = {
            name
            for table in shown
            for name in columns.withheld(layout_of(table), self.client.connection)
        }
        stars = [
            star for star in query.find_all(exp.Star) if not isinstance(star.parent, exp.Count)
        ]
        used = {known.get(column.name.lower()) for column in query.find_all(exp.Column)}
        if withheld and (stars or withheld & used):
            raise SqlRefused(f"{', '.join(sorted(withheld))} cannot be read. Name other columns.")
        for column in query.find_all(exp.Column):
            name = column.name.lower()
            if name in known and (
                name not in aliases or column.find_ancestor(exp.Alias, exp.Where)
            ):
                column.set("this", exp.Identifier(this=identifier(known[name]), quoted=False))
        qualifiers = {column.table.lower() for column in query.find_all(exp.Column)}
        for node, table in raw_check.tables_read(query, catalog, _GRAMMAR):
            _read_from(node, exp.var(source_of(layout_of(table))), node.name.lower() in qualifiers)

    def _on_the_users_clock(self, query: exp.Query, tables: list[Table]) -> None:
        for literal in list(query.find_all(exp.Literal)):
            if (
                literal.is_string
                and _DATE.fullmatch(literal.name)
                and (node := _date(literal, tables))
            ):
                try:
                    moment = to_instant(datetime.fromisoformat(literal.name), self.zone)
                except ValueError:
                    raise SqlRefused(f"{literal.name} is not a date.") from None
                node.replace(exp.var(instant(moment)))
        starts = [table.first for table in tables if table.first is not None]
        span = Span(
            min(starts, default=0), max((table.last or 0 for table in tables), default=0) + 1
        )
        for call in reversed(list(_calls(query, "DATE_TRUNC"))):
            unit, time, count = [*call.expressions, None, None, None][:3]
            number = count.name if count else "1"
            if unit and time and unit.name.lower() in _UNITS and number.isdecimal() and int(number):
                length = Length(count=int(number), unit=_UNITS[unit.name.lower()])
                call.replace(exp.var(Clock(_spelt(time), span, self.zone).bucket(length)))

    def _execute(self, query: exp.Query) -> dict[str, Any]:
        most, whole = self.caps.rows, _spelt(query)
        is_limited = isinstance(query, exp.Union) or query.args.get("limit")
        capped = f"SELECT * FROM ({whole})" if is_limited and not _is_small(query, most) else whole
        rows = self._timed(capped + f" LIMIT {most + 1}" * (not _is_small(query, most)))
        self.caps.check_columns(rows.columns)
        found = {
            "columns": rows.columns,
            "rows": [self._cells(row, rows) for row in rows.rows[:most]],
        }
        if len(rows.rows) <= most:
            return found | {"total": len(rows.rows)}
        with suppress(SqlRefused):  # the rows stand, even if counting the rest fails
            return found | {"total": self._timed(f"SELECT COUNT(*) FROM ({whole})").rows[0][0]}
        return found

    def _cells(self, row: list[Any], rows: Rows) -> list[Any]:
        return [
            plain(to_datetime(cell, self.zone) if kind == "datetime" and cell is not None else cell)
            for cell, kind in zip(row, rows.types, strict=True)
        ]

    def _timed(self, sql: str) -> Rows:
        try:
            return self.client.query(sql, stop=TimeLimit(self.stop, self.caps.seconds))
        except Refused as error:
            raise SqlRefused(f"Machbase refused it: {error.reason}") from None
        except Stopped:
            if self.stop.is_set():
                raise
            raise TooSlow(self.caps.seconds) from None


def _prefixed(sql: str) -> str:
    found = list(words(sql[: raw_check.MOST_CHARACTERS]))
    for name, after in reversed(list(pairwise(found))):
        if name[0].upper() in _OWN and after[0] == "(":
            sql = sql[: name.start()] + _PREFIX + sql[name.start() :]
    return sql


def _spelt(node: exp.Expr) -> str:
    """In Machbase's words where the parser's own differ."""
    node = exp.paren(node)
    for query in list(node.find_all(exp.Query)):
        limit, offset = query.args.get("limit"), query.args.get("offset")
        if limit and offset:
            limit.set("expression", exp.var(f"{offset.expression.sql()}, {limit.expression.sql()}"))
            query.set("offset", None)
    for negation in node.find_all(exp.Not):
        if not isinstance(negation.this, exp.Paren):
            negation.set("this", exp.paren(negation.this))
    for call in node.find_all(exp.Anonymous):
        call.set("this", call.name.upper().removeprefix(_PREFIX))
    return node.sql(comments=False)[1:-1]


def _without_clauses(query: exp.Query) -> exp.Query:
    """Version 8.5 has no WITH, so each clause is written where it is read."""
    if clauses := query.args.get("with_"):
        for clause in clauses.expressions:
            for node in list(query.find_all(exp.Table)):
                is_its_name = (
                    isinstance(node.this, exp.Identifier)
                    and node.name.lower() == clause.alias.lower()
                )
                if is_its_name and node.find_ancestor(exp.CTE) is not clause:
                    node.replace(clause.this.subquery(node.alias_or_name))
        query.set("with_", None)
    return query


def _read_from(node: exp.Table, source: exp.Expr, keeps_its_name: bool = True) -> None:
    if keeps_its_name and not node.alias:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    node.set("this", source)
    node.set("db", None)
    node.set("catalog", None)


def _date(literal: exp.Literal, tables: list[Table]) -> exp.Expr | None:
    """What stands for a time, as against a tag or a label that is named after a day."""
    parent = literal.parent
    if isinstance(parent, exp.Cast):
        return parent
    if isinstance(parent, exp.Anonymous) and parent.name.upper() == f"{_PREFIX}TO_DATE":
        is_usual = all(
            _USUAL_FORMAT.startswith(form.name.upper()) for form in parent.expressions[1:]
        )
        return parent if is_usual else None
    texts = {identifier(c.name) for t in tables for c in layout_of(t).columns if not c.is_time}
    compared = [column.name for column in parent.find_all(exp.Column)] if parent else []
    return literal if isinstance(parent, exp.Predicate) and texts.isdisjoint(compared) else None


def _calls(query: exp.Query, name: str) -> Iterator[exp.Anonymous]:
    return (call for call in query.find_all(exp.Anonymous) if call.name.upper() == _PREFIX + name)


def _is_small(query: exp.Query, most: int) -> bool:
    limit = query.args.get("limit")
    return bool(limit and limit.expression.name.isdecimal() and int(limit.expression.name) <= most)
