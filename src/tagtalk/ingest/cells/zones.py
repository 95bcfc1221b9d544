"""Wall-clock times to UTC, through clock changes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from tagtalk.domain.calendar import clock_changes, offset_at
from tagtalk.domain.times import DAY, HOUR, SECOND, Span, to_datetime, to_instant
from tagtalk.ingest.cells.text import Integers, Mask
from tagtalk.ingest.problems import Unsettled, quoted

_SPAN = 364 * DAY  # clock changes are looked up and remembered this much at a time
# Hours east of UTC. CST, IST and BST are left out, because each names several zones.
_ABBREVIATIONS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "SGT": 8, "HKT": 8, "KST": 9, "JST": 9, "AEST": 10, "AEDT": 11,
    "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}  # fmt: skip
# As the name of a whole column's zone, 'CET' may or may not include summer time.
_STATED_FIXED = re.compile(
    r"(?<![a-z])(?:(?:utc|gmt) ?(?:([+-]) ?(\d\d?)(?::?(\d\d))?)?|(kst|jst))(?![a-z])",
    re.IGNORECASE,
)


def zone_of_option(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name or "UTC")
    except (KeyError, ValueError, OSError):
        raise Unsettled(
            f"{quoted(name or '')} is not a time zone. Give --tz a name such as Asia/Seoul or UTC.",
            "zone",
        ) from None


def zone_stated_in(text: str) -> tzinfo | None:
    """The zone in a header such as 'Time (UTC)', 'Date, GMT+09:00' or 'time [Europe/Berlin]'."""
    for name in re.findall(r"[A-Z][a-z]+(?:/[A-Z][A-Za-z_]+)+", text):
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            continue
    found = _STATED_FIXED.search(text.replace("UTC", " UTC"))
    if not found:
        return None
    sign, hours, minutes, abbreviation = found.groups()
    if abbreviation:
        return timezone(timedelta(hours=_ABBREVIATIONS[abbreviation.upper()]))
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timezone(-offset if sign == "-" else offset) if offset < timedelta(hours=15) else None


def offset_of_abbreviation(word: str, zone: tzinfo) -> int | None:
    """What the user's own zone means by the word comes first."""
    for month in (1, 7):
        moment = datetime(2024, month, 15, tzinfo=zone)
        if moment.tzname() == word.upper():
            return offset_at(to_instant(moment, zone), zone)
    hours = _ABBREVIATIONS.get(word.upper())
    return None if hours is None else hours * HOUR


def foreign_abbreviation(text: str, zone: tzinfo) -> str | None:
    """A word such as CET in a header, if it is never the time in `zone`."""
    seasons = (to_instant(datetime(2024, month, 15), UTC) for month in (1, 7))
    offsets = {offset_at(moment, zone) for moment in seasons}
    for word in re.findall(r"\b[A-Z]{3,4}\b", text):
        if word not in ("UTC", "GMT") and offset_of_abbreviation(word, zone) not in {
            None,
            *offsets,
        }:
            return str(word)
    return None


def iso(time: int, zone: tzinfo) -> str:
    """ISO 8601 with an offset, and as many decimals as the time has."""
    fraction = time % SECOND
    text = to_datetime(time - fraction, zone).isoformat()
    return text[:19] + (f".{fraction:09d}".rstrip("0") if fraction else "") + text[19:]


@dataclass(frozen=True)
class Instants:
    utc: Integers  # a repeated time is the earlier of its two instants
    repeat_after: Integers  # how much later the second instant is, or 0
    skipped: Mask  # the clock jumped over this time; it is read as if it had not yet jumped


def to_utc(wall: Integers, zone: tzinfo) -> Instants:
    no_repeats, none_skipped = np.zeros(len(wall), np.int64), np.zeros(len(wall), bool)
    if not len(wall):
        return Instants(wall, no_repeats, none_skipped)
    start, end = int(wall.min()) - 2 * DAY, int(wall.max()) + 2 * DAY
    changes = [
        change
        for span in range(start // _SPAN, end // _SPAN + 1)
        for change in _changes(zone, span)
        if start <= change <= end
    ]
    offsets = np.array([offset_at(moment, zone) for moment in (start, *changes)])
    if not changes:
        return Instants(wall - offsets[0], no_repeats, none_skipped)
    jumps = np.diff(offsets)
    # Between these two wall-clock times a change makes the clock skip or repeat.
    opens = np.array(changes) + np.minimum(offsets[:-1], offsets[1:])
    passed = np.searchsorted(opens + np.abs(jumps), wall, side="right")
    jump = np.where(np.searchsorted(opens, wall, side="right") > passed, np.r_[jumps, 0][passed], 0)
    return Instants(wall - offsets[passed], np.maximum(-jump, 0), jump > 0)


@lru_cache(maxsize=4096)
def _changes(zone: tzinfo, span: int) -> list[int]:
    # A span excludes its own start, so each begins a moment early.
    return clock_changes(Span(span * _SPAN - 1, (span + 1) * _SPAN), zone)
