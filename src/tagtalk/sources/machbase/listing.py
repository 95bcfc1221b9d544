"""Neo's tag and log tables, their columns and their rollups, from its system tables."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tagtalk.domain.connection import Connection
from tagtalk.domain.imports import ColumnRole
from tagtalk.domain.layout import Column, ColumnKind, Layout
from tagtalk.sources.columns import given_roles, with_time
from tagtalk.sources.machbase.aggregating import Run
from tagtalk.sources.machbase.client import TABLES, Refused
from tagtalk.sources.machbase.rollups import Rollup
from tagtalk.sources.machbase.spelling import text
from tagtalk.sources.machbase.survey import Survey
from tagtalk.sources.machbase.terms import source_of
from tagtalk.sources.server.engine import Listed, Mark

_LOG, _TAG = 0, 6
_LOCAL = -1  # any other database of version 8.5 is a mounted backup
_ROW_ID = 65534
_NAME, _TIME, _SUMMARIZED, _METADATA = 0x08000000, 0x01000000, 0x02000000, 0x04000000
_ARRIVAL = "_ARRIVAL_TIME"
_TYPES: dict[int, tuple[ColumnKind, str]] = {
    4: ("integer", "short"),
    8: ("integer", "integer"),
    12: ("integer", "long"),
    104: ("integer", "ushort"),
    108: ("integer", "uinteger"),
    112: ("integer", "ulong"),
    16: ("float", "float"),
    20: ("float", "double"),
    5: ("text", "varchar"),
    6: ("instant", "datetime"),
    49: ("other", "text"),
    61: ("other", "json"),
}
_LIFE_SECONDS = 60  # of a table's definition, which seldom changes


@dataclass(frozen=True)
class _Definition:
    layout: Layout
    rollups: tuple[Rollup, ...]
    read_at: float


class Listing:
    def __init__(self, run: Run, connection: Connection) -> None:
        self._run, self._connection = run, connection
        self._definitions: dict[tuple[str, str, int], _Definition] = {}

    def tables(self) -> list[Listed]:
        found, definitions = [], {}
        for schema, name, number, kind, database in sorted(self._own_tables()):
            if kind not in (_LOG, _TAG) or not self._connection.wants(schema, name):
                continue
            known = self._definitions.get((schema, name, number))
            if not known or time.monotonic() > known.read_at + _LIFE_SECONDS:
                known = self._definition(Layout(schema, name), number, kind, database)
            definitions[schema, name, number] = known
            found.append(self._counted(known.layout, number))
        self._definitions = definitions
        return found

    def rollups(self, layout: Layout) -> tuple[Rollup, ...]:
        known = (
            d for key, d in self._definitions.items() if key[:2] == (layout.schema, layout.name)
        )
        return next((definition.rollups for definition in known), ())

    def _own_tables(self) -> list[list[Any]]:
        """Each with its owner, name, number, type and database."""
        rows = self._run(TABLES)
        if local := [row for row in rows if row[4] == _LOCAL]:
            return local
        with suppress(Refused):  # version 8.7 has several databases, and names them
            named = self._run(TABLES.replace(" FROM ", ", t.DATABASE_NAME FROM "))
            return [[f"{row[5]}.{row[0]}", *row[1:5]] for row in named]
        return rows

    def _counted(self, layout: Layout, number: int) -> Listed:
        try:
            [[rows]] = self._run(f"SELECT COUNT(*) FROM {source_of(layout)}")
        except Refused as error:
            return Listed(replace(layout, problem=str(error)), Mark())
        return Listed(layout, Mark(rows=rows, edits=str(number)))

    def _definition(self, layout: Layout, number: int, kind: int, database: int) -> _Definition:
        rows = self._run(
            "SELECT NAME, TYPE, LENGTH, ID, FLAG FROM M$SYS_COLUMNS "
            f"WHERE TABLE_ID={int(number)} AND DATABASE_ID={int(database)} ORDER BY ID"
        )
        flags = {name: flag or 0 for name, _, _, place, flag in rows if place != _ROW_ID}
        columns = [
            Column(name, *_TYPES.get(code, ("other", "binary data or an address")))
            for name, code, *_ in rows
            if name in flags and name[0] != "_"
        ]
        if kind == _TAG:
            layout = _tag_table(layout, columns, flags)
            return _Definition(layout, self._rollups(layout), time.monotonic())
        return _Definition(self._log_table(layout, columns), (), time.monotonic())

    def _log_table(self, layout: Layout, columns: list[Column]) -> Layout:
        """When a row arrived is its time only if it has none of its own, or the user says so."""
        own = replace(layout, columns=tuple(columns))
        whole = replace(own, columns=(*own.columns, Column(_ARRIVAL, "instant", "datetime")))
        if _ARRIVAL not in given_roles(whole, self._connection):
            with suppress(Refused):
                if not with_time(own, self._connection, Survey(self._run, own).any_value).problem:
                    return own
        return whole

    def _rollups(self, layout: Layout) -> tuple[Rollup, ...]:
        try:
            rows = self._run(
                "SELECT ROLLUP_TABLE, COLUMN_NAME, INTERVAL_TIME, EXT_TYPE, ENABLED "
                f"FROM V$ROLLUP WHERE ROOT_TABLE={text(layout.name)}"
            )
        except Refused:
            return ()
        return tuple(
            Rollup(str(column).upper(), interval * 1_000_000)
            for _, column, interval, _, is_enabled in rows
            if is_enabled and interval
        )


def _tag_table(layout: Layout, columns: list[Column], flags: dict[str, int]) -> Layout:
    """With one column of values each name is a tag. With several, each name has all of them."""

    def flagged(bit: int) -> list[Column]:
        return [column for column in columns if flags[column.name] & bit]

    free = [column for column in columns if column not in flagged(_NAME | _TIME | _METADATA)]
    values = [c for c in free if c.kind == "float" or c in flagged(_SUMMARIZED)]
    values = [column for column in values or free[:1] if column.is_number]
    if not any(column.is_time for column in flagged(_TIME)):
        return replace(layout, problem="Its base column is a distance, and not a time.")
    if not (values and flagged(_NAME)):
        return replace(layout, problem="Its values are not numbers.")
    roles: dict[Column, ColumnRole] = {flagged(_TIME)[0]: "time"}
    roles |= dict.fromkeys(values, "tag" if values[1:] else "value")
    roles[name := flagged(_NAME)[0]] = "label" if values[1:] else "name"
    cast = (
        replace(c, role=roles.get(c, "ignored"), splits_series=c is name and len(values) > 1)
        for c in columns
        if c in roles or c in free or c.kind == "text"  # a number in the metadata is no sample
        if c in roles or not c.is_time
    )
    return replace(layout, columns=tuple(cast))
