"""SQL for the columns of one table. Users' names appear only quoted."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.layout import Column, Layout, States
from tagtalk.domain.times import DAY, Span, to_datetime, to_instant
from tagtalk.sources.clock_sql import Clock
from tagtalk.sources.server.dialect import Dialect

# 1900 to 2200. Outside it lie the stand-ins for "never", such as 9999-12-31 and infinity.
ALL_TIME = Span(-25_567 * DAY, 84_006 * DAY)
_SINGLE_PRECISION = ("real", "Float32")


@dataclass(frozen=True)
class Relation:
    dialect: Dialect
    layout: Layout
    zone: ZoneInfo  # of times that are stored with no offset

    @property
    def sql(self) -> str:
        return self.dialect.table(self.layout)

    def column(self, column: Column) -> str:
        return f"t.{self.dialect.identifier(column.name)}"

    # Times. "Stored" ones are nanoseconds on the column's own clock, which may be a wall clock.

    @property
    def time(self) -> str:
        return self.column(self.layout.time)

    @property
    def is_on_the_wall(self) -> bool:
        return self.layout.time.kind == "wall"

    def stored(self, sql: str) -> str:
        return self.dialect.stored_time(self.layout.time, sql)

    def epoch(self, stored: str, span: Span) -> str:
        """SQL that does what `instant_of` does, for times in or near the span."""
        if not self.is_on_the_wall:
            return stored
        parts = list(calendar.offsets(_widened(span), self.zone))
        offsets = [offset for _, offset in parts]
        edges = [part.start + max(offsets[i : i + 2]) for i, (part, _) in enumerate(parts[1:])]
        return f"({stored} - {Clock(stored, span, self.zone).steps(edges, offsets)})"

    def stored_in(self, span: Span) -> list[str]:
        """Tests on the bare column, so that an index or a partition can serve them."""
        time = self.layout.time
        ticks = (-(-end // time.tick) for end in (span.start, span.end))
        start, end = (self.dialect.time(time, n * time.tick) if time.is_time else n for n in ticks)
        return [f"{self.time} >= {start}", f"{self.time} < {end}"]

    def during(self, span: Span) -> list[str]:
        span = Span(max(span.start, ALL_TIME.start), min(span.end, ALL_TIME.end))
        if not self.is_on_the_wall:
            return self.stored_in(span)
        ends = (span.start, span.end)
        if not any(calendar.clock_changes(_widened(Span(end, end)), self.zone) for end in ends):
            return self.stored_in(Span(*(calendar.on_the_wall(end, self.zone) for end in ends)))
        epoch = self.epoch(self.stored(self.time), _widened(span))
        exact = [f"{epoch} >= {span.start}", f"{epoch} < {span.end}"]
        return self.stored_in(_widened(span)) + exact

    # Values

    def number(self, column: Column) -> str:
        """It may be a missing value: see `is_present`."""
        number = self.dialect.number(column, self.column(column))
        owners = defaultdict(list)
        for tag, states in column.states:
            owners[states].append(tag)
        names = self.layout.having("name")
        if not (owners and names):
            return next((self._code(column, states) for states in owners), number)
        cases = (
            f"WHEN {self.one_of(names[0], tags, ())} THEN {self._code(column, states)}"
            for states, tags in owners.items()
        )
        return f"CASE {' '.join(cases)} ELSE {number} END"

    def _code(self, column: Column, states: States) -> str:
        cases = (f"WHEN {self.one_of(column, own, ())} THEN {n}" for n, own in enumerate(states))
        return self.dialect.number(Column("", "integer"), f"(CASE {' '.join(cases)} END)")

    def is_present(self, column: Column) -> str:
        """NULL, NaN, infinity and a value of bad quality are all missing."""
        if column.kind in ("integer", "boolean"):
            tests = [f"{self.column(column)} IS NOT NULL"]
        else:
            tests = [self.dialect.is_finite(self.number(column))]
        for judge in self.layout.having("quality"):
            word = f"lower({self.label(judge)})"
            is_bad = f"{word} LIKE 'bad%' OR {word} LIKE '불량%'"
            if judge.is_number:
                is_bad = f"{self.column(judge)} BETWEEN 0 AND 63"  # OPC's codes
            tests.append(f"NOT coalesce({is_bad}, false)")
        return " AND ".join(tests)

    def value(self, column: Column) -> str:
        return f"CASE WHEN {self.is_present(column)} THEN {self.number(column)} END"

    def limit(self, column: Column, limit: float) -> float:
        """In single precision 20.1 is stored as 20.1000004, which must not count as above it."""
        if column.type in _SINGLE_PRECISION and abs(limit) < 3e38:
            limit = struct.unpack("f", struct.pack("f", limit))[0]
        return limit

    # Names and labels

    def label(self, column: Column) -> str:
        return self.dialect.as_text(self.column(column))

    def one_of(self, column: Column, values: Iterable[str], known: Collection[str]) -> str:
        """A value that the column is known to hold is of its type, so an index can find it."""
        values = [value for value in values if "\0" not in value]
        if not values:
            return "false"
        is_typed = column.kind in ("text", "integer") and all(value in known for value in values)
        subject = self.column(column) if is_typed else self.label(column)
        return f"{subject} IN ({', '.join(map(self.dialect.text, values))})"

    def has_a_name(self) -> list[str]:
        return [f"{self.column(name)} IS NOT NULL" for name in self.layout.having("name")]


def instant_of(stored: int, time: Column, zone: ZoneInfo) -> int:
    """A time that the clock shows twice is taken for the earlier one."""
    if time.kind != "wall":
        return stored
    return to_instant(to_datetime(stored, UTC).replace(tzinfo=None), zone) + stored % 1000


def _widened(span: Span) -> Span:
    return Span(span.start - DAY, span.end + DAY)
