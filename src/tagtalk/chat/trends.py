"""Small trends for a list of tags. Only a tag's latest samples are read, however long it is."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.query import Selection, Source
from tagtalk.domain.request import Length
from tagtalk.domain.times import DAY, MINUTE, SECOND, Span, to_datetime

POINTS = 48
MOST_SAMPLES = 3000  # of a series
MOST_SECONDS = 5
_UTC = ZoneInfo("UTC")
_WIDTHS = (
    *(SECOND // parts for parts in (1000, 100, 50, 10)),
    *(count * SECOND for count in (1, 5, 15, 30)),
    *(count * MINUTE for count in (1, 5, 15, 30, 60, 180, 360, 720)),
    *(count * DAY for count in (1, 2, 7, 14, 30, 90, 365)),
)


@dataclass(frozen=True)
class Trend:
    first: str
    last: str
    means: list[float | None]  # of equal stretches of time; None where there is no sample


def trends(source: Source, table: Table, tags: Sequence[Tag], zone: ZoneInfo) -> dict[str, Trend]:
    """A tag is left out if it has no samples, or the source is slow or away."""
    alike: dict[tuple[Span, int], list[Tag]] = defaultdict(list)
    for tag in tags:
        if window := _window(table, tag):
            alike[window].append(tag)
    reader, found = source.reader(), {}
    deadline = threading.Timer(MOST_SECONDS, reader.interrupt)
    deadline.start()
    try:
        for (span, width), some in alike.items():
            selection = Selection(table, tuple(some), span, _UTC)
            length = Length(count=width / SECOND, unit="second")
            rows = reader.aggregate(selection, ("mean",), (length,)).to_pylist()
            for tag in some:
                if means := {row["key0"]: row["mean"] for row in rows if row["tag"] == tag.name}:
                    found[tag.name] = _trend(means, width, _last(table, tag), zone)
    except (SourceError, Stopped):
        pass
    finally:
        deadline.cancel()
    return found


def _last(table: Table, tag: Tag) -> int:
    return (table.last if tag.last is None else tag.last) or 0


def _window(table: Table, tag: Tag) -> tuple[Span, int] | None:
    """The span and the width of a point. They are round, so that most tags share one query."""
    first, last = table.first if tag.first is None else tag.first, _last(table, tag)
    if first is None:
        return None
    step = tag.step or table.step or MINUTE
    affordable = [width for width in _WIDTHS if width * POINTS <= step * MOST_SAMPLES]
    covering = next((one for one in _WIDTHS if one * POINTS > last - first), _WIDTHS[-1])
    finest = next((one for one in _WIDTHS if one >= step), _WIDTHS[-1])
    width = max(min(max(affordable, default=0), covering), finest)
    end = (last // width + 1) * width
    return Span(end - POINTS * width, end), width


def _trend(means: dict[int, float], width: int, last: int, zone: ZoneInfo) -> Trend:
    start = min(means)
    by_place = {round((key - start) / width): mean for key, mean in means.items()}
    points = [by_place.get(place) for place in range(max(by_place) + 1)]
    return Trend(to_datetime(start, zone).isoformat(), to_datetime(last, zone).isoformat(), points)
