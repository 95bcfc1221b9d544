"""What a table's latest rows show: which columns tell its series apart, and the usual steps."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Layout
from tagtalk.ingest.cells.text import Integers
from tagtalk.ingest.vocabulary import names_asset
from tagtalk.sources.columns import given_roles

_MOST_CANDIDATES = 12  # of each kind

# In both functions, `rows` has the layout's columns under their own names: the time as int64
# nanoseconds, tags and values as doubles that are null when missing, and names as text.


def with_series(layout: Layout, connection: Connection, rows: pa.Table) -> Layout:
    """Marks the labels that split the rows. A tag of whole numbers that does so becomes one."""
    given = given_roles(layout, connection)
    labels = layout.having("label")[:_MOST_CANDIDATES]
    whole = [c for c in layout.having("tag") if c.kind == "integer" and c.name not in given]
    whole = sorted(whole, key=lambda column: not names_asset(column.name))[:_MOST_CANDIDATES]
    if not len(rows) or not (labels or whole):
        return layout
    import duckdb

    from tagtalk.ingest.series import Probe

    candidates = [Label(column.name, f"c{n}") for n, column in enumerate([*labels, *whole])]
    staged = {"time": rows[layout.time.name], "repeat_after": pa.repeat(0, len(rows))}
    for column in layout.having("name"):
        staged["name"] = rows[column.name]
    staged |= {label.column: rows[label.name] for label in candidates}
    tags = tuple(Tag(column.name, column.name) for column in layout.having("tag", "value"))
    table = Table("", tags, first=0, name_column="name" if "name" in staged else None)
    with duckdb.connect() as database:
        database.register("staged", pa.table(staged))
        probe = Probe(database, table, candidates)
        chosen = probe.splitting([], candidates[: len(labels)], candidates[len(labels) :])
    names = {label.name for label in chosen}
    columns = (
        replace(column, role="label", splits_series=True) if column.name in names else column
        for column in layout.columns
    )
    return replace(layout, columns=tuple(columns))


def usual_steps(layout: Layout, rows: pa.Table) -> tuple[int | None, dict[str, int | None]]:
    """The median time between two samples of one series: of any tag, and of each by its name."""
    names = [column.name for column in layout.having("name")]
    keys = names + [column.name for column in layout.columns if column.splits_series]
    rows = rows.sort_by([(name, "ascending") for name in (*keys, layout.time.name)])
    times = rows[layout.time.name].to_numpy()
    starts = np.zeros(len(rows), np.bool_)
    for key in keys:
        codes = pc.index_in(rows[key], rows[key].unique()).to_numpy()
        starts[1:] |= np.diff(codes) != 0
    series = np.cumsum(starts.astype(np.int64))
    places: dict[str, list[int] | Integers] = {}
    for column in layout.having("tag", "value"):
        present = np.flatnonzero(rows[column.name].is_valid().to_numpy())
        if not names:
            places[column.name] = present
            continue
        by_name = defaultdict(list)
        for place, name in zip(present, rows[names[0]].take(present).to_pylist(), strict=True):
            by_name[name].append(place)
        places |= by_name
    steps = {name: _median(series[own], times[own]) for name, own in places.items()}
    return _median(series, times), steps


def _median(series: Integers, times: Integers) -> int | None:
    """Of two middle steps the shorter, so that it is one that occurs."""
    steps = np.diff(times)[np.diff(series) == 0]
    steps = np.sort(steps[steps > 0])
    return int(steps[(len(steps) - 1) // 2]) if len(steps) else None
