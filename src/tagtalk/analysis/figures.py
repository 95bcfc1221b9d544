"""Computes statistics: one set of figures per series, period and group."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from tagtalk.analysis import counting, groups
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain import units
from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.request import LabelFilter, Period, Request
from tagtalk.domain.result import CannotAnswer, Fact, Message
from tagtalk.domain.times import SECOND, Span

Row = dict[str, Any]
COUNTS = ("count", "share")
ADDITIVE = ("sum", "count", "integral", "increase")
NEED_ORDER = ("first", "last", "change")  # so each station or machine has its own
# Statistics that are worked out from the source's measures: which ones, and how.
_DERIVED: dict[str, tuple[tuple[str, ...], Callable[..., float | None]]] = {
    "median": (("p50",), lambda median: median),
    "count": (("marked",), lambda marked: marked),
    "share": (("marked", "whole"), lambda marked, whole: 100 * marked / whole),
    "change": (("first", "last"), lambda first, last: last - first),
    "p2p": (("min", "max"), lambda low, high: high - low),
    "peak": (("min", "max"), lambda low, high: max(-low, high)),
    "crest": (("min", "max", "rms"), lambda low, high, rms: max(-low, high) / rms if rms else None),
}
# And what the source is asked for in their place.
_NOT_FROM_SOURCE = {"whole": "count", "integral": "sum", "increase": "count"}
_TIMED = {"first": "first_time", "last": "last_time"}


@dataclass(slots=True)  # not frozen, which would slow the making of one for each bucket
class Figures:
    """The measures of one series in one period and time group."""

    series: Series
    period: Period
    slots: tuple[Slot, ...]
    row: Row
    query: str
    parts: "tuple[Figures, ...]" = ()  # those that were pooled to make these

    @property
    def count(self) -> int:
        return int(self.row["count"])

    def value(self, statistic: str) -> float | None:
        if statistic in _DERIVED:
            needs, derive = _DERIVED[statistic]
            value = derive(*(self.row[name] for name in needs))
        else:
            value = self.row[statistic]
        return value if value is not None and math.isfinite(value) else None

    def span(self, job: Job) -> Span:
        span = job.span(self.series, self.period)
        for slot in self.slots:
            if inner := slot.span(job.zone):
                span = Span(max(span.start, inner.start), min(span.end, inner.end))
        return span

    def fact(self, job: Job, statistic: str) -> Fact:
        """Of a statistic that has a value."""
        value = self.value(statistic)
        assert value is not None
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
    percentiles = [f"p{percent:.12g}" for percent in request.percentiles]
    named = [name for s in request.stats for name in (percentiles if s == "pct" else [s])]
    return list(dict.fromkeys(name for name in (*named, *percentiles) if name != "raw"))


def unit_of(job: Job, series: Series, statistic: str) -> str | None:
    unit = job.unit(series)
    if statistic == "integral":
        return integral_of(job, series)[0]
    if statistic == "sum" and units.total_of(units.unit_named(unit)):
        return None  # adding up kW does not give kW
    unitless = {"count": None, "crest": None, "kurtosis": None, "var": None, "share": "%"}
    return unitless.get(statistic, unit)


def integral_of(job: Job, series: Series) -> tuple[str | None, float]:
    """The unit of a rate's total over time, and what the sum of its samples is multiplied by."""
    rate = units.unit_named(job.unit(series))
    total = units.total_of(rate)
    if not (rate and total and series.step):
        raise CannotAnswer("clarify", Message("clarify.not_a_rate", tag=series.tag_name))
    total = job.total_units.get(total.dimension, total)
    return total.symbol, rate.scale * series.step / SECOND / total.scale


def compute(job: Job, statistics: Sequence[str], by_series: bool = False) -> list[Figures]:
    """With `by_series`, stations and machines are kept apart even if they are not compared."""
    request = job.request
    found: list[Figures] = []
    only_counts = set(statistics) <= set(COUNTS) and all(c.tag for c in request.conditions)
    counts_rows = only_counts and not request.tags and "tag" not in request.by
    for table, tags in job.tags.items():
        labels = job.compared_labels(table)
        if by_series or set(statistics) & set(NEED_ORDER):
            labels = list(dict.fromkeys([*labels, *splitting(table)]))
        for batch in [()] if counts_rows and len(tags) != 1 else _alike(job, table, tags):
            for period in dict.fromkeys(job.periods):
                found += _compute(job, table, batch, labels, period, statistics)
    if len({id(figures.series) for figures in found}) > 1:
        place = cache(job.place)
        found.sort(key=lambda figures: place(figures.series))
    return found


def _alike(job: Job, table: Table, tags: tuple[Tag, ...]) -> list[tuple[Tag, ...]]:
    """Tags that one query can serve, because their conversions and conditions are the same."""
    conditions = [*job.request.conditions, *filter(None, (period.when for period in job.periods))]
    is_converted = job.request.unit or any(condition.unit for condition in conditions)
    tested = {job.test(condition, Series(table, None)).tag for condition in conditions}
    names = {tag.name for tag in tested if tag}
    batches: dict[tuple[str | None, ...], list[Tag]] = {}
    for tag in tags:
        key = units.unit_of(tag) if is_converted else None, tag.name if tag.name in names else None
        batches.setdefault(key, []).append(tag)
    return [tuple(batch) for batch in batches.values()]


def _compute(
    job: Job,
    table: Table,
    tags: tuple[Tag, ...],
    labels: list[Label],
    period: Period,
    statistics: Sequence[str],
) -> Iterator[Figures]:
    first, span = Series(table, tags[0] if tags else None), job.whole_span(period)
    grid = groups.Grid(groups.time_keys(job.request), span, job.zone)
    if set(statistics) <= set(COUNTS):
        selection = counting.marking(job, first, period, span)
    else:
        selection = job.selection(first, period, span)
    if span.start == span.end:
        return
    streams = max(1, len(tags)) * math.prod(label.distinct for label in labels)
    measures = _measures(statistics, job.request.pooled)
    samples = sum(tag.count for tag in tags) or table.rows
    most = groups.MOST_GROUPS // (1 + len(set(measures)) // 5)  # each measure takes memory
    groups.refuse_too_many(grid.keys, span, streams, samples, most)
    rows = job.aggregate(replace(selection, tags=tags), measures, (*labels, *grid.keys))
    query = job.reader.queries[-1]
    if "share" in statistics:
        counting.add_wholes(job, first, period, replace(selection, tags=tags), labels, rows)
    pinned = [
        (wanted.column, wanted.values[0])
        for wanted in job.request.labels
        if _pins_series(wanted, table) and table.labels_by_name[wanted.column] not in labels
    ]

    # Many rows share each of these.
    @cache
    def series_of(tag: str, *values: str) -> Series:
        pairs = zip((label.name for label in labels), values, strict=True)
        return Series(table, table.tags_by_name[tag] if tags else None, (*pinned, *pairs))

    slots_of = cache(grid.slots)
    keys = [f"key{i}" for i in range(len(labels) + len(grid.keys))]
    for row in rows:
        group = tuple([row[key] for key in keys])
        values, times = group[: len(labels)], group[len(labels) :]
        if None in values:
            continue
        series = series_of(row["tag"], *values)
        if "integral" in statistics:
            row["integral"] = row["sum"] * integral_of(job, series)[1]
        yield Figures(series, period, slots_of(times), row, query)


def measures_of(statistic: str) -> tuple[str, ...]:
    return _DERIVED[statistic][0] if statistic in _DERIVED else (statistic,)


def _measures(statistics: Sequence[str], is_pooled: bool) -> tuple[str, ...]:
    names = [_NOT_FROM_SOURCE.get(name, name) for s in statistics for name in measures_of(s)]
    names += [_TIMED[name] for name in names if name in _TIMED]
    if is_pooled and {"std", "var"} & set(names):
        names += ["mean", "var"]
    return tuple(names)


def _pins_series(wanted: LabelFilter, table: Table) -> bool:
    splits = table.labels_by_name[wanted.column].splits_series
    return splits and len(wanted.values) == 1 and not wanted.exclude
