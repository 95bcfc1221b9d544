"""Appends a newer export to a table without doubling the rows that they share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tagtalk.domain.catalog import Table, Tag
from tagtalk.ingest.cells.units import same_unit
from tagtalk.ingest.engine import Connection, numbers, parquet_rows, run
from tagtalk.ingest.problems import Unsettled, counted, listed, quoted
from tagtalk.ingest.series import series_columns


@dataclass(frozen=True)
class Merged:
    table: Table
    query: str
    changes_anything: bool
    notes: list[str]


def stored_columns(table: Table) -> list[str]:
    names = [table.name_column] if table.name_column else []
    values = dict.fromkeys(tag.column for tag in table.tags)
    return [*names, *(label.column for label in table.labels), *values]


def merge(connection: Connection, old: Table, new: Table, tell: Callable[[float], None]) -> Merged:
    """Combine an earlier table with the view `incoming`.

    Rows are the same if they have the same series and time. Where a time repeats, its first row
    in one is matched with its first in the other, and so on.
    """
    # A column that was empty so far became a tag, and may now turn out to be a label.
    old = replace(
        old, tags=tuple(t for t in old.tags if t.count or t.name not in new.labels_by_name)
    )
    table = _combined(old, new)
    connection.execute(
        f"CREATE VIEW earlier AS SELECT time, {', '.join(stored_columns(old))}, position "
        f"FROM ({parquet_rows(old.files[0])})"
    )
    keys = [*series_columns(table), "time"]
    in_old, in_new = set(stored_columns(old)), set(stored_columns(new))
    others = [column for column in stored_columns(table) if column not in keys]
    shared = [column for column in others if column in in_old and column in in_new]
    overlap = (
        f"time BETWEEN make_timestamp_ns({max(old.first or 0, new.first or 0)}) "
        f"AND make_timestamp_ns({min(old.last or 0, new.last or 0)})"
    )
    numbered = (
        f"SELECT *, row_number() OVER (PARTITION BY {', '.join(keys)} ORDER BY position) AS nth"
    )
    values = [
        f"coalesce(n.{c}, o.{c}) AS {c}" if c in in_old and c in in_new else c
        for c in stored_columns(table)
    ]
    changed = "".join(f", (o.{c} <> n.{c})::INT" for c in shared)
    filled = "".join(
        f", (n.{c} IS NOT NULL AND {f'o.{c} IS NULL' if c in in_old else 'true'})::INT"
        for c in others
        if c in in_new
    )
    run(
        connection,
        f"""CREATE TEMP TABLE paired AS
        SELECT coalesce(n.time, o.time) AS time, {", ".join(values)},
            coalesce(o.position, n.position + {old.rows}) AS position, o.position IS NULL AS added,
            list_sum([0{changed}]) AS changed, list_sum([0{filled}]) AS filled
        FROM ({numbered} FROM earlier WHERE {overlap}) o
        FULL JOIN ({numbered} FROM incoming WHERE {overlap}) n ON o.nth = n.nth
            AND {" AND ".join(f"o.{key} IS NOT DISTINCT FROM n.{key}" for key in keys)}""",
        tell,
    )
    added, replaced, gaps_filled, overlapping = numbers(
        connection,
        "SELECT count_if(added), sum(changed), sum(filled) FILTER (NOT added), "
        f"(SELECT count(*) FROM incoming WHERE {overlap}) FROM paired",
    )
    known = overlapping - added
    notes = []
    if known:
        notes.append(f"Found {counted(known, 'row')} in the table already, and kept one of each.")
    if replaced:
        notes.append(
            f"Replaced {counted(replaced, 'earlier value')} that this file gives otherwise."
        )
    if gaps_filled:
        notes.append(f"Filled in {counted(gaps_filled, 'value')} that earlier rows lacked.")
    if fresh := [quoted(tag.name) for tag in table.tags[len(old.tags) :]]:
        notes.append(f"New in this table: {listed(fresh)}.")
    if old.zone != new.zone:
        notes.append(f"Earlier rows were imported with the zone {old.zone}, these with {new.zone}.")
    query = f"""SELECT * EXCLUDE (added, changed, filled) FROM paired
        UNION ALL BY NAME SELECT * FROM earlier WHERE NOT ({overlap})
        UNION ALL BY NAME SELECT * REPLACE (position + {old.rows} AS position)
            FROM incoming WHERE NOT ({overlap})"""
    return Merged(
        table, query, known < new.rows or bool(replaced or gaps_filled) or table != old, notes
    )


def _combined(old: Table, new: Table) -> Table:
    if old.is_long != new.is_long:
        shapes = {True: "one row for each tag and time", False: "a column for each tag"}
        raise _mismatch(old, f"it has {shapes[old.is_long]}, and this file {shapes[new.is_long]}")
    for one, other in ((old, new), (new, old)):
        for label in one.labels:
            if label.name in other.tags_by_name and not other.is_long:
                raise _mismatch(
                    old, f"{quoted(label.name)} is a label in one and a tag in the other"
                )
            if label.splits_series and label.name not in other.labels_by_name:
                raise _mismatch(old, f"only one of them has a series for each {quoted(label.name)}")
    tags = dict(old.tags_by_name)
    for tag in new.tags:
        tags[tag.name] = _combined_tag(old, tags[tag.name], tag) if tag.name in tags else tag
    labels = dict(old.labels_by_name)
    for label in new.labels:
        before = labels.get(label.name, label)
        splits = before.splits_series or label.splits_series
        labels[label.name] = replace(before, splits_series=splits)
    return replace(old, tags=tuple(tags.values()), labels=tuple(labels.values()))


def _combined_tag(table: Table, old: Tag, new: Tag) -> Tag:
    if old.unit and new.unit and not same_unit(old.unit, new.unit):
        raise _mismatch(table, f"{quoted(old.name)} is in {old.unit} there and in {new.unit} here")
    if old.states and not new.states:
        raise _mismatch(table, f"{quoted(old.name)} holds words there and numbers here")
    description = new.description or old.description
    return replace(old, unit=old.unit or new.unit, description=description, states=new.states)


def _mismatch(table: Table, reason: str) -> Unsettled:
    return Unsettled(
        f"It cannot be appended to the table {quoted(table.name)}: {reason}. Give another name "
        "with --table, or drop the earlier rows with --replace.",
        "table",
    )
