"""The user's wall clock in SQL, as integer arithmetic on nanoseconds.

The zone's offsets are written into the query instead of asking the database to convert each row.
That is many times faster, and does not depend on the server's zone tables.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, time
from functools import cached_property
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.times import DAY, HOUR, SECOND, WEEK, Span, nominal, to_datetime, to_instant


@dataclass(frozen=True)
class Clock:
    epoch: str  # SQL for a row's time in nanoseconds
    span: Span
    zone: ZoneInfo

    @cached_property
    def wall(self) -> str:
        """Nanoseconds on the wall clock since a Monday midnight, so never negative."""
        changes = calendar.clock_changes(self.span, self.zone)
        offsets = [calendar.offset_at(t, self.zone) for t in (self.span.start, *changes)]
        shift = self._steps(changes, [offset - self._monday for offset in offsets])
        return f"({self.epoch} + {shift})"

    @cached_property
    def _monday(self) -> int:
        return self._wall_start("week")

    def _wall_start(self, unit: TimeUnit) -> int:
        local = to_datetime(self.span.start, self.zone).replace(tzinfo=None)
        return to_instant(calendar.floor(local, unit), UTC)

    @property
    def hour(self) -> str:
        return f"{self.wall} % {DAY} // {HOUR}"

    @property
    def weekday(self) -> str:
        return f"{self.wall} % {WEEK} // {DAY}"

    def bucket(self, length: Length) -> tuple[str, Callable[[int], int] | None]:
        """SQL for the bucket, and how to turn it into the bucket's start if it is not that."""
        if length.unit in calendar.MONTHS_IN:
            starts = calendar.edges(self.span, length.unit, self.zone, max(1, round(length.count)))
            return self._steps(starts[1:-1], starts[:-1]), None
        width = max(1, nominal(length))
        if width <= HOUR:  # elapsed time, so that an hour which the clock repeats is two buckets
            return f"{self.epoch} - {self.wall} % {width}", None
        origin = self._wall_start("week" if length.unit == "week" else "day")

        def start_of(index: int) -> int:
            wall = to_datetime(origin + index * width, UTC)
            return to_instant(wall.replace(tzinfo=None), self.zone)

        return f"({self.wall} - {origin - self._monday}) // {width}", start_of

    def tests(self, period: Period) -> list[str]:
        found = []
        if period.weekdays:
            found.append(f"{self.weekday} IN ({', '.join(map(str, period.weekdays))})")
        if period.months:
            starts = calendar.edges(self.span, "month", self.zone)
            months = [to_datetime(start, self.zone).month for start in starts[:-1]]
            wanted = ", ".join(map(str, period.months))
            found.append(f"{self._steps(starts[1:-1], months)} IN ({wanted})")
        if period.clock_from or period.clock_to:
            start, end = _since_midnight(period.clock_from), _since_midnight(period.clock_to) or DAY
            joiner = "AND" if start < end else "OR"
            clock = f"{self.wall} % {DAY}"
            found.append(f"({clock} >= {start} {joiner} {clock} < {end})")
        return found

    def _steps(self, edges: Sequence[int], values: Sequence[int]) -> str:
        """values[i] between edges[i - 1] and edges[i], found by bisection."""
        if not edges:
            return f"{values[0]}::BIGINT" if values[0] >= 0 else f"({values[0]})::BIGINT"
        middle = len(edges) // 2
        before = self._steps(edges[:middle], values[: middle + 1])
        after = self._steps(edges[middle + 1 :], values[middle + 1 :])
        return f"CASE WHEN {self.epoch} < {edges[middle]} THEN {before} ELSE {after} END"


def _since_midnight(clock: time | None) -> int:
    return (clock.hour * 3600 + clock.minute * 60 + clock.second) * SECOND if clock else 0
