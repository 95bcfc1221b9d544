"""Takes the samples of several tags, tables or periods together, by merging their figures."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

from tagtalk.analysis import phrases, unused
from tagtalk.analysis.entries import split
from tagtalk.analysis.figures import Figures, Row, measures_of, unit_of
from tagtalk.analysis.job import ALL_TIME, Job, Pool, Series
from tagtalk.domain import calendar
from tagtalk.domain.result import Message, Result, Value
from tagtalk.domain.times import Span

# The first and last values are added too: together, several meters read the sum of their readings.
_ADDED = ("count", "sum", "integral", "increase", "marked", "whole", "first", "last")
_MERGEABLE = {*_ADDED, "min", "max", "mean", "rms", "std", "var"}


def pool(
    job: Job, found: list[Figures], statistics: Sequence[str], result: Result
) -> list[Figures]:
    """One set of figures per period, group and compared label. Empty if nothing is pooled."""
    every = list(dict.fromkeys(figures.series for figures in found))
    kept = {label.name for table in job.tags for label in job.compared_labels(table)}

    def labels(series: Series) -> tuple[tuple[str, str], ...]:
        return tuple(pair for pair in series.labels if pair[0] in kept)

    is_of_periods = len(every) == len({labels(series) for series in every})
    if is_of_periods and len({figures.period for figures in found}) == 1:
        return []
    measures = {name for statistic in statistics for name in measures_of(statistic)}
    is_alike = len({tuple(unit_of(job, one, s) for s in statistics) for one in every}) == 1
    is_sound = not is_of_periods or _can_join_periods(job, every[0], measures)
    if not (measures <= _MERGEABLE and is_alike and is_sound):
        result.warnings.append(unused.note("pooled"))
        return []
    name = _periods_name(job, every[0]) if is_of_periods else _name(job, every, kept)
    covers = Span(min(s.extent.start for s in every), max(s.extent.end for s in every))
    if not is_of_periods and measures - {*_ADDED}:
        result.assumptions.append(Message("assume.pooled_samples"))
    pooled = []
    for parts in split(found, lambda f: (labels(f.series), is_of_periods or f.period, f.slots)):
        first = parts[0]
        series = Pool(every[0].table, every[0].tag, labels(first.series), name, covers=covers)
        period = ALL_TIME if is_of_periods else first.period
        row = _merged([part.row for part in parts])
        pooled.append(Figures(series, period, first.slots, row, first.query, tuple(parts)))
    places = {period: place for place, period in enumerate(job.periods)}
    return sorted(
        pooled,
        key=lambda f: (f.series.labels, places.get(f.period, 0), [slot.value for slot in f.slots]),
    )


def _can_join_periods(job: Job, series: Series, measures: set[str]) -> bool:
    """Not if they overlap, since a sample would count twice."""
    for a, b in combinations(job.periods, 2):
        both = [w for p in (a, b) for w in calendar.windows(job.span(series, p), p, job.zone)]
        both.sort(key=lambda window: window.start)
        if any(later.start < earlier.end for earlier, later in pairwise(both)):
            return False
    return not measures & {"first", "last"}


def _periods_name(job: Job, series: Series) -> Value:
    periods = [job.period_name(series, period) for period in job.periods]
    together = Message("scope.together", names=periods)
    return Message("scope.series", tag=series.tag_name, owner=together)


def _name(job: Job, every: list[Series], kept: set[str]) -> Value:
    tags = list(dict.fromkeys(series.tag_name for series in every))
    if len(tags) > 1:
        return Message("scope.together", names=phrases.some(tags, 3))
    owners = [s.table.name for s in every if len(job.tags) > 1]
    owners += [value for s in every for column, value in s.labels if column not in kept]
    together = Message("scope.together", names=phrases.some(list(dict.fromkeys(owners)), 3))
    return Message("scope.series", tag=tags[0], owner=together)


def _merged(rows: list[Row]) -> Row:
    known = rows[0].keys()
    merged = {name: math.fsum(row[name] for row in rows) for name in _ADDED if name in known}
    count = merged["count"]
    for name, pick in (("min", min), ("max", max)):
        if name in known:
            merged[name] = pick(row[name] for row in rows)
    if "mean" in known:
        merged["mean"] = math.fsum(row["mean"] * row["count"] for row in rows) / count
    if "rms" in known:
        merged["rms"] = math.sqrt(math.fsum(row["rms"] ** 2 * row["count"] for row in rows) / count)
    if "var" in known:
        within = math.fsum((row["var"] or 0) * (row["count"] - 1) for row in rows)
        between = math.fsum((row["mean"] - merged["mean"]) ** 2 * row["count"] for row in rows)
        merged["var"] = (within + between) / (count - 1) if count > 1 else math.nan
        merged["std"] = math.sqrt(merged["var"])
    return merged
