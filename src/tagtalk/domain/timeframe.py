"""The stretch of time that a dashboard shows. It may move with the clock."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Literal, Self, cast, get_args

from tagtalk.domain import calendar
from tagtalk.domain.errors import UsageError
from tagtalk.domain.request import Length, TimeUnit
from tagtalk.domain.times import HOUR, MINUTE, NOMINAL, Span, nominal, to_datetime, to_instant

SPELLING = '"all", "last 7 days", "this month", "previous week" or "2024-03-01/2024-04-01"'
_UNITS = "|".join(get_args(TimeUnit))
_LAST = re.compile(rf"(?:last|past) (\d{{1,6}}(?:\.\d{{1,3}})?) ?({_UNITS})s?")
_WHOLE = re.compile(rf"(this|previous|last) ({_UNITS})")
_DAYS = {"today": "this day", "yesterday": "previous day"}
_WHOLES: tuple[TimeUnit, ...] = ("day", "week", "month", "quarter", "year")
_COUNTED: tuple[TimeUnit, ...] = ("day", "hour", "minute")
_YEARS = range(1800, 2200)
_LONGEST = 100 * NOMINAL["year"]


@dataclass(frozen=True)
class Timeframe:
    """`length` goes with last, this and previous; `start` and `end` go with fixed."""

    kind: Literal["all", "last", "this", "previous", "fixed"] = "all"
    length: Length | None = None
    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """The reverse of `str`. Either end of a fixed one may be left out."""
        words = " ".join(text.lower().split())
        words = _DAYS.get(words, words)
        if words == "all":
            return cls()
        if last := _LAST.fullmatch(words):
            count, unit = float(last[1]), cast(TimeUnit, last[2])
            if 0 < count * NOMINAL[unit] <= _LONGEST:
                return cls("last", Length(count=count, unit=unit))
        elif whole := _WHOLE.fullmatch(words):
            length = Length(count=1, unit=cast(TimeUnit, whole[2]))
            return cls("this" if whole[1] == "this" else "previous", length)
        elif ends := _ends(text):
            return cls("fixed", None, *ends)
        raise UsageError(f"{text[:80]!r} is not a period. Write it as {SPELLING}.")

    @classmethod
    def running(cls, span: Span, now: int, zone: tzinfo) -> Self | None:
        """The one that moves with the clock and lay there a moment ago, if there is one."""
        for unit in _WHOLES:
            start, one = calendar.floor(to_datetime(now, zone), unit), Length(count=1, unit=unit)
            if span == Span(
                *(to_instant(at, zone) for at in (start, calendar.shift(start, 1, unit)))
            ):
                return cls("this", one)
        # "From 8 to 10" also ends a moment ago, but on the hour.
        is_on_the_hour = to_datetime(span.end, zone).minute == 0
        if not -MINUTE <= now - span.end < (2 * MINUTE if is_on_the_hour else HOUR):
            return None
        for unit in _COUNTED:
            count = round((span.end - span.start) / NOMINAL[unit])
            if (
                count
                and _back(span.end, length := Length(count=count, unit=unit), zone) == span.start
            ):
                return cls("last", length)
        return None

    def __str__(self) -> str:
        if self.kind == "fixed":
            return "/".join(end.isoformat() if end else "" for end in (self.start, self.end))
        if self.length is None:
            return "all"
        count, unit = self.length.count, self.length.unit
        if self.kind == "last":
            return f"last {count:g} {unit}{'s' * (count != 1)}"
        return f"{self.kind} {unit}"

    def at(self, now: int, data: Span, zone: tzinfo) -> "Window":
        """Where it lies now. `data` runs from the first sample to where the next is due."""
        now = -(-now // MINUTE) * MINUTE
        if self.length is None:
            start = to_instant(self.start, zone) if self.start else None
            end = to_instant(self.end, zone) if self.end else None
            start = min(data.start, (end or data.end) - 1) if start is None else start
            span = Span(start, max(data.end, start + 1) if end is None else end)
            if span.start >= span.end:
                raise UsageError("A period must end after it starts.")
            return Window(span, _before(span, zone) if self.start and self.end else None)
        length = self.length
        if self.kind == "last":
            # As in a question: data that has stopped is shown up to where it stopped.
            is_slid = now - data.end >= nominal(length) / 2
            end = data.end if is_slid else now
            span = Span(_back(end, length, zone), end)
            return Window(span, Span(_back(span.start, length, zone), span.start), is_slid)
        start = to_instant(calendar.floor(to_datetime(now - 1, zone), length.unit), zone)
        span = Span(start, now)
        if self.kind == "previous":
            span = Span(_back(start, length, zone), start)
        return Window(span, Span(_back(span.start, length, zone), _back(span.end, length, zone)))


@dataclass(frozen=True)
class Window:
    """A timeframe at one moment, and the like stretch before it, if there is one."""

    span: Span
    previous: Span | None = None
    is_slid: bool = False  # it ends where the data does, not now


def _ends(text: str) -> tuple[datetime | None, datetime | None] | None:
    try:
        start, end = (
            datetime.fromisoformat(part.strip()) if part.strip() else None
            for part in text.split("/")
        )
    except ValueError:
        return None
    given = [moment for moment in (start, end) if moment]
    return (start, end) if given and all(moment.year in _YEARS for moment in given) else None


def _back(instant: int, length: Length, zone: tzinfo) -> int:
    if NOMINAL[length.unit] < NOMINAL["day"]:
        return instant - nominal(length)
    return to_instant(calendar.shift(to_datetime(instant, zone), -length.count, length.unit), zone)


def _before(span: Span, zone: tzinfo) -> Span:
    """February for March, and as many days for whole days, whatever the clocks did."""
    start, end = (to_datetime(at, zone) for at in (span.start, span.end))
    if all(calendar.floor(moment, "month") == moment for moment in (start, end)):
        months = (end.year - start.year) * 12 + end.month - start.month
        return Span(_back(span.start, Length(count=months, unit="month"), zone), span.start)
    if all(calendar.floor(moment, "day") == moment for moment in (start, end)):
        days = (end.date() - start.date()) / timedelta(days=1)
        return Span(_back(span.start, Length(count=days, unit="day"), zone), span.start)
    return Span(2 * span.start - span.end, span.start)
