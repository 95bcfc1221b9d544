"""ClickHouse's tables, as its system tables list them."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError
from tagtalk.domain.layout import Column, ColumnKind, Layout
from tagtalk.domain.times import DAY, SECOND
from tagtalk.sources.server.engine import INTEGER, TEXT, Listed, Mark, Runner

# Any other engine reaches outside, and reading one such as Kafka would use up its rows.
_KEEPS_ROWS = re.compile(r"\w*MergeTree|\w*Log|Memory|Distributed|View|Buffer|Merge")
_READ_IF_NAMED = re.compile(r"MaterializedView|PostgreSQL|MySQL|S3|File|Iceberg\w*|DeltaLake")
# Until its parts are merged, it still holds rows that have been replaced or cancelled.
_NEEDS_FINAL = re.compile(r"\w*(Replacing|Collapsing|Summing|Coalescing)MergeTree(\(.*?\))?")
_SHARD = re.compile(r"Distributed\([^,]+, *'?([^,']*)'?, *'?([^,')]+)")
_KINDS: dict[str, ColumnKind] = {
    r"DateTime.*": "instant",
    r"Date(32)?": "wall",
    r"B?Float\d+": "float",
    r"U?Int\d+": "integer",
    r"Decimal.*": "decimal",
    r"Bool": "boolean",
    r"String|FixedString.*|Enum.*|UUID|IPv[46]": "text",
    r".*": "other",
}


def tables(runner: Runner, connection: Connection) -> list[Listed]:
    """Those of the URL's database, and any that are named. With no database, those of all."""
    text = runner.engine.dialect.text
    where = "lower(database) NOT IN ('system', 'information_schema')"
    others = [name.partition(".")[0].lower() for name in connection.tables if "." in name]
    if connection.database or 0 < len(others) == len(connection.tables):
        wanted = ", ".join(map(text, [connection.database.lower(), *others]))
        where += f" AND lower(database) IN ({wanted})"
    columns = defaultdict(list)
    for database, table, *column in runner.rows(
        f"SELECT database, table, name, type, comment FROM system.columns WHERE {where} "
        "AND default_kind != 'EPHEMERAL' ORDER BY position",
        [TEXT] * 5,
    ):
        columns[database, table].append(_column(*column))
    rows = runner.rows(
        "SELECT database, name, engine, engine_full, toString(uuid), total_rows, total_bytes "
        f"FROM system.tables WHERE {where} AND NOT startsWith(name, '.') "
        "ORDER BY database != currentDatabase(), database, name",
        [TEXT] * 5 + [INTEGER] * 2,
    )
    shards = {
        (database, name): (local[1] or database, local[2])
        for database, name, _, definition, *_ in rows
        if (local := _SHARD.match(definition))
    }
    found, mutations = [], _mutations(runner, where)
    definitions = {(database, name): definition for database, name, _, definition, *_ in rows}
    for database, name, engine, _, identity, count, size in rows:
        if not connection.wants(database, name):
            continue
        key, is_named = (database, name), connection.names(database, name)
        layout = Layout(database, name, tuple(columns[key]))
        if _READ_IF_NAMED.fullmatch(engine) and not is_named:
            layout = replace(layout, problem=f"A {engine} table is read only if --table names it.")
        elif not (_KEEPS_ROWS.fullmatch(engine) or _READ_IF_NAMED.fullmatch(engine)):
            layout = replace(layout, problem=f"A {engine} table is never read.")
        elif key in shards.values() and not is_named:
            layout = replace(layout, problem="It is one shard of a Distributed table.")
        elif merging := _NEEDS_FINAL.match(_defined(runner, shards.get(key, key), definitions)):
            layout = _with_final(layout, *merging.groups(""))
        if engine in ("Distributed", "Buffer") and not layout.problem:
            count = _count(runner, replace(layout, modifier=""))
        version = f"{count} {size}" if engine.endswith("MergeTree") else None
        edits = f"{identity} {mutations.get(shards.get(key, key))}"
        found.append(Listed(layout, Mark(version, count, edits)))
    return found


def _mutations(runner: Runner, where: str) -> dict[tuple[str, str], str]:
    """A DELETE or an UPDATE leaves the number of rows as it was. Not every user may see these."""
    done = f"system.mutations WHERE {where} AND is_done"
    sql = f"SELECT database, table, max(mutation_id) FROM {done} GROUP BY 1, 2"
    with suppress(SourceError):
        return {row[:2]: row[2] for row in runner.rows(sql, [TEXT] * 3)}
    return {}


def _count(runner: Runner, layout: Layout) -> int | None:
    """Its parts have this in their books. A shard that is down is reported later."""
    with suppress(SourceError):
        sql = f"SELECT count() FROM {runner.engine.dialect.table(layout)}"
        return int(runner.rows(sql, [INTEGER])[0][0])
    return None


def _with_final(layout: Layout, kind: str, arguments: str) -> Layout:
    """The sign and the version by which its engine merges rows measure nothing."""
    own = re.findall(r"[(,] *`?(\w+)", arguments) if kind in ("Replacing", "Collapsing") else []
    columns = (
        replace(column, kind="other") if column.name in own and column.kind == "integer" else column
        for column in layout.columns
    )
    return replace(layout, columns=tuple(columns), modifier="FINAL")


def _defined(runner: Runner, key: tuple[str, str], known: dict[tuple[str, str], str]) -> str:
    """A table's engine, with its arguments."""
    if key in known:
        return known[key]
    database, name = map(runner.engine.dialect.text, key)
    sql = f"SELECT engine_full FROM system.tables WHERE database = {database} AND name = {name}"
    return next((engine for (engine,) in runner.rows(sql, [TEXT])), "")


def _column(name: str, spelt: str, comment: str) -> Column:
    wrapped = r"(?:LowCardinality\(|Nullable\(|SimpleAggregateFunction\(\w+, )(.*)\)"
    while inner := re.fullmatch(wrapped, spelt):
        spelt = inner[1]
    kind = next(kind for types, kind in _KINDS.items() if re.fullmatch(types, spelt, re.DOTALL))
    digits = re.match(r"DateTime64\((\d)", spelt)
    tick = DAY if kind == "wall" else SECOND // 10 ** int(digits[1] if digits else 0)
    return Column(name, kind, spelt, tick, comment or None)
