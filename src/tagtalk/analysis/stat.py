"""The `stat` operation: statistics, alone, in groups, ranked or compared."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tagtalk.analysis import (
    group_charts,
    phrases,
    quality,
    ranking,
    readings,
    special_charts,
    trend,
)
from tagtalk.analysis.figures import COUNTS, Figures, compute, statistics_of
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.naming import Naming
from tagtalk.analysis.ranking import MOST_LISTED, Entry
from tagtalk.domain import calendar, units
from tagtalk.domain.query import Test
from tagtalk.domain.result import MOST_ROWS, DataTable, Fact, Message, Result, Value
from tagtalk.domain.times import Span

MOST_LABELS_SAID = 3


def run(job: Job) -> Result:
    request = job.request
    statistics = statistics_of(request)
    is_ranked = bool(request.top or request.bottom)
    is_grouped = bool(request.by or request.every)
    if not (statistics or is_grouped) or (is_grouped and request.view in special_charts.BY_VIEW):
        return readings.run(job)
    statistics = _with_totals_over_time(job, statistics or ["mean"])
    found = compute(job, statistics)
    if not found:
        table, tags = next(iter(job.tags.items()))
        raise job.no_data(Series(table, tags[0] if request.tags or len(tags) == 1 else None))
    result = Result(rows=sum(figures.count for figures in found))
    told = entries = _entries(job, found, statistics, result)
    if len(found) == 1 and not (is_grouped or request.having):
        _tell_one(job, found[0], statistics, result)
    elif not entries:
        result.lines.append(Message("stat.undefined"))
    else:
        what = [phrases.statistic(name) for name in statistics[: 1 if is_ranked else None]]
        told = ranking.tell(job, entries, what, result)
        if not (is_ranked or request.having or request.across):
            _compare(job, found, statistics, result)
        if request.pooled:
            _combine(job, found, statistics, result)
        result.tables.append(_table(job, found, told, statistics))
        _warn_of_part_buckets(job, told if is_ranked else [], statistics, result)
    _say_what_is_missing(job, found, result)
    _say_what_is_pooled(job, found, result)
    if "integral" in statistics:
        result.assumptions.append(Message("assume.integral"))
    quality.warn(job, [(f.series, f.period) for f in found], statistics, result)
    if entries and (is_grouped or request.view == "bar") and (request.view or job.illustrate):
        # A chart that was asked for shows what was said; an illustration shows it in context.
        shown = (told if request.view else None) or entries
        result.charts += group_charts.draw(job, shown, phrases.statistic(statistics[0]))
    elif request.view or (job.illustrate and not set(statistics) & set(COUNTS)):
        result.charts += trend.draw(job, result)
    return result


def _with_totals_over_time(job: Job, statistics: list[str]) -> list[str]:
    """The total of a rate such as kW or m³/h is its integral, so that is given with the sum."""
    if "sum" not in statistics:
        return statistics
    every = [Series(table, tag) for table, tags in job.tags.items() for tag in tags]
    if not all(s.step and units.total_of(units.unit_named(job.unit(s))) for s in every):
        return statistics
    place = statistics.index("sum") + bool(job.request.having)
    return list(dict.fromkeys([*statistics[:place], "integral", *statistics[place:]]))


def _entries(
    job: Job, found: list[Figures], statistics: Sequence[str], result: Result
) -> list[Entry]:
    def text(figures: Figures) -> Value:
        values = [_said(job, figures, name, result) for name in statistics]
        if len(statistics) == 1:
            return values
        return [
            Message("stat.named", stat=phrases.statistic(name), value=value)
            for name, value in zip(statistics, values, strict=True)
        ]

    return [
        Entry(
            f.series,
            f.period,
            f.slots,
            value,
            partial(_fact, job, f, statistics[0]),
            partial(text, f),
        )
        for f in found
        if (value := f.value(statistics[0])) is not None
    ]


def _fact(job: Job, figures: Figures, statistic: str) -> Fact:
    fact = figures.fact(job, statistic)
    assert fact, "an entry is made only for a figure that exists"
    return fact


def _tell_one(job: Job, figures: Figures, statistics: Sequence[str], result: Result) -> None:
    about: dict[str, Value] = {
        "subject": job.name(figures.series),
        "scope": job.scope(figures.series, figures.period),
    }
    if set(statistics) <= set(COUNTS):
        count, share = figures.fact(job, "count"), figures.fact(job, "share")
        is_partial = job.request.conditions or figures.value("count") != figures.count
        key = (
            "stat.matching" if is_partial else "stat.samples" if figures.series.tag else "stat.rows"
        )
        extra: dict[str, Value] = {"total": figures.count, "share": share} if is_partial else {}
        result.lines.append(Message(key, count=count, **extra, **about))
    elif len(statistics) == 1:
        value = _said(job, figures, statistics[0], result)
        stat = phrases.statistic(statistics[0])
        result.lines.append(Message("stat.single", stat=stat, value=value, **about))
    else:
        result.lines.append(Message("stat.heading", **about))
        result.lines += [
            Message("stat.item", stat=phrases.statistic(s), value=_said(job, figures, s, result))
            for s in statistics
        ]


def _said(job: Job, figures: Figures, statistic: str, result: Result) -> Message:
    """The figure in bold; a single reading also says when and where it occurred."""
    fact, series = figures.fact(job, statistic), figures.series
    if fact is None:
        return Message("stat.undefined_value")
    details: list[Value] = []
    if statistic in ("min", "max") and (not figures.slots or job.request.top or job.request.bottom):
        fact, details = _located(job, figures, fact)
    if (
        series.tag
        and statistic in ("first", "last")
        and fact.value in range(len(series.tag.states))
    ):
        details.append(series.tag.states[int(fact.value)])
    if fact.time is not None and not (
        figures.slots and job.moment(fact.time, series).precision == "day"
    ):
        details.insert(0, job.moment(fact.time, series))
    if fact.time is not None and result.focus is None:
        day = calendar.edges(Span(fact.time, fact.time + 1), "day", job.zone)
        result.focus = Span(day[0], day[1])
    return Message("stat.value_at" if details else "stat.value", value=fact, details=details)


def _located(job: Job, figures: Figures, fact: Fact) -> tuple[Fact, list[Value]]:
    """Find the first sample with this value, its labels, and how many share the value."""
    if any(isinstance(slot.key, str) for slot in figures.slots):
        return fact, []
    series = figures.series
    selection = job.selection(series, figures.period, figures.span(job))
    stored = fact.value
    if (selection.scale, selection.offset) != (1, 0):
        unconverted = replace(selection, scale=1.0, offset=0.0)
        stored = job.aggregate(unconverted, (fact.statistic,))[0][fact.statistic]
    tests = (*selection.where.tests, Test("=", stored))
    selection = replace(selection, where=replace(selection.where, tests=tests))
    fixed = {*dict(series.labels), *(f.column for f in job.request.labels if len(f.values) == 1)}
    labels = [label for label in series.table.labels if label.name not in fixed]
    labels = [label for label in labels if label.splits_series] or labels[:MOST_LABELS_SAID]
    rows = job.aggregate(selection, ("first_time",), tuple(labels))
    first = min(rows, key=lambda row: row["first_time"])
    details: list[Value] = [
        Message("scope.label", column=label.name, values=first[f"key{i}"])
        for i, label in enumerate(labels)
        if first[f"key{i}"] is not None
    ]
    if (ties := sum(row["count"] for row in rows)) > 1:
        details.append(Message("stat.ties", count=ties))
    return replace(fact, time=first["first_time"]), details


def _compare(job: Job, found: list[Figures], statistics: Sequence[str], result: Result) -> None:
    if len(found) > MOST_LISTED or (found[0].slots and len(found) != 2):
        return
    naming = Naming(job, found)
    # Two tags are compared only if they are like for like, or a comparison was asked for.
    is_pair = len(found) == 2 and ("tag" in job.request.by or job.unit(found[0].series))
    pairs = ranking.split(found, lambda f: f.series.tag and not is_pair and f.series.tag.name)
    for pair in pairs:
        for statistic in statistics[:2] if len(pair) == 2 else ():
            entries = _entries(job, pair, [statistic], result)
            for line in ranking.compare(naming, *entries) if len(entries) == 2 else ():
                stat = phrases.statistic(statistic)
                result.lines.append(
                    Message("compare.of", stat=stat, text=line) if statistics[1:] else line
                )


def _combine(job: Job, found: list[Figures], statistics: Sequence[str], result: Result) -> None:
    """One figure for several tags or tables together, where it follows from theirs."""
    if found[0].slots or len({job.unit(figures.series) for figures in found}) > 1:
        return
    rows = sum(figures.count for figures in found)
    for statistic in statistics:
        values = [v for figures in found if (v := figures.value(statistic)) is not None]
        if statistic == "mean":
            value = sum(figures.row["sum"] for figures in found) / rows
        elif statistic in ("min", "max"):
            value = min(values) if statistic == "min" else max(values)
        elif statistic in ("sum", "count", "integral", "change", "last"):
            value = sum(values)
        else:
            continue
        fact = replace(
            _fact(job, found[0], statistic), value=value, tag=None, labels=(), time=None, rows=rows
        )
        result.lines.append(Message("stat.combined", stat=phrases.statistic(statistic), value=fact))


def _table(job: Job, found: list[Figures], told: list[Entry], statistics: list[str]) -> DataTable:
    naming = Naming(job, found)
    by_key = {(f.series, f.period, f.slots): f for f in found}
    shown = [by_key[entry.series, entry.period, entry.slots] for entry in told[:MOST_ROWS]]
    rows = [[*naming.cells(f), *(f.value(s) for s in statistics), f.count] for f in shown]
    columns = [*naming.headers(), *statistics, "samples"]
    return DataTable("stat", columns, rows, truncated=len(told) > MOST_ROWS)


def _warn_of_part_buckets(
    job: Job, told: list[Entry], statistics: list[str], result: Result
) -> None:
    """A total over half a month is small for no reason that the user cares about."""
    if statistics[0] not in ("sum", "count", "integral"):
        return
    for entry in told[:MOST_LISTED]:
        whole = entry.slots[0].span(job.zone) if entry.slots else None
        covered, step = job.span(entry.series, entry.period), entry.series.step or 0
        if whole and (covered.start - step >= whole.start or covered.end + step < whole.end):
            result.warnings.append(Message("quality.part_bucket", name=entry.slots[0].name))


def _say_what_is_missing(job: Job, found: list[Figures], result: Result) -> None:
    """Whatever was named for a comparison and has no data is said, never just left out."""
    request, first = job.request, found[0].series
    missing: list[Value] = [
        phrases.period(period, job.zone)
        for period in job.periods
        if all(figures.period != period for figures in found)
    ]
    every = {figures.series for figures in found}
    seen = {name for s in every for name in (s.tag.name if s.tag else "", s.table.name)}
    seen |= {f"{s.table.name}.{s.tag.name}" for s in every if s.tag}
    seen |= {value for series in every for _, value in series.labels}
    named = [*request.tags, *(table.name for table in job.tags if request.tables)]
    named += [
        v
        for f in request.labels
        if f.column in dict(first.labels) and not f.exclude
        for v in f.values
    ]
    missing += [name for name in named if name not in seen]
    if missing:
        extent = first.extent
        ends = {"first": job.moment(extent.start, first), "last": job.moment(extent.end - 1, first)}
        result.warnings.append(Message("no_data.some", names=phrases.some(missing), **ends))


def _say_what_is_pooled(job: Job, found: list[Figures], result: Result) -> None:
    series = found[0].series
    named = {*dict(series.labels), *(wanted.column for wanted in job.request.labels)}
    for label in series.table.labels:
        if label.splits_series and label.distinct > 1 and label.name not in named:
            result.assumptions.append(
                Message("assume.pooled", column=label.name, count=label.distinct)
            )
