"""Where a request's data is in Neo: in the table that it came from, or in one that is assumed."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from tagtalk.analyst.desk import Desk
from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.layout import Column, DatabaseTable, Layout
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.result import Message
from tagtalk.sources.combined import Combined

if TYPE_CHECKING:
    from tagtalk.sources.machbase.source import MachbaseSource


def servers(desk: Desk) -> "list[MachbaseSource]":
    """Every Neo that this chat is connected to."""
    attached = desk.source.databases if isinstance(desk.source, Combined) else ()
    own = (database for where, database in attached if where.scheme.startswith("machbase"))
    return cast("list[MachbaseSource]", list(own))


def server_of(table: Table, desk: Desk) -> "MachbaseSource | None":
    source = table.source if isinstance(table, DatabaseTable) else None
    return next((neo for neo in servers(desk) if str(neo.connection) == source), None)


@dataclass(frozen=True)
class Place:
    table: Table  # as Neo has it
    assumption: Message | None = None

    @classmethod
    def assumed(cls, table: Table, needs_whole_rows: bool) -> "Place":
        """A tag table, which is how Neo keeps samples, unless whole rows are needed."""
        is_long = table.is_long or not needs_whole_rows
        taken = {"TIME", "NAME", "VALUE"} if is_long else {"TIME"}
        tags = tuple(
            replace(tag, column="VALUE" if is_long else _column(tag.name, taken))
            for tag in table.tags
        )
        labels = tuple(replace(x, column=_column(x.name, taken)) for x in table.labels)
        columns = [Column("NAME", "text", role="name")] * is_long
        columns.append(Column("TIME", "instant", role="time"))
        columns += [Column(name, "float") for name in dict.fromkeys(tag.column for tag in tags)]
        columns += [Column(label.column, "text") for label in labels]
        layout = Layout("", _column(table.name, set()), tuple(columns))
        placed = DatabaseTable(
            table.name,
            tags,
            labels,
            table.rows,
            name_column="NAME" if is_long else None,
            layout=layout,
        )
        names = [column.name for column in columns]
        key = "tql.assumed_tag_table" if is_long else "tql.assumed_log_table"
        return cls(placed, Message(key, table=layout.name, columns=names[:12]))

    def of(self, selection: Selection) -> Selection:
        def moved(rules: Filter) -> Filter:
            tests = (
                replace(test, tag=self._tag(test.tag), table=self.table)
                if test.tag and test.table and test.table.name == self.table.name
                else test
                for test in rules.tests
            )
            return replace(rules, tests=tuple(tests))

        return replace(
            selection,
            table=self.table,
            tags=tuple(map(self._tag, selection.tags)),
            where=moved(selection.where),
            marked=selection.marked and moved(selection.marked),
        )

    def _tag(self, tag: Tag) -> Tag:
        return self.table.tags_by_name[tag.name]


def _column(name: str, taken: set[str]) -> str:
    spelt = re.sub(r"\W+", "_", name.upper()).strip("_") or "C"
    while spelt in taken:
        spelt += "_"
    taken.add(spelt)
    return spelt
