"""Which samples are missing: those due one step apart, between the samples that are there.

In the `Stretches` of gaps, `instants` is how many are missing, and `samples` how many of those
fall within the weekdays and clock times asked about.
"""

from dataclasses import replace
from datetime import time

import numpy as np

from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.analysis.stretches import Flags, Stretches, Survey, Times, gaps_between, joined
from tagtalk.domain import calendar
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Period
from tagtalk.domain.times import DAY, HOUR, SECOND, WEEK, Span, zone_named

_SHORTEST_MONTH = 28 * DAY


def find(job: Job, series: Series, span: Span, seen: Survey) -> Stretches:
    """With those between the ends of the span and its first and last samples."""
    step = series.step or SECOND

    def clock(instant: int) -> int:  # a daily sample is due at the same time on the wall
        return calendar.on_the_wall(instant, job.zone) if step >= DAY else instant

    longer_month = 3 * DAY if step >= _SHORTEST_MONTH else 0
    leading = (clock(seen.first) - clock(span.start)) // step
    trailing = (clock(span.end - 1) - clock(seen.last) - longer_month) // step
    parts = [seen.found["gap"]]
    if leading > 0:
        before = np.array([seen.first - (leading + 1) * step])
        parts.insert(0, gaps_between(before, np.array([seen.first]), step))
    if trailing > 0:
        after = np.array([seen.last + (trailing + 1) * step])
        parts.append(gaps_between(np.array([seen.last]), after, step))
    found = joined(parts)
    return found.where(~_is_repeated_hour(found, series, span))


def _is_repeated_hour(found: Stretches, series: Series, span: Span) -> Flags:
    """A log kept on the wall clock has each time once, so it lacks the hour that comes twice."""
    matches, step = np.zeros(len(found), np.bool_), series.step or SECOND
    if series.table.zone and len(found):
        zone = zone_named(series.table.zone)
        for change in calendar.clock_changes(Span(span.start - HOUR, span.end + HOUR), zone):
            repeated = calendar.offset_at(change - 1, zone) - calendar.offset_at(change, zone)
            is_as_long = np.abs(found.after - found.start - step - repeated) <= step // 2
            matches |= is_as_long & (found.start < change + step) & (found.after >= change)
    return matches


def missing_before(found: Stretches, step: int, windows: list[Span], times: Times) -> Times:
    """How many samples are missing within the windows before each of the times."""
    if not (len(found) and windows):
        return np.zeros(len(times), np.int64)
    drift = HOUR if step >= DAY else 0  # a clock change must not move a midnight to the day before
    passed = np.cumsum(found.instants) - found.instants

    def anywhere(limits: Times) -> Times:
        gap = np.maximum(np.searchsorted(found.start, limits - drift) - 1, 0)
        due = (limits - drift - found.start[gap] - 1) // step
        counts: Times = passed[gap] + np.clip(due, 0, found.instants[gap])
        return counts

    starts, ends = np.array([(window.start, window.end) for window in windows]).T
    each = anywhere(ends) - anywhere(starts)
    window = np.maximum(np.searchsorted(starts, times, "right") - 1, 0)
    partial = anywhere(np.clip(times, starts[window], ends[window])) - anywhere(starts[window])
    counts: Times = (np.cumsum(each) - each)[window] + partial
    return counts


def within(found: Stretches, step: int, windows: list[Span]) -> Stretches:
    """The gaps that lack a sample within the windows."""
    after, before = (missing_before(found, step, windows, at) for at in (found.after, found.start))
    return replace(found, samples=after - before).where(after > before)


def logging_hours(job: Job, series: Series, selection: Selection) -> Period:
    """The weekdays and hours in which the series ever has a sample, if its length can tell."""
    extent, step = series.extent, series.step or SECOND
    length = extent.end - extent.start
    if length < 2 * DAY or step > DAY:
        return ALL_TIME
    rows = job.aggregate(replace(selection, span=extent, marked=None), (), ("weekday", "clockhour"))
    days, hours = {row["key0"] for row in rows}, {row["key1"] for row in rows}
    weekdays = tuple(sorted(days)) if length >= 2 * WEEK and len(days) < 7 else ()
    opens = [hour for hour in hours if (hour - 1) % 24 not in hours]
    closes = [(hour + 1) % 24 for hour in hours if (hour + 1) % 24 not in hours]
    if step > HOUR or len(opens) != 1:
        return Period(weekdays=weekdays)
    return Period(weekdays=weekdays, clock_from=time(opens[0]), clock_to=time(closes[0]))


def unexpected(job: Job, found: Stretches, step: int, span: Span, hours: Period) -> Stretches:
    """Without the nights. Those of a solar plant vary, so a gap that spans one is all night."""
    if not (hours.clock_from and len(found)):
        return found
    nights = Period(clock_from=hours.clock_to, clock_to=hours.clock_from)
    nightly = within(found, step, calendar.windows(span, nights, job.zone))
    return found.where(~np.isin(found.start, nightly.start) | (found.after - found.start >= DAY))
