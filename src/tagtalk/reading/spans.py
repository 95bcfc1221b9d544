"""Turns the points of a question into dated spans and daily windows, filling in what is unsaid."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta

from tagtalk.domain import calendar
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.result import Message, Moment
from tagtalk.domain.times import to_instant
from tagtalk.reading.context import Doubt
from tagtalk.reading.dates import CLOCK, FIELDS, Point
from tagtalk.reading.tokens import Token, between, use

Window = tuple[time, time]


@dataclass(eq=False)
class Stretch:
    """Wall-clock times in the question's zone. One end may be open."""

    start: datetime | None
    end: datetime | None
    first: Token
    last: Token
    is_moment: bool = False  # a time of day, rather than a stretch


@dataclass
class Anchors:
    """What unsaid years and months are taken from."""

    now: datetime
    first: datetime  # of the data
    last: datetime
    earlier: datetime | None  # the start of the previous question's period
    notes: list[Message] = field(default_factory=list)
    doubt: Doubt | None = None


def pair_up(points: list[Point]) -> list[tuple[Point, Point | None]]:
    """Each point alone, or with the one that ends its range."""
    _share_coarse_fields(points)
    pairs: list[tuple[Point, Point | None]] = []
    for point in points:
        start, end = pairs[-1] if pairs else (None, None)
        if start and not end and _is_range(start, point):
            pairs[-1] = (start, point)
        else:
            pairs.append((point, None))
    return pairs


def _is_range(start: Point, end: Point) -> bool:
    links = [
        t
        for t in between(start.last, end.first)
        if t.has("to", "and") or not t.has("glue", "move", "once", "next", "span")
    ]
    opener = start.first.near(-1, "between", "from", past=("glue", "once"))
    closer = end.last.near(1, "until", "between")
    closer = closer if closer and closer.has("postfix") else None
    if len(links) != 1 or links[0].used:
        return False
    is_between = any(t and t.has("between") for t in (opener, closer))
    if not (links[0].has("to") or (links[0].has("and") and is_between)):
        return False
    is_english_to = links[0].text.lower() == "to" and not opener
    compared = start.first.near(-1, "compare", past=("glue", "stat", "concept"))
    if (
        compared
        and (is_english_to or links[0].has("and"))
        and not (start.has_clock and end.has_clock)
    ):
        return False  # "compare March to April"
    if any(t.has("trend") for t in (*start.first.walk(-1), *end.last.walk(1))) and not (
        start.has_clock or "day" in start.fields
    ):
        use(opener, closer, links[0])
        return False  # "the change from March to April"
    use(opener, closer, *between(start.last, end.first))
    return True


def _share_coarse_fields(points: list[Point]) -> None:
    """A year or month said once holds for the dates around it: "March vs April 2024"."""
    for point in list(points):
        others = [other for other in points if other is not point and other.has_date]
        is_coarser = bool(others) and all(_lacks_only_above(other, point) for other in others)
        if (
            is_coarser
            and not point.has_clock
            and not point.first.near(-1, "compare", "to", "and")
            and not point.last.near(1, "compare", "to")
        ):
            for other in others:
                other.fields |= point.fields
            points.remove(point)
    dated = [point for point in points if point.has_date]
    for place, point in enumerate(dated):
        for other in (*reversed(dated[:place]), *dated[place + 1 :]):
            coarsest = (
                "month" if point.either else next(name for name in FIELDS if name in point.fields)
            )
            wanted = {"day": ("month", "year"), "year": ()}.get(coarsest, ("year",))
            borrowed = {name: other.fields[name] for name in wanted if name in other.fields}
            point.fields = borrowed | point.fields
    years = [point for point in dated if set(point.fields) == {"year"} and not point.either]
    finer = [point for point in dated if point not in years]
    if (
        len(years) == len(finer) == 1
        and finer[0].fields.get("year") != years[0].fields["year"]
        and (finer[0].last.near(1, "compare") or years[0].last.near(1, "compare"))
    ):
        years[0].fields = finer[0].fields | years[0].fields  # "July 2023 vs 2024"


def _lacks_only_above(finer: Point, coarse: Point) -> bool:
    own = set(finer.fields) | ({"month", "day"} if finer.either else set())
    return bool(coarse.fields) and max(map(FIELDS.index, coarse.fields)) < min(
        map(FIELDS.index, own)
    )


def clock_of(point: Point, meridiem: str | None = None) -> timedelta:
    hour, meridiem = point.fields["hour"], point.meridiem or meridiem
    if meridiem == "am" or (meridiem == "night" and hour in (12, 1, 2, 3, 4, 5)):
        hour %= 12
    elif hour < 12 and (meridiem in ("pm", "night") or (meridiem == "day" and hour < 7)):
        hour += 12
    return timedelta(
        hours=hour, minutes=point.fields.get("minute", 0), seconds=point.fields.get("second", 0)
    )


def clocks_of(start: Point, end: Point) -> tuple[timedelta, timedelta]:
    """In "2 to 4 pm" both are pm; in "11 to 1 pm" only the second is."""
    until = clock_of(end)
    since = clock_of(start, end.meridiem)
    since = since if since < until else clock_of(start)
    if not end.meridiem and until <= since and end.fields["hour"] < 12:
        later = until + timedelta(hours=12)
        is_twelve_hour = start.meridiem in ("am", "pm", "day", "night") or (
            start.fields["hour"] <= 12 and "minute" not in end.fields
        )
        until = later if later > since and is_twelve_hour else until
    return since, until


def as_time(clock: timedelta) -> time:
    return (datetime.min + clock).time()


def stretch_of(start: Point, end: Point | None, anchors: Anchors) -> Stretch | None:
    """None for a date that does not exist, about which `anchors.doubt` then asks."""
    if end and not start.has_date:
        start.fields, start.either = _date_fields(end) | start.fields, end.either
    if end and not end.has_date:
        end.fields, end.either = _date_fields(start) | end.fields, start.either
    opening = _dated(start, anchors)
    closing = _dated(end, anchors, opening[0]) if end and opening else opening
    if not (opening and closing):
        return None
    since, until = opening[0], closing[1]
    if end and start.has_clock and end.has_clock:
        first, last = clocks_of(start, end)
        since, until = since + first, closing[0] + last
        until += timedelta(days=1) * (until <= since)
    else:
        since += clock_of(start) if start.has_clock else timedelta()
        until = closing[0] + clock_of(end) if end and end.has_clock else until
    if not end and start.has_clock:
        finest = next(name for name in reversed(CLOCK) if name in start.fields)
        until = since + timedelta(**{f"{finest}s": 1})
    if until <= since and end:  # "Dec 20 to Jan 5, 2024" starts in the year before
        since = calendar.shift(since, -1, "year")
    return Stretch(since, until, start.first, (end or start).last, not end and start.has_clock)


def _date_fields(point: Point) -> dict[str, int]:
    return {name: value for name, value in point.fields.items() if name not in CLOCK}


def _dated(
    point: Point, anchors: Anchors, not_before: datetime | None = None
) -> tuple[datetime, datetime] | None:
    """The start and end of the point's date: where it meets the data, if that was left open."""
    options = sorted(set(_readings(point, anchors)))
    span = (point.first.start, point.last.end)
    if not options:
        anchors.doubt = Doubt(Message("clarify.no_such_date"), {}, *span)
        return None
    if not_before:
        return next((option for option in options if option[1] > not_before), options[-1])
    inside = [o for o in options if o[1] > anchors.first and o[0] <= anchors.last]
    if len({(option[0].month, option[0].day) for option in inside}) > 1 and point.either:
        days = [f"{option[0]:%Y-%m-%d}" for option in inside[-2:]]
        question = Message("clarify.date_order", choices=days)
        literal = next(t for t in (point.first, *point.first.walk(1)) if t.has("at_a"))
        anchors.doubt = Doubt(question, {day: day for day in days}, literal.start, literal.end)
        return None
    if len(inside) > 1 and (earlier := anchors.earlier):
        same = [o for o in inside if o[0].year == earlier.year]
        return min(
            same or inside,
            key=lambda option: (
                abs(option[0] - earlier.replace(day=1))
                if "month" in point.fields
                else abs(option[0].month - earlier.month)
            ),
        )
    if len(inside) > 1:
        precision: TimeUnit = "day" if "day" in point.fields or point.either else "month"
        chosen = Moment(to_instant(inside[-1][0], anchors.now.tzinfo or UTC), precision)
        anchors.notes.append(Message("assume.latest_date", date=chosen))
    return inside[-1] if inside else min(options, key=lambda option: abs(option[0] - anchors.last))


def _readings(point: Point, anchors: Anchors) -> Iterator[tuple[datetime, datetime]]:
    fields = point.fields
    years = (
        [fields["year"]] if "year" in fields else range(anchors.first.year, anchors.last.year + 2)
    )
    if point.either:
        dates = [point.either, point.either[::-1]]
    elif "day" in fields:
        dates = [
            (month, fields["day"])
            for month in ([fields["month"]] if "month" in fields else range(1, 13))
        ]
    else:
        month = fields.get("month") or fields.get("quarter", 0) * 3 - 2
        dates = [(month if month > 0 else fields.get("half", 1) * 6 - 5, 1)]
    months = next(
        (n for name, n in (("month", 1), ("quarter", 3), ("half", 6)) if name in fields), 12
    )
    for year in years:
        for month, day in dates:
            try:
                start = datetime(year, month, day)
            except ValueError:
                continue
            is_day = "day" in fields or point.either
            yield (
                start,
                start + timedelta(days=1) if is_day else calendar.shift(start, months, "month"),
            )
