"""Splitting by time: the keys that a request groups by, and how each group is named."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import repeat
from math import inf

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Request, TimeUnit
from tagtalk.domain.result import CannotAnswer, Cell, Duration, Message, Moment, Value
from tagtalk.domain.times import DAY, NOMINAL, Span, nominal

MOST_GROUPS = 500_000
TimeKey = Length | calendar.Cycle
# How often each cycle moves on.
_TURNS = {
    "clockhour": Length(count=1, unit="hour"),
    "weekday": Length(count=1, unit="day"),
    "monthofyear": Length(count=1, unit="month"),
}
# Bucket lengths that people think in, for when one has to be chosen.
_ROUND_LENGTHS: tuple[tuple[int, TimeUnit], ...] = (
    (1, "second"), (10, "second"), (1, "minute"), (5, "minute"), (15, "minute"), (1, "hour"),
    (6, "hour"), (1, "day"), (1, "week"), (1, "month"), (1, "year"),
)  # fmt: skip


@dataclass(unsafe_hash=True, slots=True)  # never changed, but a frozen one is slow to make
class Slot:
    """One value of a time key: a bucket's start, an hour of the day, a weekday or a month."""

    key: TimeKey
    value: int
    buckets: calendar.Buckets | None = field(default=None, compare=False)  # those it is one of

    @property
    def cell(self) -> Cell:
        if isinstance(self.key, Length):
            is_days = self.key.unit in calendar.MONTHS_IN or nominal(self.key) % DAY == 0
            is_part = self.key.count % 1 and self.key.unit in calendar.MONTHS_IN
            unit = "month" if is_part else self.key.unit
            return Moment(self.value, unit if is_days else "minute")
        if self.key == "clockhour":
            return f"{self.value:02d}:00"
        return Message(f"{'weekday' if self.key == 'weekday' else 'month'}.{self.value}")

    @property
    def name(self) -> Cell:
        is_week = isinstance(self.key, Length) and self.key.unit == "week"
        return Message("scope.week", time=self.cell) if is_week else self.cell

    def span(self, zone: tzinfo) -> Span | None:
        if isinstance(self.key, str):
            return None
        buckets = self.buckets or calendar.Buckets(self.key, Span(self.value, self.value + 1), zone)
        return Span(self.value, buckets.end_of(self.value))


class Grid:
    """The time groups that some keys make of a span."""

    def __init__(self, keys: tuple[TimeKey, ...], span: Span, zone: tzinfo) -> None:
        self.keys, self.span, self.zone = keys, span, zone
        self._buckets = [
            calendar.Buckets(key, span, zone) if isinstance(key, Length) else None for key in keys
        ]

    def slots(self, values: Iterable[int]) -> tuple[Slot, ...]:
        return tuple(map(Slot, self.keys, values, self._buckets))

    def pieces(self) -> tuple[list[int], list[tuple[Slot, ...]]]:
        """The span cut wherever a key's value changes: the edges, and each piece's slots."""
        own = [
            (buckets or calendar.Buckets(_TURNS[str(key)], self.span, self.zone)).edges()
            for key, buckets in zip(self.keys, self._buckets, strict=True)
        ]
        inside = {edge for edges in own for edge in edges if self.span.start < edge < self.span.end}
        starts = [self.span.start, *sorted(inside)]

        def value(key: TimeKey, edges: list[int], at: int) -> int:
            if isinstance(key, Length):
                return edges[bisect_right(edges, at) - 1]
            return calendar.place_in(key, at, self.zone)

        slots = [self.slots(map(value, self.keys, own, repeat(start))) for start in starts]
        return [*starts, self.span.end], slots


def time_keys(request: Request) -> tuple[TimeKey, ...]:
    keys: list[TimeKey] = [request.every] if request.every else []
    for group in request.by:
        if group == "clockhour" or group == "weekday" or group == "monthofyear":
            keys.append(group)
        elif group != "tag" and group != "label":
            keys.append(Length(count=1, unit=group))
    return tuple(dict.fromkeys(keys))


def column_of(key: TimeKey) -> str:
    return key if isinstance(key, str) else "time"


def noun(key: TimeKey, count: int = 1) -> Message:
    """What one group, or several, is called: day, days, hour of the day."""
    if isinstance(key, str):
        return Message(f"group.{key}", count=count)
    if key.count == 1:
        return Message(f"group.{key.unit}", count=count)
    return Message("group.interval", count=count, length=Duration(nominal(key), key.unit))


def counted(key: TimeKey, count: Value) -> Message:
    """A number of groups, with the word that counts them: 42 days."""
    if isinstance(key, Length) and key.count == 1:
        return Message(f"length.{key.unit}", count=count)
    return Message("group.counted", count=count, noun=noun(key, 1 if count == 1 else 2))


def round_length(span: Span, most: int) -> Length:
    """The shortest round bucket length that gives at most `most` buckets."""
    fitting = (x for x in _ROUND_LENGTHS if span.end - span.start <= most * x[0] * NOMINAL[x[1]])
    count, unit = next(fitting, _ROUND_LENGTHS[-1])
    return Length(count=count, unit=unit)


def refuse_too_many(
    keys: tuple[TimeKey, ...],
    span: Span,
    series: int,
    samples: float = inf,
    most: int = MOST_GROUPS,
) -> None:
    """There are never more groups than `samples`, where empty ones are left out."""
    for key in keys:
        if isinstance(key, Length):
            buckets = (span.end - span.start) // max(1, nominal(key)) + 1
            if min(buckets * series, samples) > most:
                raise CannotAnswer("clarify", Message("clarify.too_many_groups", most=most))
