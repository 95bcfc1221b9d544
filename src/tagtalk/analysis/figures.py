"""Computes statistics: one set of figures per series, period and group."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tagtalk.analysis import groups
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import units
from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import LabelFilter, Period, Request
from tagtalk.domain.result import CannotAnswer, Fact, Message
from tagtalk.domain.times import SECOND, Span

Row = dict[str, Any]
COUNTS = ("count", "share")
NEED_ORDER = ("first", "last", "change", "integral")  # so they cannot pool several series
# Statistics that are worked out from the source's measures: which ones, and how.
_DERIVED: dict[str, tuple[tuple[str, ...], Callable[..., float | None]]] = {
    "median": (("p50",), lambda median: median),
    "count": (("marked",), lambda marked: marked),
    "share": (("marked", "count"), lambda marked, count: 100 * marked / count),
    "change": (("first", "last"), lambda first, last: last - first),
    "p2p": (("min", "max"), lambda low, high: high - low),
    "peak": (("min", "max"), lambda low, high: max(-low, high)),
    "crest": (("min", "max", "rms"), lambda low, high, rms: max(-low, high) / rms if rms else None),
    "integral": (("sum",), lambda total: total),
}
_TIMED = {"first": "first_time", "last": "last_time"}


@dataclass(frozen=True)
class Figures:
    """The measures of one series in one period and time group."""

    series: Series
    period: Period
    slots: tuple[Slot, ...]
    row: Row
    query: str

    @property
    def count(self) -> int:
        return int(self.row["count"])

    def value(self, statistic: str) -> float | None:
        needs, derive = _DERIVED.get(statistic, ((statistic,), lambda value: value))
        value: float | None = derive(*(self.row[name] for name in needs))
        if value is None or not math.isfinite(value):
            return None
        return value * float(self.row["per_sum"]) if statistic == "integral" else value

    def span(self, job: Job) -> Span:
        span = job.span(self.series, self.period)
        for slot in self.slots:
            if inner := slot.span(job.zone):
                span = Span(max(span.start, inner.start), min(span.end, inner.end))
        return span

    def fact(self, job: Job, statistic: str) -> Fact | None:
        if (value := self.value(statistic)) is None:
            return None
        return job.fact(
            self.series,
            statistic,
            value,
            unit=unit_of(job, self.series, statistic),
            period=self.span(job),
            time=self.row.get(_TIMED.get(statistic, "")),
            rows=self.count,
            query=self.query,
        )


def statistics_of(request: Request) -> list[str]:
    """The request's statistics in order, with each percentile as its own: p95."""
    percentiles = [f"p{percent:g}" for percent in request.percentiles]
    named = [name for s in request.stats for name in (percentiles if s == "pct" else [s])]
    return list(dict.fromkeys(name for name in (*named, *percentiles) if name != "raw"))


def unit_of(job: Job, series: Series, statistic: str) -> str | None:
    unit = job.unit(series)
    if statistic == "integral":
        return _integral(job, series)[0]
    if statistic == "sum" and units.total_of(units.unit_named(unit)):
        return None  # adding up kW does not give kW
    unitless = {"count": None, "crest": None, "kurtosis": None, "var": None, "share": "%"}
    return unitless.get(statistic, unit)


def _integral(job: Job, series: Series) -> tuple[str | None, float]:
    """The unit of a rate's total over time, and what the sum of its samples is multiplied by."""
    rate = units.unit_named(job.unit(series))
    total = units.total_of(rate)
    if not (rate and total and series.step):
        raise CannotAnswer("clarify", Message("clarify.not_a_rate", tag=series.tag_name))
    wanted = units.unit_named(job.request.unit)
    total = wanted if wanted and wanted.dimension == total.dimension else total
    return total.symbol, rate.scale * series.step / SECOND / total.scale


def compared_labels(job: Job, table: Table, statistics: Sequence[str]) -> list[Label]:
    """The label columns that get a figure per value."""
    request = job.request
    names = [request.by_label] if "label" in request.by and request.by_label else []
    splitting = [label.name for label in table.labels if label.splits_series]
    if "label" in request.by and not names and len(job.tags) == 1:
        names = splitting or [label.name for label in table.labels[:1]]
    if any(statistic in NEED_ORDER for statistic in statistics):
        names += splitting
    for wanted in request.labels:
        if not wanted.exclude and len(wanted.values) > 1 and not request.pooled:
            names.append(wanted.column)
    return [table.labels_by_name[name] for name in dict.fromkeys(names)]


def compute(job: Job, statistics: Sequence[str]) -> list[Figures]:
    found: list[Figures] = []
    counts_rows = not job.request.tags and "tag" not in job.request.by
    counts_rows &= set(statistics) <= set(COUNTS) and all(c.tag for c in job.request.conditions)
    for table, tags in job.tags.items():
        for batch in [()] if counts_rows and len(tags) > 1 else _alike(job, table, tags):
            for period in job.periods:
                found += _compute(job, table, batch, period, statistics)
    order = {(t, tag.name): i for t, tags in job.tags.items() for i, tag in enumerate(tags)}
    tables = {table: i for i, table in enumerate(job.tags)}
    named = {value: i for f in job.request.labels for i, value in enumerate(f.values)}

    def place(figures: Figures) -> tuple[Any, ...]:
        series = figures.series
        tag = order[series.table, series.tag.name] if series.tag else 0
        labels = [(named.get(value, 0), value) for _, value in series.labels]
        return tables[series.table], tag, labels

    return sorted(found, key=place)


def _alike(job: Job, table: Table, tags: tuple[Tag, ...]) -> list[tuple[Tag, ...]]:
    """Tags that one query can serve, because their conversions and conditions are the same."""
    request = job.request
    if not (request.unit or request.conditions):
        return [tags]
    tested = {condition.tag for condition in request.conditions}
    batches: dict[tuple[str | None, ...], list[Tag]] = {}
    for tag in tags:
        key = (units.unit_of(tag), tag.name if tag.name in tested else None)
        batches.setdefault(key, []).append(tag)
    return [tuple(batch) for batch in batches.values()]


def _compute(
    job: Job, table: Table, tags: tuple[Tag, ...], period: Period, statistics: Sequence[str]
) -> Iterator[Figures]:
    labels, keys = compared_labels(job, table, statistics), groups.time_keys(job.request)
    span = job.span(Series(table, None), period)
    selection = replace(
        job.selection(Series(table, tags[0] if tags else None), period, span), tags=tags
    )
    if set(statistics) & set(COUNTS):
        selection = _marking(job, selection, labels)
    if span.start == span.end:
        return
    streams = max(1, len(tags)) * math.prod(label.distinct for label in labels)
    groups.refuse_too_many(keys, span, streams, sum(tag.count for tag in tags) or table.rows)
    measures = [name for s in statistics for name in _DERIVED.get(s, ((s,),))[0]]
    measures += [_TIMED[statistic] for statistic in statistics if statistic in _TIMED]
    if job.request.pooled and "mean" in measures:
        measures.append("sum")
    pinned = [
        (wanted.column, wanted.values[0])
        for wanted in job.request.labels
        if _pins_series(wanted, table) and wanted.column not in [x.name for x in labels]
    ]
    rows = job.aggregate(selection, tuple(measures), (*labels, *keys))
    for row in rows:
        values = [(label.name, row[f"key{i}"]) for i, label in enumerate(labels)]
        if any(value is None for _, value in values):
            continue
        series = Series(table, table.tags_by_name.get(row["tag"]), (*pinned, *values))
        slots = tuple(Slot(key, row[f"key{len(labels) + i}"]) for i, key in enumerate(keys))
        if "integral" in statistics:
            row["per_sum"] = _integral(job, series)[1]
        yield Figures(series, period, slots, row, job.reader.queries[-1])


def _pins_series(wanted: LabelFilter, table: Table) -> bool:
    splits = table.labels_by_name[wanted.column].splits_series
    return splits and len(wanted.values) == 1 and not wanted.exclude


def _marking(job: Job, selection: Selection, compared: list[Label]) -> Selection:
    """Count what passes instead of filtering by it, so that "none" is an answer, not "no data".

    In "the share of X > 5 while Y is on", the test on X is counted and the one on Y filters.
    """
    where = selection.where
    if len(set(statistics_of(job.request)) - set(COUNTS)):
        return replace(selection, marked=Filter())
    own = tuple(test for test in where.tests if test.tag is None or test.tag in selection.tags)
    counted = own or where.tests
    if counted:
        rest = tuple(test for test in where.tests if test not in counted)
        return replace(selection, where=replace(where, tests=rest), marked=Filter(tests=counted))
    labels = selection.table.labels_by_name
    states = tuple(
        wanted
        for wanted in where.labels
        if labels[wanted.column] not in compared and not labels[wanted.column].splits_series
    )
    others = tuple(wanted for wanted in where.labels if wanted not in states)
    return replace(selection, where=replace(where, labels=others), marked=Filter(labels=states))
