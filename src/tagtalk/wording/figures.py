"""How numbers and times are spelt. The same in every language, so they can be searched for."""

import math
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.result import Moment
from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND, Span, to_datetime

COMPUTED_DIGITS = 4
RECORDED_DIGITS = 6


def number(value: float, digits: int = COMPUTED_DIGITS) -> str:
    """At least `digits` significant digits, and never rounded before the decimal point."""
    if type(value) is int and abs(value) < 1e15:
        return f"{value:,}"
    size = abs(value)
    if size == 0:
        return "0"
    if not math.isfinite(value) or not 1e-6 <= size < 1e15:
        return f"{value:.{digits}g}"
    at_least = 2 if size < 1e3 else 1 if size < 1e6 else 0
    decimals = max(digits - 1 - math.floor(math.log10(size)), at_least)
    # The order in which a sum was taken must not decide which way 59.175 is rounded.
    value = round(value, decimals + 7)
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def moment(value: Moment, zone: ZoneInfo) -> str:
    local = to_datetime(value.instant, zone)
    day = local.date().isoformat()
    match value.precision:
        case "year":
            return day[:4]
        case "quarter":
            return f"{day[:4]} Q{(local.month + 2) // 3}"
        case "month":
            return day[:7]
        case "week" | "day":
            return day
    text = f"{day} {local.hour:02d}:{local.minute:02d}"
    if local.second or local.microsecond or value.precision == "second":
        text += f":{local.second:02d}" + f".{local.microsecond:06d}".rstrip("0").rstrip(".")
    if local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset():
        text += f" {local:%Z}"  # the clock showed this time twice that night
    return text


def span_ends(span: Span, zone: ZoneInfo) -> tuple[str, str]:
    """The first and last of the whole years, months or days covered; else the two instants."""
    start, end = to_datetime(span.start, zone), to_datetime(span.end, zone)
    if not _is_whole_days(span, zone):
        # An end that is just past a reading, so as to hold it, is said as that reading's time.
        is_just_past = (start.microsecond % 1000, end.microsecond % 1000) == (0, 1)
        until = span.end - 1000 if is_just_past else span.end
        return moment(Moment(span.start), zone), moment(Moment(until), zone)
    precision: TimeUnit = "day"
    if start.day == end.day == 1:
        precision = "year" if start.month == end.month == 1 else "month"
    first, last = Moment(span.start, precision), Moment(span.end - 1, precision)
    return moment(first, zone), moment(last, zone)


def _is_whole_days(span: Span, zone: ZoneInfo) -> bool:
    return all(calendar.day_of(at, zone).start == at for at in (span.start, span.end))


def fitting_unit(length: int) -> TimeUnit:
    """The unit in which a person would say this length of time."""
    size = abs(length)
    if size >= 5 * DAY or (size >= DAY and size % DAY == 0):
        return "day"
    if size >= 2 * HOUR or size == HOUR:
        return "hour"
    return "minute" if size >= 2 * MINUTE or size == 60 * SECOND else "second"
