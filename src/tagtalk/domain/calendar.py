"""Wall-clock arithmetic that stays right across clock changes. Weeks start on Monday."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import cached_property
from itertools import pairwise
from typing import Literal

from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.times import (
    DAY,
    HOUR,
    NOMINAL,
    SECOND,
    WEEK,
    Span,
    nominal,
    to_datetime,
    to_instant,
)

Cycle = Literal["clockhour", "weekday", "monthofyear"]
MONTHS_IN: dict[TimeUnit, int] = {"month": 1, "quarter": 3, "year": 12}


def floor(moment: datetime, unit: TimeUnit) -> datetime:
    """The start of the second, day, month... that holds `moment`."""
    moment = moment.replace(microsecond=0)
    if unit == "second":
        return moment
    if unit in ("minute", "hour"):
        return moment.replace(second=0, minute=moment.minute if unit == "minute" else 0)
    day = moment.replace(hour=0, minute=0, second=0, fold=0)
    if unit in MONTHS_IN:
        return day.replace(day=1, month=day.month - (day.month - 1) % MONTHS_IN[unit])
    return day - timedelta(days=day.weekday()) if unit == "week" else day


def shift(moment: datetime, count: float, unit: TimeUnit) -> datetime:
    """Days and longer keep the wall-clock time. Hours and shorter are elapsed time."""
    if unit in MONTHS_IN and (count * MONTHS_IN[unit]) % 1 == 0:
        year, month = divmod(moment.year * 12 + moment.month - 1 + int(count * MONTHS_IN[unit]), 12)
        day = min(moment.day, monthrange(year, month + 1)[1])
        return moment.replace(year=year, month=month + 1, day=day)
    length = round(count * NOMINAL[unit])
    if unit in ("second", "minute", "hour") and moment.tzinfo:
        return to_datetime(to_instant(moment, moment.tzinfo) + length, moment.tzinfo)
    return moment + timedelta(microseconds=length // 1000)


def edges(span: Span, unit: TimeUnit, zone: tzinfo, count: int = 1) -> list[int]:
    """The starts of the buckets that cover `span`, and the end of the last."""
    first = floor(to_datetime(span.start, zone), unit)
    found = [to_instant(first, zone)]
    while found[-1] < span.end:
        found.append(to_instant(shift(first, len(found) * count, unit), zone))
    return found


def offset_at(instant: int, zone: tzinfo) -> int:
    return round((to_datetime(instant, zone).utcoffset() or timedelta()).total_seconds()) * SECOND


def clock_changes(span: Span, zone: tzinfo) -> list[int]:
    """Each instant within `span` at which the zone's offset changes."""
    changes = []
    for start in range(span.start - span.start % SECOND, span.end, WEEK):
        low, high = start, start + WEEK
        before = offset_at(low, zone)
        if offset_at(high, zone) == before:
            continue
        while high - low > SECOND:
            middle = low + (high - low) // SECOND // 2 * SECOND
            low, high = (middle, high) if offset_at(middle, zone) == before else (low, middle)
        if span.start < high < span.end:
            changes.append(high)
    return changes


def offsets(span: Span, zone: tzinfo) -> Iterator[tuple[Span, int]]:
    """`span` cut at each clock change, with the offset that holds in each part."""
    for start, end in pairwise([span.start, *clock_changes(span, zone), span.end]):
        yield Span(start, end), offset_at(start, zone)


def on_the_wall(instant: int, zone: tzinfo) -> int:
    """What the zone's clock shows, as nanoseconds since it showed 1970-01-01 00:00."""
    return instant + offset_at(instant, zone)


def day_of(instant: int, zone: tzinfo) -> Span:
    return Span(*edges(Span(instant, instant + 1), "day", zone)[:2])


def place_in(cycle: Cycle, instant: int, zone: tzinfo) -> int:
    local = to_datetime(instant, zone)
    return {"clockhour": local.hour, "weekday": local.weekday(), "monthofyear": local.month}[cycle]


def is_recurring(period: Period) -> bool:
    return bool(period.weekdays or period.months or period.clock_from or period.clock_to)


def clock_ranges(period: Period) -> list[Span]:
    """The period's part of each day, in nanoseconds since midnight."""
    start, end = _since_midnight(period.clock_from), _since_midnight(period.clock_to) or DAY
    return [Span(start, end)] if start < end else [Span(0, end), Span(start, DAY)]


def _since_midnight(clock: time | None) -> int:
    return (clock.hour * 3600 + clock.minute * 60 + clock.second) * SECOND if clock else 0


def windows(span: Span, period: Period, zone: tzinfo) -> list[Span]:
    """The parts of `span` that fall in the period's weekdays, months and clock times."""
    if not is_recurring(period):
        return [span]
    found: list[Span] = []
    ranges = clock_ranges(period)
    for part, offset in offsets(span, zone):
        first_midnight = (part.start + offset) // DAY * DAY
        for midnight in range(first_midnight, part.end + offset, DAY):
            if not _includes_day(period, to_datetime(midnight, UTC)):
                continue
            for hours in ranges:
                start = max(midnight + hours.start - offset, part.start)
                end = min(midnight + hours.end - offset, part.end)
                if start < end:
                    adjoins = found and found[-1].end == start
                    found.append(Span(found.pop().start if adjoins else start, end))
    return found


def _includes_day(period: Period, day: datetime) -> bool:
    in_week = not period.weekdays or day.weekday() in period.weekdays
    return in_week and (not period.months or day.month in period.months)


@dataclass(frozen=True)
class Buckets:
    """Buckets of one length, counted from the start of the day, week or month in which `span` does.

    Those of up to an hour are elapsed time, so an hour that the clock repeats is two buckets.
    Longer ones follow the wall clock, so a day may last 23 or 25 hours.
    """

    length: Length
    span: Span
    zone: tzinfo

    @cached_property
    def width(self) -> int:
        return max(1, nominal(self.length))

    @property
    def months(self) -> int:
        """How many calendar months each holds; 0 unless it is measured in them."""
        months = MONTHS_IN.get(self.length.unit)
        return max(1, round(self.length.count * months)) if months else 0

    @property
    def is_elapsed(self) -> bool:
        return self.width <= HOUR and not self.months

    @cached_property
    def origin(self) -> int:
        """On the wall clock, the edge from which they are counted."""
        unit = self.length.unit if self.months or self.length.unit == "week" else "day"
        local = to_datetime(self.span.start, self.zone).replace(tzinfo=None)
        return to_instant(floor(local, unit), UTC)

    @cached_property
    def breaks(self) -> list[int]:
        """Clock changes by a fraction of a bucket. Each ends the short bucket it falls in."""
        parts = offsets(self._around, self.zone)
        return [new.start for (_, a), (new, b) in pairwise(parts) if (b - a) % self.width]

    @property
    def _around(self) -> Span:
        return Span(self.span.start - HOUR, self.span.end + 2 * HOUR)

    def start_at(self, index: int) -> int:
        """The instant at which a bucket of the wall clock starts."""
        if self.months:
            wall = shift(to_datetime(self.origin, UTC), index * self.months, "month")
        else:
            wall = to_datetime(self.origin + index * self.width, UTC)
        return to_instant(wall.replace(tzinfo=None), self.zone)

    def end_of(self, start: int) -> int:
        if self.months:
            month = floor(to_datetime(start, self.zone), "month")
            return to_instant(shift(month, self.months, "month"), self.zone)
        # A wall-clock edge is known to the microsecond, so it may lie just short of its place.
        nudge = 0 if self.is_elapsed else 999
        index, into = divmod(on_the_wall(start, self.zone) - self.origin + nudge, self.width)
        if not self.is_elapsed:
            return self.start_at(index + 1)
        return min([start - into + self.width, *(at for at in self.breaks if at > start)])

    def edges(self) -> list[int]:
        """The starts of the buckets that cover the span, and the end of the last."""
        if self.is_elapsed:
            starts = set(self.breaks)
            for part, offset in offsets(self._around, self.zone):
                first = part.start + (self.origin - part.start - offset) % self.width
                end = min(part.end, self.span.end + self.width)
                skipped = max(0, (self.span.start - first) // self.width)
                starts.update(range(first + skipped * self.width, end, self.width))
        else:
            starts, index = {self.start_at(0)}, 0
            while self.start_at(index) < self.span.end:
                index += 1
                starts.add(self.start_at(index))
        first = max(start for start in starts if start <= self.span.start)
        inside = sorted(start for start in starts if first < start < self.span.end)
        return [first, *inside, self.end_of(inside[-1] if inside else first)]
