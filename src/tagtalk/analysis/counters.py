"""Running totals, such as a meter's readings: telling one, and how much it counted at each step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from tagtalk.analysis import sampling
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.analysis.stretches import Batch, Times, Values
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import Length
from tagtalk.domain.times import SECOND, Span

PROBED_STEPS = 2000
FEWEST_RISES = 20
_BUCKETS = 400
_STEPS_BEFORE = 100  # read ahead of a period, to know the counter's pace
# Where a display or a register starts again.
_ROLLOVERS = sorted([10.0**n for n in range(2, 16)] + [2.0**n for n in (15, 16, 24, 31, 32)])
# In brisk rises: what a step may count across a rollover, and what it may count at all.
_ROLLOVER_REACH, _REACH = 1.5, 4


def is_counter(job: Job, series: Series) -> bool:
    """Whether it keeps rising, but for fresh starts. Its start is read first, as few do."""
    if not (series.tag and series.step) or series.tag.is_state:
        return False
    extent = series.extent
    start = Span(extent.start, min(extent.end, extent.start + PROBED_STEPS * series.step))
    whole = _own_samples(job, series, extent)
    values = np.concatenate(
        [[], *(b.values for b in sampling.batches(job, replace(whole, span=start)))]
    )
    rises, falls = _moves(values)
    slips = np.count_nonzero((np.diff(values) < 0) & (values[1:] > values[:-1] / 2))
    if 5 * falls > rises or 200 * slips > rises:
        return False
    if start == extent:
        return rises >= FEWEST_RISES
    width = Length(count=(extent.end - extent.start) / _BUCKETS / SECOND, unit="second")
    rows = job.aggregate(whole, ("first", "last", "min", "max"), (width,))
    if rises < FEWEST_RISES:  # it stood still at first
        rises, falls = _moves(np.array([row["last"] for row in rows]))
    wavering = sum(
        (row["first"], row["last"]) != (row["min"], row["max"]) and row["min"] > row["max"] / 2
        for row in rows
    )
    return rises >= max(FEWEST_RISES, 5 * falls) and 20 * wavering <= len(rows)


def _moves(values: Values) -> tuple[int, int]:
    steps = np.diff(values)
    return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def _own_samples(job: Job, series: Series, span: Span) -> Selection:
    selection = sampling.marked(job, series, ALL_TIME, span)
    return replace(selection, marked=None, scale=1.0, offset=0.0)


@dataclass(frozen=True)
class Leap:
    """A step that is no ordinary rise."""

    time: int
    before: float
    after: float
    counted: float
    passes: bool
    kind: str  # up: jump. Down: restart, or slip if only a little. Else: break


@dataclass
class Counting:
    """Goes through one counter's readings. `leaps` are those that no later one undid."""

    step: int
    leaps: list[Leap] = field(default_factory=list)
    _brisk: float = 0  # a rise per step that few exceed

    def amounts(self, batches: Iterable[Batch]) -> Iterator[tuple[Times, Values]]:
        """What it counted up to each reading, if the one before passes the filters."""
        previous: Batch | None = None
        for new in filter(lambda batch: len(batch.times), batches):
            batch = previous.followed_by(new) if previous else new
            previous = new.part(slice(-1, None))
            times, values, passes = batch.times[1:], batch.values, batch.holds[:-1]
            rises, steps = np.diff(values), np.maximum(np.diff(batch.times) / self.step, 1)
            if len(paces := (rises / steps)[(rises > 0) & (values[:-1] != 0)]):
                self._brisk = max(self._brisk, float(np.quantile(paces, 0.9, method="lower")))
            brisk = self._brisk * steps
            is_leap = (rises < 0) | (rises > _REACH * brisk)
            yield times, np.where(is_leap | ~passes, 0, rises)
            for at in np.flatnonzero(is_leap):
                before, after = float(values[at]), float(values[at + 1])
                counted, kind = _explained(before, after, float(brisk[at]))
                leap = Leap(int(times[at]), before, after, counted, bool(passes[at]), kind)
                yield from self._booked(leap)

    def _booked(self, leap: Leap) -> Iterator[tuple[Times, Values]]:
        """A bad reading, such as the zero of a lost connection, makes two leaps that cancel."""
        entries, last = [leap], self.leaps[-1] if self.leaps else None
        net = last.after - last.before + leap.after - leap.before if last else -1
        is_back_up = last and last.kind != "jump" and leap.after > leap.before
        is_back_down = last and last.kind == "jump" and leap.kind == "break"
        if last and net >= 0 and (is_back_up or is_back_down):
            entries = [replace(leap, counted=net), replace(last, counted=-last.counted)]
            self.leaps.pop()
        elif leap.kind != "slip":
            if last and last.kind == "jump":  # it stands, and calls for no remark
                self.leaps.pop()
            self.leaps.append(leap)
        counted = [entry.counted * entry.passes for entry in entries]
        yield np.array([entry.time for entry in entries], np.int64), np.array(counted)


def _explained(before: float, after: float, brisk: float) -> tuple[float, str]:
    """What a leap counts for, and its kind."""
    if after > before:  # from nothing to far beyond its pace, it has only come back on line
        return (after - before, "jump") if before > 0 or not brisk else (0, "break")
    for size in _ROLLOVERS:
        if before < size and 0 < size - before + after <= _ROLLOVER_REACH * brisk:
            return size - before + after, "restart"
    if after <= min(_REACH * brisk, before / 2):
        return max(after, 0), "restart"
    return (after - before, "slip") if before - after <= _REACH * brisk else (0, "break")


def readings(job: Job, selection: Selection, series: Series) -> Iterator[Batch]:
    """As stored, from before a marked selection's span up to a reading at its very end."""
    span, first = selection.span, series.extent.start
    start = span.start
    if first < span.start:
        earlier = replace(selection, span=Span(first, span.start), marked=None)
        latest = [row["last_time"] for row in job.aggregate(earlier, ("last_time",))]
        start = min(latest, default=start) - _STEPS_BEFORE * (series.step or SECOND)
    tests = replace(selection.marked or Filter(), calendar=None)
    wider = Span(max(start, first), span.end + 1)
    return sampling.batches(job, replace(selection, span=wider, marked=tests, scale=1, offset=0))
