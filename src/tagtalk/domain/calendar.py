"""Wall-clock arithmetic that stays right across clock changes. Weeks start on Monday."""

from calendar import monthrange
from datetime import datetime, timedelta, tzinfo
from typing import Literal

from tagtalk.domain.request import TimeUnit
from tagtalk.domain.times import NOMINAL, SECOND, WEEK, Span, to_datetime, to_instant

Cycle = Literal["clockhour", "weekday"]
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
