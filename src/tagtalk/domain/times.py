"""Instants as whole nanoseconds since 1970 UTC, which is how all computation sees time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tagtalk.domain.errors import UsageError
from tagtalk.domain.request import Length, TimeUnit

SECOND = 1_000_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
# Months and years have no fixed length; these serve for sizing, never for a boundary.
NOMINAL: dict[TimeUnit, int] = {
    "second": SECOND,
    "minute": MINUTE,
    "hour": HOUR,
    "day": DAY,
    "week": WEEK,
    "month": 30 * DAY,
    "quarter": 91 * DAY,
    "year": 365 * DAY,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Span:
    """From start up to, but not including, end."""

    start: int
    end: int

    @property
    def microsecond_end(self) -> int:
        """For a datetime, which holds microseconds: rounded down, it would lose the last sample."""
        return -(-self.end // 1000) * 1000


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"Unknown time zone {name!r}. Use an IANA name such as Asia/Seoul or UTC."
        ) from None


def to_instant(moment: datetime, zone: tzinfo) -> int:
    """A time with no offset is read on the zone's wall clock."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return (aware - _EPOCH) // timedelta(microseconds=1) * 1000


def to_datetime(instant: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(microseconds=instant // 1000)).astimezone(zone)


def nominal(length: Length) -> int:
    return round(length.count * NOMINAL[length.unit])
