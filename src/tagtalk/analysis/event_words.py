"""Facts, phrases and the table for events."""

from dataclasses import replace
from typing import Literal

import numpy as np

from tagtalk.analysis import phrases
from tagtalk.analysis.events import Events
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.stretches import Times
from tagtalk.domain.request import Period, TimeUnit
from tagtalk.domain.result import Cell, DataTable, Duration, Fact, Message, Value
from tagtalk.domain.times import DAY, HOUR, MINUTE, NOMINAL, Span, nominal

Extreme = Literal["min", "max"]
PICKS = ("first", "last", "longest", "shortest", "max", "min")  # each is one event


def subject(job: Job, series: Series) -> Value:
    """What the events are of: the series, or for excursions the tests that it passes."""
    if job.request.run != "cond":
        return job.name(series)
    return job.owned(series, tests(job, series, series.tag_name))


def tests(job: Job, series: Series, tags: Value) -> Value:
    """`tags` stands for the series in a test that names no tag."""
    states = [f for f in job.request.labels if f.column not in dict(series.labels)]
    said = [*job.conditions(series, subject=tags), *map(phrases.label, states)]
    return Message("runs.tests", tests=said or tags)


def scope(job: Job, series: Series, period: Period) -> list[Value]:
    """The period, and the filters that the subject does not state."""
    request = job.request
    if request.run in ("flat", "dup"):
        return job.scope(series, period) + lasting(job)
    shown = period.model_copy(update={"when": None}) if request.run == "gap" else period
    return job.period_name(series, shown) + lasting(job)


def lasting(job: Job) -> list[Value]:
    least = job.request.lasting
    return [Message("runs.lasting", length=Duration(nominal(least), least.unit))] if least else []


def fact(job: Job, one: Events, statistic: str, value: float, unit: str | None = None) -> Fact:
    name = f"{job.request.run} {statistic}"
    period = next(filter(None, (slot.span(job.zone) for slot in one.slots)), one.span)
    return job.fact(
        one.series, name, value, unit=unit, period=period, rows=one.observed, query=one.query
    )


def time_unit(job: Job, one: Events, length: float) -> TimeUnit:
    """The unit asked for, or else one that suits this length."""
    if job.request.time_unit:
        return job.request.time_unit
    if (one.series.step or 0) >= DAY - HOUR:
        return "day"
    return "hour" if length >= 2 * HOUR else "minute" if length >= 2 * MINUTE else "second"


def duration(
    job: Job, one: Events, statistic: str, length: float, unit: TimeUnit | None = None
) -> Fact:
    unit = unit or time_unit(job, one, length)
    return fact(job, one, statistic, length / NOMINAL[unit], unit)


def lengths(job: Job, one: Events) -> Times:
    """A gap is told by how far apart its two samples are."""
    return one.found.after - one.found.start if job.request.run == "gap" else one.durations


def ordered(job: Job, one: Events, pick: str) -> Times:
    """The events' places, with the first, the longest, the highest... at the front."""
    places = np.arange(len(one.found))
    if pick in ("first", "last"):
        return places if pick == "first" else places[::-1]
    if pick in ("max", "min"):
        return np.argsort(-one.found.high if pick == "max" else one.found.low, kind="stable")
    sign = -1 if pick == "longest" else 1
    return np.lexsort((sign * lengths(job, one), sign * one.durations))


def notable(job: Job, one: Events, first: int) -> Events:
    """With only its `first` events, and those that may be said beside other series' or groups'."""
    if len(one) <= first + 8 * len(PICKS):
        return one
    told, durations = lengths(job, one), one.durations
    picks = [*range(first), 0, len(one) - 1, one.found.high.argmax(), one.found.low.argmin()]
    for sign in (1, -1):  # as `ordered` would, without the sort
        rivals = np.flatnonzero(sign * durations == (sign * durations).max())
        picks.append(rivals[(sign * told[rivals]).argmax()])
    kept = one.only(np.unique(np.array(picks, np.int64)))
    rest = int(durations.sum() - kept.durations.sum())
    return replace(kept, dropped=len(one) - len(kept), dropped_duration=rest)


def extremes_asked(job: Job, one: Events) -> list[Extreme]:
    has_values = one.series.tag and job.request.run != "gap"
    return [stat for stat in job.request.stats if has_values and (stat == "min" or stat == "max")]


def extreme(job: Job, one: Events, index: int, end: str | None = None) -> tuple[str, float] | None:
    """How far the event went: its lowest value if the test is "below", else its highest."""
    tag, kind = one.series.tag, job.request.run
    low, high = float(one.found.low[index]), float(one.found.high[index])
    if kind == "flat":
        return "value", low
    end = end if end in ("min", "max") else next(iter(extremes_asked(job, one)), None)
    if end is None:
        tests = (job.test(condition, one.series) for condition in job.request.conditions)
        own = next((test for test in tests if test.tag in (None, tag)), None)
        if kind != "cond" or not (own and tag) or tag.is_state or own.op in ("=", "!="):
            return None
        selection = job.selection(one.series)
        is_under = own.op == "outside" and low < own.value * selection.scale + selection.offset
        end = "min" if is_under or own.op in ("<", "<=") else "max"
    return end, low if end == "min" else high


def event(job: Job, one: Events, index: int, pick: str | None = None) -> Message:
    series, found = one.series, one.found
    start, last = int(found.start[index]), _end(one, index)
    details = None
    if reached := extreme(job, one, index, pick):
        value = job.fact(series, *reached, period=Span(start, last + 1), query=one.query)
        details = Message(f"runs.reached.{reached[0]}", value=value)
    return Message(
        f"runs.{job.request.run}.event",
        start=job.moment(start, series),
        end=job.moment(last, series),
        duration=replace(duration(job, one, "event", int(lengths(job, one)[index])), time=start),
        samples=replace(fact(job, one, "event samples", int(found.samples[index])), time=start),
        details=details,
    )


def _end(one: Events, index: int) -> int:
    """Its last sample; or, where values are logged on change, the one that ends it."""
    if one.is_regular:
        return int(one.found.last[index])
    end = int(one.found.after[index])
    past_the_data = (one.series.extent.end, Series(one.series.table, None).extent.end)
    return end - 1 if end in past_the_data else end


def table(job: Job, found: list[Events]) -> DataTable:
    rows: list[list[Cell]] = []
    for one in found:
        name, said = Message("verbatim", text=job.name(one.series)), lengths(job, one)
        for i in range(min(len(one), job.most_rows - len(rows))):
            ends = (job.moment(at, one.series) for at in (int(one.found.start[i]), _end(one, i)))
            reached = extreme(job, one, i)
            samples = int(one.found.samples[i])
            rows.append(
                [name, *ends, Duration(int(said[i])), samples, reached[1] if reached else None]
            )
    width = 6 if any(row[5] is not None for row in rows) else 5
    columns = ["tag", "start", "end", "duration", "samples", "extreme"][:width]
    return DataTable(
        "events", columns, [row[:width] for row in rows], sum(map(len, found)) > len(rows)
    )
