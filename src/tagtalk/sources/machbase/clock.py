"""The user's wall clock in Machbase's SQL.

DATE_TRUNC follows the server's zone, and its weeks start on Sunday. DATE_BIN with an origin follows
no zone, so each stretch between two clock changes gets a DATE_BIN of its own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND, WEEK, Span
from tagtalk.sources.clock_sql import A_MONDAY, period_tests
from tagtalk.sources.machbase.spelling import case, instant

_UNITS = {"day": DAY, "hour": HOUR, "min": MINUTE, "sec": SECOND}
_UNITS |= {"msec": 1_000_000, "usec": 1000, "nsec": 1}


@dataclass(frozen=True)
class Stretch:
    """Buckets of one width that follow one another from `start`; with no width, a single one."""

    start: int
    width: int | None


@dataclass(frozen=True)
class Clock:
    time: str  # SQL for a row's time
    span: Span
    zone: ZoneInfo

    def bucket(self, length: Length) -> str:
        """The instant at which a row's bucket starts."""
        found = list(self.stretches(length))
        starts = [self._bin(s.width, s.start) if s.width else instant(s.start) for s in found]
        return self._steps([stretch.start for stretch in found[1:]], starts)

    def stretches(self, length: Length) -> Iterator[Stretch]:
        buckets = calendar.Buckets(length, self.span, self.zone)
        start = replace(buckets, span=Span(self.span.start, self.span.start + 1)).edges()[0]
        changes = calendar.clock_changes(Span(start, self.span.end + 1), self.zone)
        width = None if buckets.months else buckets.width
        last: Stretch | None = None
        while last is None or start < self.span.end:
            # Buckets that end before the clock changes are regular. The one it falls in may not be.
            change = next((at for at in changes if at > start), None)
            if width and change is None:
                end = max(self.span.end, start + 1)
            elif width and change and change - 1 - start >= width:
                end = start + (change - 1 - start) // width * width
            else:
                end = max(buckets.end_of(start), start + 1)
            is_regular = width and (change is None or change > end or end - start == width)
            if is_regular and not self._is_on_an_edge(buckets, start):
                end, is_regular = buckets.end_of(start), False
            stretch = Stretch(start, width if is_regular else None)
            if not (last and last.width and stretch.width):
                yield (last := stretch)
            start = end

    def _is_on_an_edge(self, buckets: calendar.Buckets, start: int) -> bool:
        """A bucket starts late where the clock has skipped its edge."""
        into = (calendar.on_the_wall(start, self.zone) - buckets.origin) % buckets.width
        return min(into, buckets.width - into) < (1 if buckets.is_elapsed else 2000)

    def cycle(self, cycle: calendar.Cycle) -> str:
        if cycle == "monthofyear":
            starts = calendar.edges(self.span, "month", self.zone)[:-1] or [self.span.start]
            months = [str(calendar.place_in(cycle, start, self.zone)) for start in starts]
            return self._steps(starts[1:], months)
        small, large = (HOUR, DAY) if cycle == "clockhour" else (DAY, WEEK)
        # The division is exact, so it does not matter whether the server rounds it.
        return f"({self._into(large, lambda origin: self._bin(small, origin))}) / {small}"

    def tests(self, period: Period) -> list[str]:
        return period_tests(period, self.cycle, lambda: self._into(DAY, lambda _: self.time))

    def _into(self, width: int, moment: Callable[[int], str]) -> str:
        """Nanoseconds from the start of the wall clock's day or week to a moment within it."""
        parts = list(calendar.offsets(self.span, self.zone))
        since = []
        for part, offset in parts:
            monday = part.start - (part.start + offset - A_MONDAY) % WEEK
            since.append(
                f"TO_TIMESTAMP({moment(monday)}) - TO_TIMESTAMP({self._bin(width, monday)})"
            )
        return self._steps([later.start for _, (later, _) in pairwise(parts)], since)

    def _bin(self, width: int, origin: int) -> str:
        unit = next(unit for unit, size in _UNITS.items() if width % size == 0)
        return f"DATE_BIN('{unit}', {width // _UNITS[unit]}, {self.time}, {instant(origin)})"

    def _steps(self, edges: list[int], values: list[str]) -> str:
        """values[i] up to edges[i], and the last one from there on."""
        tests = [f"{self.time} < {instant(edge)}" for edge in edges]
        return case(zip(tests, values, strict=False), values[-1])
