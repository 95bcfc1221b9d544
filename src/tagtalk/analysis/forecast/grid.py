"""Puts samples on evenly spaced slots of the user's clock and calendar."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, tzinfo

import numpy as np
from numpy.typing import NDArray

from tagtalk.analysis.forecast.seasons import YEAR, Floats
from tagtalk.domain import calendar
from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND, WEEK, Span, to_datetime, to_instant

Instants = NDArray[np.int64]
MONTH = YEAR // 12


def wall_clock(times: Instants, zone: tzinfo) -> Instants:
    """What the zone's clocks showed at each of these ordered instants, counted like UTC."""
    span = Span(int(times[0]), int(times[-1]) + 1)
    changes = calendar.clock_changes(span, zone)
    offsets = np.array([calendar.offset_at(at, zone) for at in (span.start, *changes)])
    return np.asarray(times + offsets[np.searchsorted(np.array(changes, int), times, "right")])


def round_step(step: int) -> int:
    """The step that was meant: months and days vary in length, and loggers run a little off."""
    months = round(step / MONTH)
    if months and abs(step - months * MONTH) < 3 * DAY and step % WEEK:
        return months * MONTH
    for unit in (DAY, HOUR, MINUTE, SECOND):
        nearest = round(step / unit) * unit
        if abs(step - nearest) <= 0.02 * min(step, 5 * unit):
            return nearest
    return step


@dataclass(frozen=True)
class Grid:
    """Slot 0 is at `origin`, and earlier slots are negative."""

    origin: int
    step: int
    zone: tzinfo

    @property
    def months(self) -> int:
        return 0 if self.step % MONTH else self.step // MONTH

    def places(self, times: Instants) -> Floats:
        """Where each instant falls, in slots. On the wall clock, 08:00 stays a day after 08:00."""
        start = wall_clock(np.array([self.origin]), self.zone)[0]
        return np.asarray((wall_clock(times, self.zone) - start) / self.step)

    def slots(self, times: Instants) -> Instants:
        return np.floor(self.places(times) + 0.5).astype(np.int64)

    def instant(self, slot: int) -> int:
        if self.step <= HOUR:
            return self.origin + slot * self.step
        local = to_datetime(self.origin, self.zone)
        if not self.months:
            wall = to_datetime(to_instant(local.replace(tzinfo=None), UTC) + slot * self.step, UTC)
            return to_instant(wall.replace(tzinfo=None), self.zone)
        # From the day after, so that a series stamped at month ends stays at month ends.
        days = int(calendar.shift(local, 1, "day").day == 1)
        moved = calendar.shift(calendar.shift(local, days, "day"), slot * self.months, "month")
        return to_instant(calendar.shift(moved, -days, "day"), self.zone)

    def instants(self, slots: Iterable[int]) -> Instants:
        return np.array([self.instant(slot) for slot in slots], dtype=np.int64)


@dataclass(frozen=True)
class Regular:
    """A value per slot up to slot 0, NaN where there is none, and what it took to get there."""

    grid: Grid
    values: Floats
    samples: int
    duplicates: int  # samples whose time another already had
    jitter: int  # the furthest that a sample was moved to reach its slot
    gaps: list[Span]  # from the first empty slot to the next full one


def regularise(batches: Iterable[tuple[Instants, Floats]], grid: Grid, length: int) -> Regular:
    """Average the samples nearest to each of the last `length` slots."""
    sums, counts = np.zeros(length), np.zeros(length)
    duplicates, jitter, previous = 0, 0.0, None
    gaps: list[Span] = []
    for times, values in batches:
        places, slots = grid.places(times), grid.slots(times)
        inside = (slots > -length) & np.isfinite(values)
        if not inside.any():
            continue
        times, index = times[inside], np.minimum(slots[inside], 0) + length - 1
        sums += np.bincount(index, values[inside], length)
        counts += np.bincount(index, minlength=length)
        jitter = max(jitter, float(np.abs(places - slots)[inside].max()))
        steps = np.diff(times, prepend=times[0] - grid.step if previous is None else previous)
        duplicates += int(np.sum(steps == 0))
        late = steps > 1.5 * grid.step
        starts = (times - steps + grid.step)[late]
        gaps += map(Span, starts.tolist(), times[late].tolist())
        previous = times[-1]
    means = np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)[np.argmax(counts > 0) :]
    moved = round(jitter * grid.step) if grid.step < DAY else 0
    return Regular(grid, means, int(counts.sum()), duplicates, moved, gaps)


def usually_recorded(regular: Regular, slots: Instants) -> NDArray[np.bool_]:
    """False for slots at a time of the week or day that never has data, such as closed weekends."""
    known = np.flatnonzero(~np.isnan(regular.values)) - (len(regular.values) - 1)
    for cycle in (WEEK, DAY):
        steps, rest = divmod(cycle, regular.grid.step)
        if steps > 1 and not rest and len(regular.values) >= 3 * steps:
            return np.isin(slots % steps, known % steps)
    return np.ones(len(slots), dtype=bool)
