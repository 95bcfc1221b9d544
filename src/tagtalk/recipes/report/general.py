"""The general report: levels, extremes, anomalies, and what changed since the previous period."""

from collections import Counter
from dataclasses import replace

from tagtalk.analysis import trend
from tagtalk.analysis.job import Series
from tagtalk.domain.chart import Chart
from tagtalk.domain.report import Tile
from tagtalk.domain.result import Message, Result, Value
from tagtalk.domain.times import Span
from tagtalk.recipes.report import comparing, health, listings
from tagtalk.recipes.report.comparing import Comparison, Move
from tagtalk.recipes.report.listings import headline, members_of
from tagtalk.recipes.report.study import (
    Study,
    Summary,
    counted,
    heads,
    signed,
    summarise,
)
from tagtalk.recipes.report.totals import total_of

MOST_CHARTS = 8
MOST_TILES = 8
MOST_SAID = 3
NOTABLE_MOVE = 0.3  # standard deviations
LARGE_MOVE = 1.0


def write(study: Study) -> None:
    comparison = comparing.compare(study)
    moves = comparison.moves if comparison else {}
    if len(study.featured) > MOST_CHARTS:
        study.featured.sort(key=lambda one: -moves[one.series].size if one.series in moves else 0)
    topics = _topics(study, moves)
    if len(topics) > MOST_CHARTS and comparison:
        sizes = [moves[one.series].size for one in study.featured if one.series in moves]
        large = counted(sum(size >= LARGE_MOVE for size in sizes))
        study.find(
            "note", "overall", large=large, count=counted(len(sizes)), before=comparison.before
        )
    for topic in topics[:MOST_SAID]:
        _say_level(study, topic)
    if comparison:
        _say_moves(study, topics, comparison)
    shaded = health.add_anomalies(study)
    study.report.tiles += _tiles(study, topics, comparison)
    for topic in topics[:MOST_CHARTS]:
        study.report.charts += _charts(study, topic, shaded)
    if len(topics) > MOST_CHARTS:
        study.explain("charted", shown=counted(MOST_CHARTS), count=counted(len(topics)))
    listings.add_all(study, topics, comparison)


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


def _say_level(study: Study, topic: Summary) -> None:
    said = {name: topic.fact(name) for name in ("mean", "min", "max")}
    if topic.series.tag and topic.series.tag.states:
        study.find("note", "states", name=topic.name, count=topic.fact("count"))
    elif topic["min"] == topic["max"]:
        study.find("note", "constant", name=topic.name, value=said["min"])
    elif (total := total_of(study, topic)) and study.nature(topic.series) == "counter":
        study.find("note", "counted", name=topic.name, total=total)
    else:
        times = {f"{name}_time": topic.moment(topic[f"{name}_time"]) for name in ("min", "max")}
        key = "level" if not total else "total" if total.statistic == "sum" else "rate"
        study.find("note", key, name=topic.name, total=total, **said, **times)
    members = members_of(study, topic)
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


def _say_moves(study: Study, topics: list[Summary], comparison: Comparison) -> None:
    moves = comparison.moves

    def by_size(some: list[Summary]) -> list[Summary]:
        return sorted((x for x in some if x.series in moves), key=lambda x: -moves[x.series].size)

    # A tag at all its stations comes before any one station, where chance plays more of a part.
    fleets = [topic for topic in topics if topic.series not in study.summaries]
    ranked = [*by_size(fleets)[: MOST_SAID - 1], *by_size(study.featured)]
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
        figure = headline(study, topic)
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
