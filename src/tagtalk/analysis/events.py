"""A series' stretches of one kind, as events with a start, an end and a duration."""

from dataclasses import dataclass, replace

import numpy as np

from tagtalk.analysis import quality, stretches
from tagtalk.analysis.groups import Slot, TimeKey
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.stretches import Stretches, Times
from tagtalk.domain import calendar
from tagtalk.domain.query import Filter
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import DAY, SECOND, Span, nominal, to_datetime


@dataclass(frozen=True)
class Events:
    series: Series
    period: Period
    found: Stretches
    start: Times
    end: Times
    durations: Times
    observed: int  # samples looked at
    is_regular: bool
    query: str
    slots: tuple[Slot, ...] = ()


def find(job: Job, series: Series, period: Period) -> Events | None:
    kind, step = job.request.run or "cond", series.step or SECOND
    selection = quality.unfiltered(job, series, period)
    where = job.selection(series, period).where
    if kind == "cond":
        # Marked rather than filtered, so that Friday's excursion is not joined to Monday's.
        others = tuple(f for f in where.labels if f not in selection.where.labels)
        selection = replace(selection, marked=Filter(others, where.tests, period))
    elif kind == "gap":  # a tag that stops early is missing from then on
        selection = replace(selection, span=job.span(Series(series.table, None), period))
    seen = stretches.survey(quality.batches(job, selection), step, (kind,))
    if seen is None:
        return None
    found = seen.found[kind]
    if kind == "gap":
        found = stretches.with_edge_gaps(seen, selection.span.start, selection.span.end, step)
        start, end = found.start + step, found.after
        durations = found.samples * step if seen.is_regular else end - start
    elif seen.is_regular or kind == "dup":
        start, end, durations = found.start, found.last + step, found.instants * step
    else:  # logged on change: each value holds until the next
        start, end = found.start, found.after
        durations = end - start
    keep = np.ones(len(found), np.bool_)
    if kind == "flat" and where.tests:  # such as "stuck, other than at zero"
        keep = np.array([all(t.passes(v) for t in where.tests) for v in found.low], np.bool_)
    if job.request.lasting:
        keep &= (found.after - found.start if kind == "gap" else durations) > nominal(
            job.request.lasting
        )
    return Events(
        series,
        period,
        found.where(keep),
        start[keep],
        end[keep],
        durations[keep],
        seen.samples,
        seen.is_regular,
        job.reader.queries[-1],
    )


def by_slot(job: Job, events: Events, key: TimeKey, measure: str) -> dict[Slot, float]:
    """A measure per time group. An event counts where it starts; its duration is shared out."""
    span = job.span(events.series, events.period)
    bounds = np.array(_edges(job, span, key))
    if measure == "count":
        values = np.diff(np.searchsorted(events.start, bounds)).astype(float)
    else:
        amounts = events.found.samples if measure == "samples" else events.durations
        after = np.cumsum(amounts, dtype=float)
        # Relative to the first bound, because a float cannot hold a date in nanoseconds.
        corners = np.column_stack([events.start, events.end]).ravel() - bounds[0]
        totals = np.column_stack([after - amounts, after]).ravel()
        values = (
            np.diff(np.interp(bounds - bounds[0], corners, totals))
            if len(after)
            else np.zeros(len(bounds) - 1)
        )
    found: dict[Slot, float] = {}
    for start, value in zip(bounds[:-1].tolist(), values.tolist(), strict=True):
        local = to_datetime(start, job.zone)
        slot = Slot(
            key,
            start
            if isinstance(key, Length)
            else local.hour
            if key == "clockhour"
            else local.weekday(),
        )
        found[slot] = found.get(slot, 0.0) + value
    return dict(sorted(found.items(), key=lambda item: item[0].value))


def _edges(job: Job, span: Span, key: TimeKey) -> list[int]:
    if not isinstance(key, Length):
        return calendar.edges(span, "hour" if key == "clockhour" else "day", job.zone)
    if key.count % 1 == 0 and nominal(key) >= DAY:
        return calendar.edges(span, key.unit, job.zone, int(key.count))
    midnight, width = calendar.edges(span, "day", job.zone)[0], nominal(key)
    first = midnight + (span.start - midnight) // width * width
    return list(range(first, span.end + width, width))
