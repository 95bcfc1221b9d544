"""Finds stretches in an ordered stream of samples, in memory that grows with the stretches only."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.domain.summaries import GAP_IN_STEPS

Times = NDArray[np.int64]
Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
JITTER = 0.25
MOST_STRETCHES = 3_000_000  # of one series; at their peak they take 130 bytes each


class Batch(NamedTuple):
    times: Times
    values: Values
    holds: Flags  # whether each passes the filters; one that does not is in no stretch
    is_sample: Flags  # false where an earlier value is only carried to this time

    def part(self, rows: slice | Times) -> "Batch":
        return Batch(self.times[rows], self.values[rows], self.holds[rows], self.is_sample[rows])

    def followed_by(self, other: "Batch") -> "Batch":
        return Batch(*(np.r_[ours, theirs] for ours, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Stretches:
    """Parallel arrays, one entry per stretch, in time order."""

    start: Times  # its first sample
    last: Times  # its last sample
    after: Times  # the sample that follows it; at the end of the data, `last` again
    samples: Times
    instants: Times  # samples with distinct times
    low: Values
    high: Values

    def __len__(self) -> int:
        return len(self.start)

    def where(self, keep: "Flags | Times | slice") -> "Stretches":
        return Stretches(*(getattr(self, field.name)[keep] for field in fields(self)))


def joined(parts: list[Stretches]) -> Stretches:
    none, empty = np.zeros(0, np.int64), np.zeros(0)
    parts = parts or [Stretches(none, none, none, none, none, empty, empty)]
    return Stretches(
        *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Stretches))
    )


class _Collector:
    """Joins each sample to the stretch before it where told to, also across batches."""

    def __init__(self, fewest: int) -> None:
        self._fewest = fewest
        self._done: list[Stretches] = []
        self._open: Stretches | None = None
        self._open_counts = False

    def add(self, batch: Batch, is_new: Flags, joins: Flags) -> None:
        if self._fewest > 1:  # a sample that is in no stretch, and ends none, need not be looked at
            matters = joins | np.r_[joins[1:], True] | np.r_[True, joins[:-1]]
            rows = np.flatnonzero(matters)
            batch, is_new, joins = batch.part(rows), is_new[rows], joins[rows]
        times, values, counts = batch.times, batch.values, batch.holds
        samples, instants = batch.is_sample.astype(np.int64), (is_new | ~joins).astype(np.int64)
        each = Stretches(times, times, times, samples, instants, values, values)
        if self._open:  # the unfinished stretch takes part as if it were one more sample
            each = joined([self._open, each])
            joins, counts = np.r_[False, joins], np.r_[self._open_counts, counts]
        starts = np.flatnonzero(~joins)
        ends = np.r_[starts[1:], len(each)] - 1
        found = Stretches(
            each.start[starts],
            each.last[ends],
            np.r_[each.start[starts[1:]], each.last[-1]],
            np.add.reduceat(each.samples, starts),
            np.add.reduceat(each.instants, starts),
            np.minimum.reduceat(each.low, starts),
            np.maximum.reduceat(each.high, starts),
        )
        self._open, self._open_counts = found.where(slice(-1, None)), bool(counts[starts[-1]])
        keep = counts[starts] & (found.samples >= self._fewest)
        keep[-1] = False
        self._done.append(found.where(keep))
        if sum(map(len, self._done)) > MOST_STRETCHES:
            raise CannotAnswer("clarify", Message("runs.too_many_events", most=MOST_STRETCHES))

    def finish(self) -> Stretches:
        if self._open and self._open_counts and self._open.samples[0] >= self._fewest:
            return joined([*self._done, self._open])
        return joined(self._done)


@dataclass(frozen=True)
class Survey:
    """What one pass over a series found."""

    samples: int
    passed: int  # samples that pass the filters
    first: int
    last: int
    changes: int  # of those, the ones whose value differs from the one before
    is_regular: bool  # most samples are one step after the one before
    found: dict[str, Stretches]  # by kind: cond, flat, dup and gap


def survey(batches: Iterable[Batch], step: int, kinds: Iterable[str]) -> Survey | None:
    """None if the batches are empty."""
    collectors = {kind: _Collector(0 if kind == "cond" else 2) for kind in kinds if kind != "gap"}
    gaps: list[Stretches] = []
    samples = passed = changes = spacings = on_step = first = 0
    previous: tuple[int, float, bool] | None = None
    for batch in batches:
        times, values, holds, _ = batch
        if not len(times):
            continue
        first = first if previous else int(times[0])
        time, value, held = previous or (int(times[0]) - step, np.nan, not holds[0])
        spacing = np.diff(times, prepend=time)
        is_new, is_same = spacing > 0, values == np.r_[value, values[:-1]]
        goes_on = holds == np.r_[held, holds[:-1]]
        joins = {"cond": goes_on, "flat": goes_on & is_same, "dup": goes_on & ~is_new}
        for kind, collector in collectors.items():
            collector.add(batch, is_new, joins[kind])
        is_gap = spacing > GAP_IN_STEPS * step
        gaps.append(gaps_between(times[is_gap] - spacing[is_gap], times[is_gap], step))
        samples, passed = samples + len(times), passed + int(np.count_nonzero(holds))
        changes += int(np.count_nonzero(holds & ~is_same))
        spacings += int(np.count_nonzero(is_new))
        on_step += int(np.count_nonzero(np.abs(spacing - step) <= JITTER * step))
        previous = int(times[-1]), float(values[-1]), bool(holds[-1])
    if previous is None:
        return None
    found = {kind: collector.finish() for kind, collector in collectors.items()}
    is_regular = on_step >= 0.6 * spacings
    return Survey(
        samples, passed, first, previous[0], changes, is_regular, found | {"gap": joined(gaps)}
    )


def gaps_between(before: Times, after: Times, step: int) -> Stretches:
    """A gap runs from the sample before it to the sample after; `samples` are those missing."""
    missing = np.maximum(np.rint((after - before) / step).astype(np.int64) - 1, 1)
    nothing = np.full(len(before), np.nan)
    return Stretches(before, after, after, missing, missing, nothing, nothing)
