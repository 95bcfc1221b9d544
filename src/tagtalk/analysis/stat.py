"""The `stat` operation: statistics, alone, in groups, ranked or compared."""

from collections.abc import Sequence
from functools import partial

from tagtalk.analysis import (
    caveats,
    comparison,
    counting,
    group_charts,
    groups,
    passing,
    phrases,
    pooling,
    ranking,
    readings,
    states,
    tendency,
    totals,
    trend,
    unused,
)
from tagtalk.analysis.entries import MOST_LISTED, Entry, Figure, is_plain_list, items, split
from tagtalk.analysis.figure_words import said
from tagtalk.analysis.figures import COUNTS, Figures, compute, statistics_of
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming
from tagtalk.domain.result import DataTable, Message, Result, Value


def run(job: Job) -> Result:
    result = _figures(job)
    if job.request.trend:
        result.lines[:0] = tendency.verdicts(job, result)
    return result


def _figures(job: Job) -> Result:
    if _is_about_samples(job):
        return _samples(job)
    result = Result()
    statistics = totals.with_true_total(job, statistics_of(job.request) or ["mean"], result)
    parts = compute(job, statistics)
    if not parts:
        raise job.no_data(job.first_series)
    if {"integral", "increase"} & set(statistics):
        from tagtalk.analysis import accruing  # it needs numpy

        parts = accruing.filled_in(job, parts, statistics, result)
    result.rows = sum(figures.count for figures in parts)
    pooled = pooling.pool(job, parts, statistics, result) if job.request.pooled else []
    found = pooled or parts
    if len(found) == 1 and not _is_grouped(job):
        _tell_one(job, found[0], statistics, result)
        told = entries = _tell_parts(job, found[0], statistics, result)
    else:
        entries = _entries(job, found, statistics, result)
        told = _tell_several(job, found, entries, statistics, result)
        result.lines = states.of_label(job, found, statistics, result.lines)
    caveats.add(job, parts, entries, told, statistics, result)
    _draw(job, entries, told, statistics, result)
    return result


def _is_grouped(job: Job) -> bool:
    return bool(job.request.by or job.request.every)


def _is_about_samples(job: Job) -> bool:
    """As against figures that are worked out from them."""
    request, is_timed = job.request, bool(groups.time_keys(job.request))
    if not _is_grouped(job):
        return not statistics_of(request)
    if request.view == "hist":
        return not (is_timed or statistics_of(request))
    is_pair = request.view == "scatter" and sum(map(len, job.tags.values())) > 1
    return is_pair or request.view in ("candles", "map")


def _samples(job: Job) -> Result:
    result, request = readings.run(job), job.request
    fields = [name for name in ("having", "across", "pooled") if getattr(request, name)]
    fields += ["stats"] * bool(set(statistics_of(request)) - {"mean"})
    fields += ["by"] * any(isinstance(key, str) for key in groups.time_keys(request))
    result.warnings += [unused.note(*fields)] if fields else []
    return result


def _figure(statistics: Sequence[str]) -> Figure:
    if len(statistics) > 1:  # each entry names its statistics
        return lambda naming: naming.subject
    return lambda naming: naming.figure(phrases.statistic(statistics[0]))


def _entries(
    job: Job, found: Sequence[Figures], statistics: Sequence[str], result: Result
) -> list[Entry]:
    def text(figures: Figures) -> Value:
        values = {name: said(job, figures, name, result) for name in statistics}
        if len(values) == 1:
            return values[statistics[0]]
        return [
            Message("stat.named", stat=phrases.statistic(s, statistics), value=v)
            for s, v in values.items()
        ]

    return [
        Entry(
            f.series,
            f.period,
            f.slots,
            value,
            partial(f.fact, job, statistics[0]),
            partial(text, f),
            f,
        )
        for f in found
        if (value := f.value(statistics[0])) is not None
    ]


def _tell_one(job: Job, figures: Figures, statistics: Sequence[str], result: Result) -> None:
    series, scope = figures.series, job.scope(figures.series, figures.period)
    if set(statistics) <= set(COUNTS):
        result.lines.append(_count(job, figures))
    elif states.is_asked_of_a_flag(job, figures, statistics):
        result.lines += states.of_flag(job, figures, statistics, result)
    elif len(statistics) == 1:
        figure = Message(
            "list.of", what=phrases.statistic(statistics[0]), subject=job.subject(series)
        )
        value = said(job, figures, statistics[0], result)
        result.lines.append(Message("stat.single", figure=figure, scope=scope, value=value))
    else:
        result.lines.append(Message("list.heading", figure=job.subject(series), scope=scope))
        result.lines += [
            Message(
                "stat.item",
                stat=phrases.statistic(s, statistics),
                value=said(job, figures, s, result),
            )
            for s in statistics
        ]
    if set(statistics) == {"min", "max", "p2p"}:  # the two extremes, and how far apart they are
        low, high = (
            (Message("stat.the", stat=phrases.statistic(s)), figures.fact(job, s))
            for s in ("min", "max")
        )
        result.lines += comparison.of_facts(*low, *high)
    if max(job.request.top or 0, job.request.bottom or 0) > 1:
        result.warnings.append(unused.note("top"))


def _count(job: Job, figures: Figures) -> Message:
    series, counted = figures.series, counting.counted(job, figures.series)
    about: dict[str, Value] = {"count": figures.fact(job, "count"), "subject": job.name(series)}
    if not counted and figures.row.get("whole", figures.count) == figures.count:
        scope = job.scope(series, figures.period)
        return Message("stat.samples" if series.tag else "stat.rows", scope=scope, **about)
    figures.row.setdefault("whole", figures.count)
    wider, period = counted.left_out_of(job), figures.period
    tests = counted.words(job, series) or [*map(phrases.label, job.request.labels)]
    return Message(
        "stat.matching",
        total=figures.row["whole"],
        share=figures.fact(job, "share"),
        tests=tests or job.period_name(series, period),
        scope=(wider if counted else job.amended(labels=())).scope(series, period),
        **about,
    )


def _tell_parts(job: Job, whole: Figures, statistics: list[str], result: Result) -> list[Entry]:
    """List what was pooled, if anything was."""
    entries = _entries(job, whole.parts or [whole], statistics, result)
    if whole.parts and entries:
        result.lines.append(Message("stat.parts"))
        result.lines += items(Naming(job, entries), entries, _most(statistics))
        result.tables.append(_table(job, list(whole.parts), entries, statistics))
    return entries


def _most(statistics: Sequence[str]) -> int:
    """How many entries fit in an answer."""
    return max(2, min(MOST_LISTED, 3 * MOST_LISTED // (2 * len(statistics))))


def _tell_several(
    job: Job, found: list[Figures], entries: list[Entry], statistics: list[str], result: Result
) -> list[Entry]:
    if not entries:
        result.lines.append(Message("stat.undefined"))
        return []
    is_plain = is_plain_list(job.request)
    figure = _figure(statistics if is_plain else statistics[:1])
    if passing.compares_series(job, entries):
        tallies = ranking.tell_tallies(job, entries, figure, result)
        naming = Naming(job, tallies)
        rows = [[*naming.cells(tally), tally.value] for tally in tallies[: job.most_rows]]
        result.tables.append(
            DataTable("stat", [*naming.headers(), "count"], rows, len(tallies) > job.most_rows)
        )
        return tallies
    told = ranking.tell(job, entries, figure, result, _most(statistics))
    if is_plain:
        _compare(job, found, statistics, result)
    result.tables.append(_table(job, found, told, statistics))
    return told


def _compare(job: Job, found: list[Figures], statistics: Sequence[str], result: Result) -> None:
    if len(found) > MOST_LISTED // 2 or (found[0].slots and len(found) != 2):
        return
    naming = Naming(job, found)
    # Two tags are compared only if they are like for like, or a comparison was asked for.
    is_pair = len(found) == 2 and bool("tag" in job.request.by or job.unit(found[0].series))
    for pair in (
        [found]
        if is_pair
        else split(found, lambda figures: figures.series.tag and figures.series.tag.name)
    ):
        for statistic in statistics[:2]:
            entries = _entries(job, pair, [statistic], result)
            lines = comparison.of_entries(naming, *entries) if len(entries) == 2 else []
            if lines and statistics[1:]:
                word = phrases.statistic(statistic, statistics)
                lines[0] = Message("compare.of", stat=word, text=lines[0])
            result.lines += lines


def _table(job: Job, found: list[Figures], told: list[Entry], statistics: list[str]) -> DataTable:
    naming = Naming(job, found)
    shown = [entry.figures for entry in told[: job.most_rows] if entry.figures]
    rows = [[*naming.cells(f), *map(f.value, statistics), f.count] for f in shown]
    columns = [*naming.headers(), *statistics, "samples"]
    return DataTable("stat", columns, rows, truncated=len(told) > job.most_rows)


def _draw(
    job: Job, entries: list[Entry], told: list[Entry], statistics: list[str], result: Result
) -> None:
    view = job.request.view
    if not (view or job.illustrate):
        return
    if entries and passing.compares_series(job, entries):
        result.charts += group_charts.draw(job, told, lambda _: phrases.statistic("count"), result)
    elif entries and (_is_grouped(job) or view == "bar"):
        # A chart that was asked for shows what was said; an illustration shows it in context.
        shown = told if view and told else entries
        result.charts += group_charts.draw(job, shown, _figure(statistics[:1]), result)
    elif view or not set(statistics) & set(COUNTS):
        result.charts += trend.draw(job, result)
