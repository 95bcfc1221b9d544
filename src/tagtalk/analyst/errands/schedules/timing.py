"""When a report is due, and which period it then covers."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.schedule import Cadence, Window
from tagtalk.domain.times import MINUTE, nominal, to_datetime, to_instant

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNITS: tuple[TimeUnit, ...] = ("year", "quarter", "month", "week", "day", "hour")


def _is_elapsed(cadence: Cadence) -> bool:
    return cadence.every in ("minute", "hour")


def _trigger(cadence: Cadence, zone: ZoneInfo) -> Any:
    """For a day or longer it runs on the wall clock, here written as UTC."""
    from apscheduler.triggers.combining import OrTrigger
    from apscheduler.triggers.cron import CronTrigger
    from apscheduler.triggers.interval import IntervalTrigger

    every, at = cadence.every, cadence.at
    start = datetime.combine(cadence.since, at, zone if _is_elapsed(cadence) else UTC)
    length = {f"{every}s": cadence.count}
    if _is_elapsed(cadence) or every == "day":
        return IntervalTrigger(**length, start_date=start.astimezone(UTC), timezone=UTC)
    if every == "week":
        starts = [
            start + timedelta((day - start.weekday()) % 7) for day in cadence.weekdays or (0,)
        ]
        return OrTrigger([IntervalTrigger(**length, start_date=x, timezone=UTC) for x in starts])
    months = range(1, 13, calendar.MONTHS_IN[every] * cadence.count)
    shortest = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
    days = {
        month: cadence.day if cadence.day <= shortest[month - 1] else "last" for month in months
    }
    if cadence.weekdays:
        nth = ("1st", "2nd", "3rd", "4th", "last")[min(cadence.day, 5) - 1]
        days = dict.fromkeys(months, ",".join(f"{nth} {_DAYS[day]}" for day in cadence.weekdays))
    clock = {"hour": at.hour, "minute": at.minute, "timezone": UTC}
    return OrTrigger([CronTrigger(month=month, day=day, **clock) for month, day in days.items()])


def next_due(cadence: Cadence, after: int, zone: ZoneInfo) -> int:
    return next(due_times(cadence, after, zone))


def due_times(cadence: Cadence, after: int, zone: ZoneInfo) -> Iterator[int]:
    """A time that the clock skips is due as much later, and one that it repeats is due once."""
    trigger, clock = _trigger(cadence, zone), UTC if _is_elapsed(cadence) else zone
    # From a little earlier, since the wall clock may have been put back or forward meanwhile.
    wall = to_datetime(after, clock).replace(tzinfo=UTC) - timedelta(hours=2 * (clock is zone))
    while True:
        wall = trigger.get_next_fire_time(None, wall + timedelta(microseconds=1))
        due = to_instant(wall.replace(tzinfo=None), clock)
        is_on_its_day = not (cadence.weekdays and _is_elapsed(cadence))
        if due > after and (is_on_its_day or to_datetime(due, zone).weekday() in cadence.weekdays):
            yield (after := due)


def _previous_due(cadence: Cadence, due: int, zone: ZoneInfo) -> int:
    length = nominal(Length(count=cadence.count, unit=cadence.every))
    reach = 2 * length
    while (found := next_due(cadence, due - reach, zone)) >= due:
        if reach > 100 * nominal(Length(count=cadence.count, unit="week")):
            break
        reach *= 2
    while found < due and (later := next_due(cadence, found, zone)) < due:
        found = later
    return found if found < due else due - length


def period_at(cadence: Cadence, window: Window | None, due: int, zone: ZoneInfo) -> Period:
    end = to_datetime(due, zone)
    if window and window.kind == "rolling":
        start = calendar.shift(end, -window.length.count, window.length.unit)
    elif window and window.kind == "current":
        start = calendar.floor(to_datetime(due - 1, zone), window.length.unit)
    elif window:
        end = calendar.floor(end, window.length.unit)
        start = calendar.shift(end, -window.length.count, window.length.unit)
    else:  # whole days or months since the time before, so that no sample is in two reports or none
        start = to_datetime(_previous_due(cadence, due, zone), zone)
        if not _is_elapsed(cadence):
            is_by_month = (
                cadence.every in calendar.MONTHS_IN
                and cadence.day <= (1 if cadence.weekdays else 15)
                and len(cadence.weekdays) < 2
            )
            start, end = (
                calendar.floor(x, "month" if is_by_month else "day") for x in (start, end)
            )
    # In UTC if the clock shows the time twice: such times of one zone compare by their digits.
    start, end = (x.astimezone(UTC) if x.fold else x for x in (start, end))
    return Period(start=start, end=end)


def window_of(period: Period, asked: datetime, zone: ZoneInfo) -> Window | None:
    """How a period stands to the time of asking, if it is "last week" or the like."""
    if not (period.start and period.end):
        return None
    start, end = (to_datetime(to_instant(x, zone), zone) for x in (period.start, period.end))
    for unit in _UNITS:
        if calendar.floor(start, unit) == start and calendar.shift(start, 1, unit) == end:
            length = Length(count=1, unit=unit)
            if start <= asked < end:
                return Window(length=length, kind="current")
            if end == calendar.floor(asked.astimezone(zone), unit):
                return Window(length=length, kind="previous")
    return rolling(start, end) if abs(end - asked) <= timedelta(hours=1) else None


def rolling(start: datetime, end: datetime) -> Window:
    minutes = max(1, (to_instant(end, UTC) - to_instant(start, UTC)) // MINUTE)
    is_days = start.time() == end.time() and minutes > 1440
    count, unit = (round(minutes / 1440), "day") if is_days else (minutes / 60, "hour")
    return Window(length=Length.model_validate({"count": count, "unit": unit}), kind="rolling")
