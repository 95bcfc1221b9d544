"""The tables of a general report."""

from tagtalk.analysis import groups, phrases
from tagtalk.domain import calendar
from tagtalk.domain.query import Bins
from tagtalk.domain.request import Length
from tagtalk.domain.result import Fact, Message, Value
from tagtalk.domain.times import Span, nominal
from tagtalk.recipes.report import health, totals
from tagtalk.recipes.report.comparing import Comparison
from tagtalk.recipes.report.study import MOST_ROWS, Study, Summary, bare, heads, signed

MOST_COLUMNS = 7
MOST_TIME_ROWS = 32
MOST_APART = 40  # with more series, stations are listed side by side instead of a row each


def members_of(study: Study, topic: Summary) -> list[Summary]:
    fleet = topic.series
    return [
        one
        for series, one in study.summaries.items()
        if series.tag is fleet.tag and series.table is fleet.table
    ]


def headline(study: Study, one: Summary) -> Fact:
    """The one figure that stands for it. A rate is known by its level."""
    is_rate = study.nature(one.series) == "rate"
    return (None if is_rate else totals.total_of(study, one)) or one.fact("mean")


def add_all(study: Study, topics: list[Summary], comparison: Comparison | None) -> None:
    measured = [topic for topic in topics if topic.series.tag and not topic.series.tag.states]
    every = _in_order(study)
    is_fleet = len(every) > MOST_APART and 0 < len(measured) <= MOST_COLUMNS
    shown = measured if is_fleet else every
    add_statistics(study, shown)
    if comparison:
        _tabulate_moves(study, shown, comparison)
    if is_fleet:
        _tabulate_stations(study, measured)
    _tabulate_times(study, measured)
    _tabulate_states(study)


def _in_order(study: Study) -> list[Summary]:
    """Every measured series. If they will not all fit, the most telling come first."""
    every = [one for s, one in study.summaries.items() if s.tag and not s.tag.states]
    return every if len(every) <= MOST_ROWS else list(dict.fromkeys([*study.featured, *every]))


def _heading(topic: Summary, statistic: str) -> Message:
    what = [Message(f"report.statistic.{statistic}"), topic.job.unit(topic.series)]
    return Message("scope.series", tag=topic.name, owner=what)


def _tabulate_stations(study: Study, topics: list[Summary]) -> None:
    """The highest first, by the first tag."""
    columns, found = heads("series"), []
    for topic in topics:
        members = members_of(study, topic)
        figures = {one.series.labels: headline(study, one) for one in members}
        statistic = next(iter(figures.values())).statistic
        found.append({key: x for key, x in figures.items() if x.statistic == statistic})
        columns.append(_heading(topic, statistic))
    stations = sorted(found[0], key=lambda labels: -found[0][labels].value)
    stations = list(dict.fromkeys([*stations, *(labels for cells in found for labels in cells)]))
    rows: list[list[Value]] = [
        [[value for _, value in labels], *(bare(cells.get(labels)) for cells in found)]
        for labels in stations
    ]
    study.tabulate("stations", columns, rows)


def add_statistics(study: Study, shown: list[Summary] | None = None) -> None:
    rows: list[list[Value]] = [
        [
            one.name,
            study.job.unit(one.series),
            one.fact("count"),
            *(bare(one.fact(name)) for name in ("mean", "min", "max")),
            None if one["std"] is None else bare(one.fact("std")),
            bare(one.fact("last")) if one.series in study.summaries else None,
            _total(study, one),
        ]
        for one in shown or _in_order(study)
    ]
    columns = heads("tag", "unit", "samples", "mean", "min", "max", "std", "last", "total")
    study.tabulate("statistics", columns, rows)


def _total(study: Study, one: Summary) -> Value:
    """A rate's total is not in its row's unit, so it names its own."""
    total = totals.total_of(study, one)
    return total if study.nature(one.series) == "rate" else bare(total)


def _tabulate_moves(study: Study, shown: list[Summary], comparison: Comparison) -> None:
    rows: list[list[Value]] = [
        [
            one.name,
            Message(f"report.statistic.{move.after.statistic}"),
            move.before,
            move.after,
            signed(move.difference),
            signed(move.percent),
        ]
        for one in shown
        if (move := comparison.moves.get(one.series))
    ]
    names = [Message("report.capital", text=name) for name in (comparison.before, comparison.after)]
    columns = [*heads("tag", "figure"), *names, *heads("difference", "change")]
    study.tabulate("halves" if comparison.is_of_halves else "previous", columns, rows)


def _tabulate_times(study: Study, topics: list[Summary]) -> None:
    """A row for each hour, day or month, as in a log sheet."""
    job, span = study.job, study.report.span
    topics = topics[:MOST_COLUMNS]
    if not topics:
        return
    lengths = [Length(count=1, unit=unit) for unit in ("hour", "day", "week", "month", "year")]
    fitting = (x for x in lengths if span.end - span.start <= MOST_TIME_ROWS * nominal(x))
    length = study.wanted.every or next(fitting, lengths[-1])
    groups.refuse_too_many((length,), span, len(topics))
    columns, found = [Message("report.capital", text=groups.noun(length))], []
    for topic in topics:
        selection = job.selection(topic.series, span=span)
        rows = job.aggregate(selection, ("mean", "sum", "min", "max"), (length,))
        query, nature = job.reader.queries[-1], study.nature(topic.series)
        figure = "sum" if nature == "amount" else "mean"
        if nature == "counter":
            if counts := totals.by_time(study, topic, length):
                columns.append(_heading(topic, "increase"))
                found.append({start: bare(fact) for start, fact in counts.items()})
            continue
        if len(rows) == topic["count"] and not study.wanted.every:
            continue
        for statistic in (figure, "min", "max") if len(topics) <= 2 else (figure,):
            columns.append(_heading(topic, statistic))
            cells = {}
            for row in rows:
                whole = groups.Slot(length, row["key0"]).span(job.zone) or span
                period = Span(max(whole.start, span.start), min(whole.end, span.end))
                cited = {"period": period, "rows": row["count"], "query": query, "time": None}
                cells[row["key0"]] = bare(topic.fact(statistic, row[statistic], **cited))
            found.append(cells)
    times = sorted({time for cells in found for time in cells})
    table: list[list[Value]] = [
        [groups.Slot(length, time).cell, *(cells.get(time) for cells in found)] for time in times
    ]
    edges, step = calendar.Buckets(length, span, job.zone).edges(), topics[0].series.step or 0
    is_partial = span.start - edges[0] >= step or edges[-1] - span.end > step
    note = Message("report.partial", noun=groups.noun(length)) if is_partial else None
    study.tabulate("times", list(columns), table if len(table) > 1 else [], note=note)


def _tabulate_states(study: Study) -> None:
    rows: list[list[Value]] = []
    named = [(s.tag.states, one) for s, one in study.summaries.items() if s.tag and s.tag.states]
    for states, one in named[: health.MOST_EXAMINED]:
        job, bins = study.job, Bins(-0.5, 1, len(states))
        for row in job.aggregate(job.selection(one.series), (), (bins,)):
            cited = {"unit": None, "query": job.reader.queries[-1]}
            count = one.fact("count", row["count"], **cited)
            share = one.fact("share", 100 * row["count"] / one["count"], **cited | {"unit": "%"})
            rows.append([one.name, states[row["key0"]], count, share])
    study.tabulate("states", heads("tag", "state", "samples", "share"), rows)
    if len(named) > health.MOST_EXAMINED:
        rest = [one.name for _, one in named[health.MOST_EXAMINED :]]
        study.explain("untabulated", names=phrases.some(rest))
