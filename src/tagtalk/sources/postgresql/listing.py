"""PostgreSQL's tables, as its catalog lists them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Column, ColumnKind, Layout
from tagtalk.domain.times import DAY
from tagtalk.ingest import vocabulary
from tagtalk.ingest.vocabulary import key
from tagtalk.sources.duckdb_sql import identifier
from tagtalk.sources.server.engine import Listed, Mark

Fetch = Callable[[str, Mapping[str, Any] | None], Sequence[Sequence[Any]]]
_TABLES = (files(__package__) / "tables.sql").read_text("utf-8")
_KINDS: dict[str, ColumnKind] = {
    "timestamp with time zone": "instant",
    **dict.fromkeys(("timestamp without time zone", "date"), "wall"),
    **dict.fromkeys(("double precision", "real"), "float"),
    **dict.fromkeys(("smallint", "integer", "bigint"), "integer"),
    "numeric": "decimal",
    "boolean": "boolean",
    "uuid": "text",
}


def tables(fetch: Fetch, connection: Connection) -> list[Listed]:
    rows = fetch(_TABLES, {"names": [*connection.tables, *map(str.lower, connection.tables)]})
    layouts = {
        (schema, name): Layout(schema, name, tuple(_column(*one) for one in columns or ()))
        for schema, name, columns, *_ in rows
    }
    found, lookups = {}, set()
    for schema, name, _, kind, is_part, snapshot, count, edits, indexes, references in rows:
        is_offered = connection.wants(schema, name) and not (is_part or kind == "f")
        if not (is_offered or connection.names(schema, name)):
            continue
        listed = Listed(layouts[schema, name], Mark(edits=edits))
        if kind not in "vf":  # else its rows are kept elsewhere
            mark = Mark(snapshot, count, edits)
            listed = Listed(listed.layout, mark, tuple(map(tuple, indexes or ())))
        for column, *target, target_column in references or ():
            other = layouts.get((target[0], target[1]))
            if other and (named := _with_names(listed, column, other, target_column, fetch)):
                listed = named
                lookups.add((other.schema, other.name))
        found[schema, name] = _with_whole_time(listed)
    for place in lookups & found.keys():
        if not connection.names(*place):
            layout = replace(found[place].layout, problem="It holds the names for another table.")
            found[place] = replace(found[place], layout=layout)
    return list(found.values())


def _column(name: str, type_name: str, category: str, comment: str | None) -> Column:
    kind = _KINDS.get(type_name, "text" if category in "SE" else "other")  # strings and enums
    return Column(name, kind, type_name, DAY if type_name == "date" else 1000, comment)


def _with_names(listed: Listed, column: str, other: Layout, to: str, fetch: Fetch) -> Listed | None:
    """Follows a foreign key, so that tag_id 17 is called what its row in `other` calls it."""
    layout, thing = listed.layout, re.sub(r"(?i)_?id$", "", column)
    own = {one.name for one in layout.columns}
    texts = {key(one.name): one for one in other.columns if one.kind == "text" and one.name != to}
    name = next(filter(None, map(texts.get, ("name", key(thing) + "name", key(thing)))), None)
    is_a_tag = key(thing) in vocabulary.NAME
    is_readable = column in own and any(one.name == to for one in other.columns)
    if not (name and is_readable and (is_a_tag or vocabulary.names_asset(thing))) or thing in own:
        return None
    about = vocabulary.UNIT | vocabulary.DESCRIPTION if is_a_tag else frozenset()
    added = {thing: name} | {
        c.name: c for k, c in texts.items() if k in about and c.name not in own
    }
    theirs = ", ".join(f"n.{identifier(c.name)} AS {identifier(new)}" for new, c in added.items())
    # Only the columns that may be read, and the number itself is then of no use but in raw SQL.
    ours = ", ".join(f"t.{identifier(one.name)}" for one in layout.columns)
    columns = [replace(one, kind="other") if one.name == column else one for one in layout.columns]
    columns += [replace(one, name=new) for new, one in added.items()]
    query = (
        f"SELECT {ours}, {theirs} FROM {_source(layout)} t LEFT JOIN {_source(other)} n "
        f"ON n.{identifier(to)} = t.{identifier(column)}"
    )
    # When a tag is renamed, all its rows have to be counted under the new name.
    pair = f"concat({identifier(to)}, ':', {identifier(name.name)})"
    [[names]] = fetch(f"SELECT sum(hashtext({pair})) FROM {_source(other)}", None)
    return Listed(
        replace(layout, columns=tuple(columns), query=query),
        replace(listed.mark, edits=f"{listed.mark.edits} {names}"),
        None if any(index[0] == column for index in listed.indexes or ()) else listed.indexes,
    )


def _with_whole_time(listed: Listed) -> Listed:
    """Joins a date to the time of day beside it, or all of a day's rows would be at midnight."""
    layout = listed.layout
    times = [column for column in layout.columns if column.is_time and _is_of_readings(column)]
    clocks = [
        column
        for column in layout.columns
        if column.type == "time without time zone" and _is_of_readings(column)
        if vocabulary.names_time(column.name) or key(column.name) in vocabulary.CLOCK
    ]
    if [column.type for column in times] != ["date"] or len(clocks) != 1:
        return listed
    date, clock = times[0].name, clocks[0].name
    whole = _column(f"{date} + {clock}", "timestamp without time zone", "D", None)
    ours = ", ".join(f"t.{identifier(column.name)}" for column in layout.columns)
    joined = f"t.{identifier(date)} + t.{identifier(clock)} AS {identifier(whole.name)}"
    query = f"SELECT {ours}, {joined} FROM {_source(layout)} t"
    return Listed(replace(layout, columns=(*layout.columns, whole), query=query), listed.mark)


def _is_of_readings(time: Column) -> bool:
    """As against the time at which a row was written."""
    return (vocabulary.SECONDARY_TIME | {"created"}).isdisjoint(vocabulary.header_words(time.name))


def _source(layout: Layout) -> str:
    name = f"{identifier(layout.schema)}.{identifier(layout.name)}"
    return f"({layout.query})" if layout.query else name
