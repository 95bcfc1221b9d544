"""The `describe` operation: which tables, tags and labels there are, and what they cover."""

from itertools import product
from typing import Any

from tagtalk.analysis import phrases
from tagtalk.analysis.entries import MOST_LISTED
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import units
from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.request import Period
from tagtalk.domain.result import Cell, DataTable, Duration, Message, Result, Value

NAME_CHARACTERS = 800  # of names in the text; the table has the rest


def run(job: Job) -> Result:
    request, result = job.request, Result()
    chosen = [(table, tag) for table, tags in job.tags.items() for tag in tags]
    budget = NAME_CHARACTERS // min(len(job.tags), MOST_LISTED)
    if request.by_label:
        for table in list(job.tags)[:MOST_LISTED]:
            _label(job, table, table.labels_by_name[request.by_label], budget, result)
        return result
    if request.tags or request.labels or request.periods or request.conditions:
        if len(chosen) > 1:
            names = _names([tag.name for _, tag in chosen], NAME_CHARACTERS // 2)
            result.lines.append(Message("describe.matching", count=len(chosen), names=names))
        if len(chosen) <= MOST_LISTED // 3:
            result.lines += _tags(job, [Series(table, tag) for table, tag in chosen], result)
    else:
        if len(job.tags) > 1:
            result.lines.append(Message("describe.tables", count=len(job.tags), tags=len(chosen)))
        for table in list(job.tags)[: MOST_LISTED // 2]:
            result.lines += _table(job, table, budget)
        if len(job.tags) > MOST_LISTED // 2:
            result.lines.append(Message("more", count=len(job.tags) - MOST_LISTED // 2))
    rows = [_row(job, table, tag) for table, tag in chosen[: job.most_rows]]
    columns = ["table", "tag", "unit", "samples", "from", "to", "step", "min", "max"]
    result.tables.append(DataTable("tags", columns, rows, truncated=len(chosen) > job.most_rows))
    return result


def _names(names: list[str], budget: int) -> Value:
    fitting = 0
    while fitting < len(names) and (budget := budget - len(names[fitting]) - 2) >= 0:
        fitting += 1
    return phrases.some(names, max(1, fitting))


def _step(job: Job, series: Series) -> Value:
    if not series.step:
        return None
    tags = [series.tag] if series.tag else series.table.tags
    key = "describe.every" if any(tag.is_periodic for tag in tags) else "describe.irregular"
    hertz = job.fact(series, "rate", 1e9 / series.step, unit="Hz", query=None)
    if series.step < 1e9:
        return Message("describe.rate", step=Duration(series.step), rate=hertz)
    return Message(key, step=Duration(series.step, job.request.time_unit))


def _table(job: Job, table: Table, budget: int) -> list[Message]:
    if not table.rows:
        return [Message("sources.empty", name=table.name)]
    series = Series(table, None)
    lines = [
        Message(
            "describe.table",
            name=Message("describe.simulated", name=table.name) if table.simulated else table.name,
            count=job.fact(series, "rows", table.rows, query=None),
            first=job.moment(series.extent.start, series),
            last=job.moment(series.extent.end - 1, series),
            step=_step(job, series),
        )
    ]
    if not table.has_unnamed_tag:
        names = _names([tag.name for tag in table.tags], budget)
        lines.append(Message("describe.tags", count=len(table.tags), names=names))
    for label in table.labels[:3]:
        values = _names(sorted(label.values), budget // 8)
        lines.append(Message("describe.label", name=label.name, count=label.distinct, names=values))
    return lines


def _tags(job: Job, every: list[Series], result: Result) -> list[Message]:
    lines, lacking = [], []
    measures = ("first_time", "last_time", "min", "max")
    for series, period in product(every, job.periods):
        if rows := job.aggregate(job.selection(series, period), measures):
            lines.append(_tag(job, series, period, rows[0]))
        else:
            lacking.append(job.no_data(series, period))
    if not lines:
        raise lacking[0] if lacking else job.no_data(job.first_series)
    result.warnings += [reason.result.lines[0] for reason in lacking]
    return lines


def _tag(job: Job, series: Series, period: Period, row: dict[str, Any]) -> Message:
    return Message(
        "describe.tag",
        name=job.name(series),
        scope=job.scope(series, period),
        unit=job.unit(series) or Message("describe.no_unit"),
        count=job.fact(series, "count", row["count"], unit=None),
        first=job.moment(row["first_time"], series),
        last=job.moment(row["last_time"], series),
        step=_step(job, series),
        min=job.fact(series, "min", row["min"]),
        max=job.fact(series, "max", row["max"]),
    )


def _label(job: Job, table: Table, label: Label, budget: int, result: Result) -> None:
    series = Series(table, None)
    rows = [r for r in job.aggregate(job.selection(series), (), (label,)) if r["key0"] is not None]
    if not rows:
        raise job.no_data(series)
    result.lines.append(
        Message(
            "describe.values",
            name=label.name,
            scope=job.scope(series),
            count=job.fact(series, "distinct", len(rows)),
            names=_names([row["key0"] for row in rows], budget),
        )
    )
    listed = [[row["key0"], row["count"]] for row in rows[: job.most_rows]]
    result.tables.append(
        DataTable("labels", [label.name, "rows"], listed, len(rows) > job.most_rows)
    )


def _row(job: Job, table: Table, tag: Tag) -> list[Cell]:
    series = Series(table, tag)
    ends = [None if time is None else job.moment(time, series) for time in (tag.first, tag.last)]
    step = Duration(tag.step) if tag.step else None
    return [
        table.name,
        tag.name,
        units.unit_of(tag),
        tag.count,
        *ends,
        step,
        tag.minimum,
        tag.maximum,
    ]
