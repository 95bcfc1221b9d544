"""The general report: levels, extremes, anomalies, and what changed since the previous period."""

from collections import Counter
from dataclasses import replace

from tagtalk.analysis import groups, phrases, trend
from tagtalk.analysis.job import Series
from tagtalk.domain.chart import Chart
from tagtalk.domain.query import Bins
from tagtalk.domain.report import Tile
from tagtalk.domain.request import Length
from tagtalk.domain.result import Fact, Message, Result, Value
from tagtalk.domain.times import Span, nominal
from tagtalk.recipes.report import comparing, health
from tagtalk.recipes.report.comparing import Comparison, Move
from tagtalk.recipes.report.study import (
    MOST_ROWS,
    Study,
    Summary,
    bare,
    counted,
    heads,
    signed,
    summarise,
)

MOST_CHARTS = 8
MOST_TILES = 8
MOST_SAID = 3
MOST_TIME_COLUMNS = 7
MOST_TIME_ROWS = 32
NOTABLE_MOVE = 0.3  # standard deviations
LARGE_MOVE = 1.0


def write(study: Study) -> None:
    comparison = comparing.compare(study)
    moves = comparison.moves if comparison else {}
    if len(study.featured) > MOST_CHARTS:
        study.featured.sort(key=lambda one: -moves[one.series].size if one.series in moves else 0)
    topics = _topics(study, moves)
    for topic in topics[:MOST_SAID]:
        _say_level(study, topic)
    if comparison:
        _say_moves(study, comparison)
    shaded = health.add_anomalies(study)
    study.report.tiles += _tiles(study, topics, comparison)
    for topic in topics[:MOST_CHARTS]:
        study.report.charts += _charts(study, topic, shaded)
    if len(topics) > MOST_CHARTS:
        study.explain("charted", shown=counted(MOST_CHARTS), count=counted(len(topics)))
    add_statistics(study)
    if comparison:
        _tabulate_moves(study, comparison)
    _tabulate_times(study, topics)
    _tabulate_states(study)


def _topics(study: Study, moves: dict[Series, Move]) -> list[Summary]:
    """A summary for each tag: of its one series, or of its stations taken together."""
    every = study.featured or list(study.summaries.values())
    members = Counter(replace(one.series, labels=()) for one in every)
    pooled = summarise(study.job, pooled=True) if max(members.values()) > 1 else {}
    found = {}
    for one in every:
        fleet = replace(one.series, labels=())
        found[fleet] = pooled[fleet] if members[fleet] > 1 else one
    if len(found) <= MOST_CHARTS:
        return [found[fleet] for fleet in sorted(found, key=study.job.place)]
    return list(found.values())


def _members(study: Study, topic: Summary) -> list[Summary]:
    fleet = topic.series
    return [
        one
        for series, one in study.summaries.items()
        if series.tag is fleet.tag and series.table is fleet.table
    ]


def _total(study: Study, one: Summary) -> Fact | None:
    name = one.series.tag_name
    if name in study.wanted.counters:
        return comparing.used(one) if one.series in study.summaries else None
    return one.fact("sum") if name in study.wanted.amounts else None


def _say_level(study: Study, topic: Summary) -> None:
    said = {name: topic.fact(name) for name in ("mean", "min", "max")}
    if topic.series.tag and topic.series.tag.states:
        study.find("note", "states", name=topic.name, count=topic.fact("count"))
    elif topic["min"] == topic["max"]:
        study.find("note", "constant", name=topic.name, value=said["min"])
    elif (total := _total(study, topic)) and total.statistic == "change":
        ends = {"first": topic.fact("first"), "last": topic.fact("last")}
        study.find("note", "counted", name=topic.name, total=total, **ends)
    else:
        times = {f"{name}_time": topic.moment(topic[f"{name}_time"]) for name in ("min", "max")}
        key = "total" if total else "level"
        study.find("note", key, name=topic.name, total=total, **said, **times)
    members = _members(study, topic)
    if len(members) > 1 and not (topic.series.tag and topic.series.tag.states):
        low, high = (pick(members, key=lambda one: one["mean"]) for pick in (min, max))
        study.find(
            "note",
            "fleet",
            name=topic.name,
            count=counted(len(members)),
            highest=[value for _, value in high.series.labels],
            lowest=[value for _, value in low.series.labels],
            high=high.fact("mean"),
            low=low.fact("mean"),
        )


def _change(move: Move) -> Value:
    return signed(move.percent or move.difference)


def _say_moves(study: Study, comparison: Comparison) -> None:
    moves = comparison.moves
    ranked = [one for one in study.featured if one.series in moves]
    ranked.sort(key=lambda one: -moves[one.series].size)
    notable = [one for one in ranked if moves[one.series].size >= NOTABLE_MOVE]
    periods = {"before": comparison.before, "after": comparison.after}
    # The largest move is told even if it is small, since the reader will ask.
    for one in notable[:MOST_SAID] or ranked[:1]:
        move = moves[one.series]
        way = "same" if not move.difference.value else "up" if move.difference.value > 0 else "down"
        is_large = move.size >= LARGE_MOVE and way != "same"
        study.find(
            "watch" if is_large else "note",
            f"moved.{way}",
            "moved" if is_large else None,
            name=one.name,
            statistic=Message(f"report.statistic.{move.after.statistic}"),
            old=move.before,
            new=move.after,
            change=_change(move),
            **periods,
        )
    study.explain("halves" if comparison.is_of_halves else "previous", before=comparison.before)
    study.explain("moves")


def _tiles(study: Study, topics: list[Summary], comparison: Comparison | None) -> list[Tile]:
    tiles = []
    for topic in topics[:MOST_TILES]:
        if topic.series.tag and topic.series.tag.states:
            continue
        figure = _total(study, topic) or topic.fact("mean")
        move = comparison.moves.get(topic.series) if comparison else None
        note: Value = Message("report.range", min=topic.fact("min"), max=topic.fact("max"))
        is_alike = move and move.after.statistic == figure.statistic
        if comparison and move and is_alike and not comparison.is_of_halves:
            note = Message("report.against", change=_change(move), before=comparison.before)
        statistic = Message(f"report.statistic.{figure.statistic}")
        tiles.append(Tile(Message("report.of", name=topic.name, what=statistic), figure, note))
    for name in ("min", "max") if len(tiles) == len(topics) == 1 else ():
        only = topics[0]
        tiles.append(Tile(heads(name)[0], only.fact(name), only.moment(only[f"{name}_time"])))
    return tiles


def _charts(study: Study, topic: Summary, shaded: dict[Series, list[Span]]) -> list[Chart]:
    series, markers = topic.series, health.limit_lines(study, topic.series)
    if series in study.summaries:
        return [replace(study.line_chart(series, markers), shaded=shaded.get(series, ()))]
    drawn = Result()
    charts = trend.draw(study.only(series).amended(view="line", by=("label",)), drawn)
    study.report.method += drawn.assumptions
    return [replace(chart, title=topic.name, markers=markers) for chart in charts]


def _in_order(study: Study, most: int) -> list[Summary]:
    """Every measured series. If they will not all fit, the most telling come first."""
    every = [one for s, one in study.summaries.items() if s.tag and not s.tag.states]
    return every if len(every) <= most else list(dict.fromkeys([*study.featured, *every]))


def add_statistics(study: Study) -> None:
    rows: list[list[Value]] = [
        [
            one.name,
            study.job.unit(one.series),
            one.fact("count"),
            *(bare(one.fact(name)) for name in ("mean", "min", "max")),
            None if one["std"] is None else bare(one.fact("std")),
            bare(one.fact("last")),
            bare(_total(study, one)),
        ]
        for one in _in_order(study, MOST_ROWS)
    ]
    columns = heads("tag", "unit", "samples", "mean", "min", "max", "std", "last", "total")
    study.tabulate("statistics", columns, rows)


def _tabulate_moves(study: Study, comparison: Comparison) -> None:
    rows: list[list[Value]] = [
        [
            one.name,
            Message(f"report.statistic.{move.after.statistic}"),
            move.before,
            move.after,
            signed(move.difference),
            signed(move.percent),
        ]
        for one in _in_order(study, MOST_ROWS)
        if (move := comparison.moves.get(one.series))
    ]
    names = [Message("report.capital", text=name) for name in (comparison.before, comparison.after)]
    columns = [*heads("tag", "figure"), *names, *heads("difference", "change")]
    study.tabulate("halves" if comparison.is_of_halves else "previous", columns, rows)


def _tabulate_times(study: Study, topics: list[Summary]) -> None:
    """A row for each hour, day or month, as in a log sheet."""
    job, span = study.job, study.report.span
    topics = [t for t in topics if t.series.tag and not t.series.tag.states][:MOST_TIME_COLUMNS]
    lengths = [Length(count=1, unit=unit) for unit in ("hour", "day", "week", "month", "year")]
    fitting = (x for x in lengths if span.end - span.start <= MOST_TIME_ROWS * nominal(x))
    length = study.wanted.every or next(fitting, lengths[-1])
    groups.refuse_too_many((length,), span, len(topics))
    columns, found = [Message("report.capital", text=groups.noun(length))], []
    for topic in topics:
        selection = job.selection(topic.series, span=span)
        rows = job.aggregate(selection, ("mean", "sum", "min", "max"), (length,))
        query, name = job.reader.queries[-1], topic.series.tag_name
        figure = "sum" if name in study.wanted.amounts else "mean"
        if name in study.wanted.counters or (
            len(rows) == topic["count"] and not study.wanted.every
        ):
            continue
        for statistic in (figure, "min", "max") if len(topics) <= 2 else (figure,):
            what = [Message(f"report.statistic.{statistic}"), job.unit(topic.series)]
            columns.append(Message("scope.series", tag=topic.name, owner=what))
            cells = {}
            for row in rows:
                period = groups.Slot(length, row["key0"]).span(job.zone)
                cited = {"period": period, "rows": row["count"], "query": query, "time": None}
                cells[row["key0"]] = bare(topic.fact(statistic, row[statistic], **cited))
            found.append(cells)
    times = sorted({time for cells in found for time in cells})
    table: list[list[Value]] = [
        [groups.Slot(length, time).cell, *(cells.get(time) for cells in found)] for time in times
    ]
    study.tabulate("times", list(columns), table if len(table) > 1 else [])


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
