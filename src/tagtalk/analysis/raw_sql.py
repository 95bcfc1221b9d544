"""A raw query's rows as a result. A cell is a fact only if the data gave it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tagtalk.domain import units
from tagtalk.domain.catalog import Tag
from tagtalk.domain.raw_sql import Origin, SqlRows
from tagtalk.domain.request import LabelFilter, Period, Request
from tagtalk.domain.result import Cell, DataTable, Duration, Fact, Message, Result, Value
from tagtalk.domain.times import SECOND, Span, to_instant

MOST_CELLS_SAID = 12
_KEEP_THE_UNIT = frozenset({"value", "mean", "min", "max", "median", "pct", "std"})


def request_like(found: SqlRows) -> Request:
    """What the statement mentions, which may be more than it filters by."""
    labels = {
        label.name: values
        for table in found.tables
        for label in table.labels
        if (values := tuple(text for text in found.texts if text in label.values))
    }
    return Request(
        tables=tuple(table.name for table in found.tables),
        tags=tuple(dict.fromkeys(tag.name for tag in found.tags)),
        labels=tuple(LabelFilter(column=name, values=values) for name, values in labels.items()),
        periods=_periods(found),
    )


def _periods(found: SqlRows) -> tuple[Period, ...]:
    """Read from the statement's dates: an only one is taken as a bound if it is compared."""
    times = []
    for text in found.texts:
        with suppress(ValueError):
            if re.match(r"[12]\d{3}-", text):
                times.append(datetime.fromisoformat(text).replace(tzinfo=None))
    if len(set(times)) > 1:
        return (Period(start=min(times), end=max(times)),)
    sign = re.search(r"([<>]?)=?\s*[A-Za-z]*\s*'[12]\d{3}-", found.query)
    if not (times and sign):
        return ()
    start = None if sign[1] == "<" else times[0]
    end = {"<": times[0], ">": None}.get(sign[1], times[0] + timedelta(days=1))
    return (Period(start=start, end=end),)


def result_of(found: SqlRows, zone: ZoneInfo) -> Result:
    table = DataTable("sql", found.columns, found.rows, found.is_cut)
    result = Result(tables=[table] * bool(found.rows))
    shown = len(found.rows)
    if not found.rows:
        result.lines.append(Message("sql.empty"))
        result.outcome = "no_data"
    elif found.total is None and shown > 1:
        result.lines.append(Message("sql.limited", shown=shown))
    elif found.is_cut and shown > 1:
        total = Fact(found.total or 0, "rows", query=found.query)
        is_real = any(found.origins)
        result.lines.append(
            Message("sql.cut", count=total if is_real else total.value, shown=shown)
        )
    elif shown == 1 and len(found.columns) <= MOST_CELLS_SAID:
        cells = zip(found.columns, next(cells_of(found, zone)), strict=True)
        result.lines += [Message("sql.cell", name=name, value=_said(cell)) for name, cell in cells]
    else:
        result.lines.append(Message("sql.rows", count=shown))
    if found.rows and (names := constant_columns(found)):
        result.warnings.append(Message("sql.constants", names=names))
    return result


def constant_columns(found: SqlRows) -> list[str]:
    """The columns of numbers that did not come from the data alone."""
    return [
        name
        for place, name in enumerate(found.columns)
        if not found.origins[place] and any(isinstance(r[place], int | float) for r in found.rows)
    ]


def _said(cell: Cell | Fact) -> Value:
    return "NULL" if cell is None else cell


def cells_of(found: SqlRows, zone: ZoneInfo) -> Iterator[list[Cell | Fact]]:
    """Each row, with a fact in place of each number that can be traced to the data."""
    period = _span(found, zone)
    values = {value for table in found.tables for x in table.labels for value in x.values}
    filters = [f.values[0] for f in request_like(found).labels if len(f.values) == 1]
    for row in found.rows:
        texts = [cell for cell in row if isinstance(cell, str)]
        labels = tuple(dict.fromkeys([*filters, *(text for text in texts if text in values)]))
        cells: list[Cell | Fact] = list(row)
        for place, (cell, origin) in enumerate(zip(row, found.origins, strict=True)):
            if origin and isinstance(cell, int | float | Duration):
                table, tag = _subject(found, origin, texts)
                unit = units.unit_of(tag) if tag else None
                unit = unit if set(origin.statistic.split(" of ")) <= _KEEP_THE_UNIT else None
                cells[place] = Fact(
                    cell.length / SECOND if isinstance(cell, Duration) else cell,
                    origin.statistic,
                    "second" if isinstance(cell, Duration) else unit,
                    tag.name if tag else None,
                    table,
                    labels,
                    period,
                    query=found.query,
                )
        yield cells


def _span(found: SqlRows, zone: ZoneInfo) -> Span | None:
    if not (periods := _periods(found)) or not found.tables:
        return None
    start, end = periods[0].start, periods[0].end
    return Span(
        to_instant(start, zone) if start else min(table.first or 0 for table in found.tables),
        to_instant(end, zone) if end else max(table.last or 0 for table in found.tables) + 1,
    )


def _subject(found: SqlRows, origin: Origin, texts: list[str]) -> tuple[str | None, Tag | None]:
    """The table and the one tag that a cell is about, if that is clear."""
    homes = [t for t in found.tables if any(t.name.lower() == home for home, _ in origin.columns)]
    homes = homes or found.tables
    if len(homes) != 1:
        return None, None
    table, columns = homes[0], {column for _, column in origin.columns}
    if table.is_long:
        known = table.tags_by_name
        tags = [known[text] for text in texts if text in known] or found.tags
    else:
        tags = [tag for tag in found.tags if tag.name.lower() in columns]
    return table.name, tags[0] if len(tags) == 1 else None
