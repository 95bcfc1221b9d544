"""Reads a series in time order, and tells whether it is sampled by the clock or on a change."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tagtalk.analysis import stretches
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.analysis.stretches import Batch, Survey
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import Period
from tagtalk.domain.times import SECOND, Span

ENOUGH_SAMPLES = 100  # to tell how a series is sampled


def batches(job: Job, selection: Selection) -> Iterator[Batch]:
    for batch in job.reader.scan(selection):
        times = batch["time"].to_numpy()
        values = batch["value0"].to_numpy() if selection.tags else np.zeros(len(times))
        every = np.ones(len(times), np.bool_)
        holds = batch["marked"].to_numpy(zero_copy_only=False) if selection.marked else every
        yield Batch(times, values, holds, every)


def marked(job: Job, series: Series, period: Period, span: Span) -> Selection:
    """Every sample of the series in the span, with those that pass the request's filters marked.

    Were they filtered instead, Friday's excursion would be joined to Monday's.
    """
    selection = job.selection(series, period, span)
    where, known = selection.where, series.table.labels_by_name
    own = tuple(wanted for wanted in where.labels if known[wanted.column].splits_series)
    others = tuple(wanted for wanted in where.labels if wanted not in own)
    return replace(selection, where=Filter(own), marked=replace(where, labels=others))


def is_regular(job: Job, series: Series, span: Span, seen: Survey | None) -> bool:
    """A short period shows too little to tell, so the samples around it are looked at."""
    if seen and seen.samples >= ENOUGH_SAMPLES:
        return seen.is_regular
    step, extent = series.step or SECOND, series.extent
    margin = ENOUGH_SAMPLES * step
    around = Span(max(span.start - margin, extent.start), min(span.end + margin, extent.end))
    selection = replace(marked(job, series, ALL_TIME, around), marked=None)
    wider = stretches.survey(batches(job, selection), step, ())
    if wider is None or wider.samples < 3:
        return bool(series.tag is None or series.tag.is_periodic or not series.step)
    return wider.is_regular


def held(job: Job, selection: Selection, windows: list[Span]) -> Iterator[Batch]:
    """For a series logged on change: its samples, with the value in force at each window's ends."""
    before = Span(min(selection.table.first or 0, selection.span.start), selection.span.start)
    earlier = job.aggregate(replace(selection, span=before, marked=None), ("last_time",))
    start = earlier[0]["last_time"] if earlier else selection.span.start
    tests = replace(selection.marked or Filter(), calendar=None)
    wider = replace(selection, span=Span(start, selection.span.end), marked=tests)
    edges = np.array([end for window in windows for end in (window.start, window.end)], np.int64)
    for batch in _carried(batches(job, wider), edges):
        is_inside = np.searchsorted(edges, batch.times, "right") % 2 == 1
        yield batch._replace(holds=batch.holds & is_inside)


def _carried(source: Iterable[Batch], edges: stretches.Times) -> Iterator[Batch]:
    previous: Batch | None = None
    for batch in filter(lambda batch: len(batch.times), source):
        known = previous.followed_by(batch) if previous else batch
        due = edges[(edges > known.times[0]) & (edges < known.times[-1])]
        due = np.setdiff1d(due, known.times)
        places = np.searchsorted(known.times, due)
        whole = Batch(
            np.insert(known.times, places, due),
            np.insert(known.values, places, known.values[places - 1]),
            np.insert(known.holds, places, known.holds[places - 1]),
            np.insert(known.is_sample, places, False),
        )
        yield whole.part(slice(1 if previous else 0, None))
        previous = batch.part(slice(-1, None))
    if previous:
        due = edges[edges > previous.times[0]]
        values, holds = previous.values.repeat(len(due)), previous.holds.repeat(len(due))
        yield Batch(due, values, holds, np.zeros(len(due), np.bool_))
