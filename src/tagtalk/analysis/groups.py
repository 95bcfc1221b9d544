"""Splitting by time: the keys that a request groups by, and how each group is named."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Request, TimeUnit
from tagtalk.domain.result import CannotAnswer, Cell, Duration, Message, Moment
from tagtalk.domain.times import DAY, NOMINAL, Span, nominal, to_datetime, to_instant

MOST_GROUPS = 500_000
TimeKey = Length | calendar.Cycle
# Bucket lengths that people think in, for when one has to be chosen.
_ROUND_LENGTHS: tuple[tuple[int, TimeUnit], ...] = (
    (1, "second"), (10, "second"), (1, "minute"), (5, "minute"), (15, "minute"), (1, "hour"),
    (6, "hour"), (1, "day"), (1, "week"), (1, "month"), (1, "year"),
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Slot:
    """One value of a time key: a bucket's start, an hour of the day, or a weekday."""

    key: TimeKey
    value: int

    @property
    def cell(self) -> Cell:
        if self.key == "weekday":
            return Message(f"weekday.{self.value}")
        if isinstance(self.key, str):
            return f"{self.value:02d}:00"
        return Moment(self.value, self.key.unit if nominal(self.key) >= DAY else "minute")

    @property
    def name(self) -> Cell:
        is_week = isinstance(self.key, Length) and self.key.unit == "week"
        return Message("scope.week", time=self.cell) if is_week else self.cell

    def span(self, zone: ZoneInfo) -> Span | None:
        if isinstance(self.key, str):
            return None
        end = calendar.shift(to_datetime(self.value, zone), self.key.count, self.key.unit)
        return Span(self.value, to_instant(end, zone))


def time_keys(request: Request) -> tuple[TimeKey, ...]:
    keys: list[TimeKey] = [request.every] if request.every else []
    for group in request.by:
        if group == "clockhour" or group == "weekday":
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


def round_length(span: Span, most: int) -> Length:
    """The shortest round bucket length that gives at most `most` buckets."""
    fitting = (x for x in _ROUND_LENGTHS if span.end - span.start <= most * x[0] * NOMINAL[x[1]])
    count, unit = next(fitting, _ROUND_LENGTHS[-1])
    return Length(count=count, unit=unit)


def refuse_too_many(keys: tuple[TimeKey, ...], span: Span, series: int, samples: int) -> None:
    for key in keys:
        if isinstance(key, Length):
            buckets = (span.end - span.start) // max(1, nominal(key)) + 1
            if min(buckets * series, samples) > MOST_GROUPS:
                raise CannotAnswer("clarify", Message("clarify.too_many_groups", most=MOST_GROUPS))
