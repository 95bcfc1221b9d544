"""The user's wall clock in SQL, as integer arithmetic on nanoseconds.

The zone's offsets are written into the query instead of asking the database to convert each row.
That is many times faster, and does not depend on the server's zone tables.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import DAY, HOUR, WEEK, Span

A_MONDAY = 4 * DAY  # 1970-01-05


@dataclass(frozen=True)
class Clock:
    epoch: str  # SQL for a row's time in nanoseconds
    span: Span
    zone: ZoneInfo
    divided_by: str = "//"  # the database's operator for dividing whole numbers

    def cycle(self, cycle: calendar.Cycle) -> str:
        if cycle == "clockhour":
            return f"{self._wall} % {DAY} {self.divided_by} {HOUR}"
        if cycle == "weekday":
            return f"{self._wall} % {WEEK} {self.divided_by} {DAY}"
        starts = calendar.edges(self.span, "month", self.zone)
        months = [calendar.place_in(cycle, start, self.zone) for start in starts]
        return self.steps(starts[1:], months)

    def bucket(self, length: Length) -> tuple[str, Callable[[int], int] | None]:
        """SQL for the bucket, and how to turn it into the bucket's start if it is not that."""
        buckets = calendar.Buckets(length, self.span, self.zone)
        if buckets.months:
            starts = buckets.edges()[:-1]
            return self.steps(starts[1:], starts), None
        # SQL rounds a negative quotient up, and a clock may go back to before the origin.
        spare = DAY // buckets.width + 1
        wall = self._wall_since(buckets.origin - spare * buckets.width)
        if not buckets.is_elapsed:
            index = f"{wall} {self.divided_by} {buckets.width}"
            return index, lambda found: buckets.start_at(found - spare)
        start = f"{self.epoch} - {wall} % {buckets.width}"
        if buckets.breaks:
            latest_break = self.steps(buckets.breaks, [self.span.start - DAY, *buckets.breaks])
            start = f"greatest({start}, {latest_break})"
        return start, None

    def tests(self, period: Period) -> list[str]:
        return period_tests(period, self.cycle, lambda: f"{self._wall} % {DAY}")

    @cached_property
    def _wall(self) -> str:
        """Nanoseconds on the wall clock since an earlier Monday's midnight, so never negative."""
        weeks = (self.span.start - A_MONDAY) // WEEK - 1
        return self._wall_since(A_MONDAY + weeks * WEEK)

    def _wall_since(self, origin: int) -> str:
        parts = list(calendar.offsets(self.span, self.zone))
        changes = [part.start for part, _ in parts[1:]]
        return f"({self.epoch} + {self.steps(changes, [offset - origin for _, offset in parts])})"

    def steps(self, edges: Sequence[int], values: Sequence[int]) -> str:
        """values[i] between edges[i - 1] and edges[i], found by bisection."""
        if not edges:
            return f"{values[0]}::BIGINT" if values[0] >= 0 else f"({values[0]})::BIGINT"
        middle = len(edges) // 2
        before = self.steps(edges[:middle], values[: middle + 1])
        after = self.steps(edges[middle + 1 :], values[middle + 1 :])
        return f"CASE WHEN {self.epoch} < {edges[middle]} THEN {before} ELSE {after} END"


def period_tests(
    period: Period, cycle: Callable[[calendar.Cycle], str], time_of_day: Callable[[], str]
) -> list[str]:
    """For its weekdays, months and clock times, given a database's SQL for those of a row."""
    cycles: dict[calendar.Cycle, tuple[int, ...]] = {
        "weekday": period.weekdays,
        "monthofyear": period.months,
    }
    found = [
        f"{cycle(name)} IN ({', '.join(map(str, wanted))})"
        for name, wanted in cycles.items()
        if wanted
    ]
    if period.clock_from or period.clock_to:
        ranges = [
            f"{time_of_day()} BETWEEN {hours.start} AND {hours.end - 1}"
            for hours in calendar.clock_ranges(period)
        ]
        found.append(f"({' OR '.join(ranges)})")
    return found
