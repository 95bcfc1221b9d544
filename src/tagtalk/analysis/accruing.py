"""Totals that take each sample in order: a counter's increase, and an unevenly logged rate's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tagtalk.analysis import counters, event_groups, groups, sampling
from tagtalk.analysis.entries import split
from tagtalk.analysis.figures import Figures, integral_of
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.analysis.stretches import Batch, Times, Values
from tagtalk.domain import calendar
from tagtalk.domain.request import Period
from tagtalk.domain.result import Duration, Message, Result
from tagtalk.domain.times import SECOND, Span

Amounts = dict[tuple[Slot, ...], float]
_FULL = 0.02  # samples that fill a period to within this share are evenly spaced


class _Sums:
    """Adds amounts up by the time group that they fall in. Outside the period there is none."""

    def __init__(self, job: Job, span: Span, period: Period) -> None:
        keys, whole = groups.time_keys(job.request), job.whole_span(period)
        groups.refuse_too_many(keys, whole, 1, most=event_groups.MOST_GROUPS)
        cuts, slots = groups.Grid(keys, whole, job.zone).pieces()
        ends = [end for w in calendar.windows(span, period, job.zone) for end in (w.start, w.end)]
        edges = np.union1d(cuts, np.array(ends, np.int64))
        is_inside = np.searchsorted(ends, edges[:-1], "right") % 2 == 1
        pieces = np.searchsorted(cuts[1:-1], edges[:-1], "right")[is_inside]
        self.parts = [
            Span(*ends)
            for ends, kept in zip(pairwise(edges.tolist()), is_inside, strict=True)
            if kept
        ]
        self._slots = [slots[piece] for piece in pieces]
        self._edges = np.array([(part.start, part.end) for part in self.parts], np.int64).ravel()
        self._sums, self._counts = np.zeros((2, len(self._edges) + 1))

    def add(self, times: Times, amounts: Values) -> None:
        places = np.searchsorted(self._edges, times, "right")
        np.add.at(self._sums, places, amounts)
        np.add.at(self._counts, places, 1)

    def holds(self, time: int) -> bool:
        return bool(np.searchsorted(self._edges, time, "right") % 2)

    def by_group(self, factor: float) -> Amounts:
        found: Amounts = defaultdict(float)
        for slots, amount, count in zip(
            self._slots, self._sums[1::2], self._counts[1::2], strict=True
        ):
            if count:
                found[slots] += float(amount) * factor
        return found


def filled_in(
    job: Job, found: list[Figures], statistics: Sequence[str], result: Result
) -> list[Figures]:
    """With those totals. A time group may have one without having a sample of its own."""
    filled = []
    for alike in split(found, lambda figures: (figures.series, figures.period)):
        series, period = alike[0].series, alike[0].period
        members = members_of(job, series)
        totals = {}
        if "increase" in statistics:
            totals["increase"] = _added(_increase(job, one, period, result) for one in members)
        if "integral" in statistics and is_held(job, members, period, sum(f.count for f in alike)):
            totals["integral"] = _added(_held(job, one, period) for one in members)
            result.assumptions.append(Message("runs.by_hold", step=Duration(series.step or 0)))
        elif "integral" in statistics:
            result.assumptions.append(Message("assume.integral"))
        if totals and set(statistics) <= {"sum", *totals}:
            empty = {slots for own in totals.values() for slots in own} - {f.slots for f in alike}
            alike += [replace(alike[0], slots=s, row={"count": 0, "sum": 0.0}) for s in empty]
            alike.sort(key=lambda figures: [slot.value for slot in figures.slots])
        for name, amounts in totals.items():
            for figures in alike:
                figures.row[name] = amounts.get(figures.slots, np.nan)
                figures.query = job.reader.queries[-1]
        filled += alike
    return filled


def is_held(job: Job, members: list[Series], period: Period, samples: int = 0) -> bool:
    """Whether a rate is logged on change, so that its samples do not stand for equal times."""
    series = members[0]
    span, step = job.span(series, period), series.step or SECOND
    if abs(samples * step / len(members) - (span.end - span.start)) <= _FULL * samples * step:
        return False
    start = Span(span.start, min(span.end, span.start + counters.PROBED_STEPS * step))
    return not sampling.is_regular(job, series, start, None)


def members_of(job: Job, series: Series) -> list[Series]:
    """One for each station or machine that it takes together."""
    own = dict(series.labels)
    labels = [label for label in splitting(series.table) if label.name not in own]
    if not (labels and series.tag):
        return [series]
    every = job.split(series.table, (series.tag,), splitting(series.table))
    return [
        replace(one, labels=tuple((own | dict(one.labels)).items()))
        for one in every
        if all(own.get(column, value) == value for column, value in one.labels)
    ] or [series]


def _added(parts: Iterator[Amounts]) -> Amounts:
    found: Amounts = defaultdict(float)
    for part in parts:
        for slots, amount in part.items():
            found[slots] += amount
    return found


def _increase(job: Job, series: Series, period: Period, result: Result) -> Amounts:
    """A reading at midnight tells what was counted before it, so it closes the earlier day."""
    span = job.span(series, period)
    selection, sums = sampling.marked(job, series, period, span), _Sums(job, span, period)
    counting = counters.Counting(series.step or SECOND)
    for times, amounts in counting.amounts(counters.readings(job, selection, series)):
        sums.add(times - 1, amounts)
    for kind in ("restart", "break"):
        if leaps := [x for x in counting.leaps if x.kind == kind and sums.holds(x.time - 1)]:
            time = job.moment(leaps[0].time, series)
            note = Message(f"stat.{kind}", subject=job.name(series), count=len(leaps), time=time)
            (result.warnings if kind == "break" else result.assumptions).append(note)
    return sums.by_group(selection.scale)


def _held(job: Job, series: Series, period: Period) -> Amounts:
    span = job.span(series, period)
    sums = _Sums(job, span, period)
    previous: Batch | None = None
    for new in sampling.held(job, sampling.marked(job, series, period, span), sums.parts):
        if len(new.times):
            batch = previous.followed_by(new) if previous else new
            previous = new.part(slice(-1, None))
            lengths = np.diff(batch.times)
            amounts = (batch.values * batch.holds)[:-1] * lengths
            sums.add(batch.times[:-1][lengths > 0], amounts[lengths > 0])
    return sums.by_group(integral_of(job, series)[1] / (series.step or SECOND))
