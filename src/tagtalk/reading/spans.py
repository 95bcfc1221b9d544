"""Turns the points of a question into dated stretches, filling in what is unsaid."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.result import Message, Moment
from tagtalk.domain.times import to_datetime, to_instant
from tagtalk.reading.context import Doubt
from tagtalk.reading.dates import CLOCK, FIELDS, Point
from tagtalk.reading.tokens import Token, any_has, between, use

Window = tuple[time, time]
Ends = tuple[datetime, datetime]
ONE_DAY = timedelta(days=1)
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6}


@dataclass(eq=False)
class Stretch:
    """One end may be open."""

    start: datetime | None
    end: datetime | None
    first: Token
    last: Token
    is_moment: bool = False  # a time of day, rather than a stretch

    @property
    def ends(self) -> Ends | None:
        return (self.start, self.end) if self.start and self.end else None


@dataclass
class Timeline:
    """What unsaid dates are taken from. Times here are on the zone's wall clock, with no offset."""

    zone: ZoneInfo
    now: datetime
    first: datetime  # of the data
    last: datetime
    end: datetime  # one step past `last`
    earlier: Ends | None  # the period of the question before
    focus: Ends | None  # the day or month that its answer pointed at
    is_follow_up: bool
    notes: list[Message] = field(default_factory=list)
    doubt: Doubt | None = None
    points_back: bool = False

    def shift(self, moment: datetime, count: float, unit: TimeUnit) -> datetime:
        return calendar.shift(moment.replace(tzinfo=self.zone), count, unit).replace(tzinfo=None)

    def whole(self, moment: datetime, unit: TimeUnit) -> Ends:
        """The day, week, month... that holds the moment."""
        start = calendar.floor(moment, unit)
        return start, self.shift(start, 1, unit)

    def moment(self, wall: datetime, precision: TimeUnit = "minute") -> Moment:
        return Moment(to_instant(wall, self.zone), precision)


def wall_time(instant: int, zone: ZoneInfo) -> datetime:
    return to_datetime(instant, zone).replace(tzinfo=None)


def pair_up(points: list[Point]) -> list[tuple[Point, Point | None]]:
    """Each point alone, or with the one that ends its range."""
    _distribute_heading(points)
    _borrow_from_neighbours([point for point in points if point.has_date])
    pairs: list[tuple[Point, Point | None]] = []
    for point in points:
        if pairs and pairs[-1][1] is None and _is_range(pairs[-1][0], point):
            pairs[-1] = (pairs[-1][0], point)
        else:
            pairs.append((point, None))
    return pairs


def _is_range(start: Point, end: Point) -> bool:
    passed = between(start.last, end.first)
    fillers = ("glue", "move", "once", "next", "span")
    joints = [token for token in passed if token.has("to", "and") or not token.has(*fillers)]
    opener = start.first.near(-1, "between", "from", past=("glue", "once"))
    closer = end.last.near(1, "until", "between", *["before"] * end.has_clock)
    closer = closer if closer and closer.comes_last else None
    is_between = any_has(filter(None, (opener, closer)), "between")
    if len(joints) != 1 or not (joints[0].has("to") or (joints[0].has("and") and is_between)):
        return False
    if not (start.has_clock or "day" in start.names) and not joints[0].has("hyphen"):
        others = (*start.first.walk(-1), *end.last.walk(1))
        is_change = any_has(others, "trend") or (
            any_has(others, "lean") and any_has(others, "ask=share")
        )
        comparing = others if is_between else () if opener else start.first.walk(-1)
        if is_change or any_has(comparing, "compare"):
            use(opener, closer, joints[0])
            return False  # "compare March to April", "the change from March to April"
    use(opener, closer, *passed)
    return True


def _distribute_heading(points: list[Point]) -> None:
    """In "in 2024, March vs April", the year is no period of its own."""
    for point in list(points):
        others = [other for other in points if other is not point and other.has_date]
        if not others or point.has_clock or point.either:
            continue
        finest = max(map(FIELDS.index, point.fields))
        is_coarser = all(finest < min(map(FIELDS.index, other.names)) for other in others)
        is_rival = point.first.near(-1, "compare", "to", "and") or point.last.near(
            1, "compare", "to"
        )
        if is_coarser and not is_rival:
            for other in others:
                other.fields |= point.fields
            points.remove(point)


def _borrow_from_neighbours(dated: list[Point]) -> None:
    """A year or month said once holds for the dates around it: "March vs April 2024"."""
    for point in dated:
        point.has_own_year = "year" in point.fields
    for place, point in enumerate(dated):
        for other in (*reversed(dated[:place]), *dated[place + 1 :]):
            wanted = ("month", "year") if point.names <= {"day", *CLOCK} else ("year",)
            point.fields = {n: other.fields[n] for n in wanted if n in other.fields} | point.fields
    if len(dated) == 2 and any(point.last.near(1, "compare") for point in dated):
        year, finer = sorted(dated, key=lambda point: len(point.names))
        if year.names == {"year"} and finer.fields.get("year") != year.fields["year"]:
            year.fields = finer.fields | year.fields  # "July 2023 vs 2024"


def clock_of(point: Point, meridiem: str | None = None) -> timedelta:
    hour, meridiem = point.fields["hour"], point.meridiem or meridiem
    if meridiem == "am" or (meridiem == "night" and hour % 12 < 6 and hour <= 12):
        hour %= 12
    elif hour < 12 and (meridiem in ("pm", "night") or (meridiem == "day" and hour < 7)):
        hour += 12
    minutes, seconds = point.fields.get("minute", 0), point.fields.get("second", 0)
    return timedelta(hours=hour, minutes=minutes, seconds=seconds)


def clocks_of(start: Point, end: Point) -> tuple[timedelta, timedelta]:
    """In "2 to 4 pm" both are pm, in "11 to 1 pm" only the second, and "9 to 5" ends at 17:00."""
    since, until = clock_of(start, end.meridiem), clock_of(end)
    since = since if since < until else clock_of(start)
    is_twelve_hour = start.meridiem or (start.fields["hour"] <= 12 and "minute" not in end.fields)
    later = until + timedelta(hours=12)
    if is_twelve_hour and not end.meridiem and end.fields["hour"] < 12 and until <= since < later:
        until = later
    return since, until


def as_time(clock: timedelta) -> time:
    return (datetime.min + clock).time()


def stretch_of(start: Point, end: Point | None, timeline: Timeline) -> Stretch | None:
    """None for a date that cannot be settled, about which `timeline.doubt` then asks."""
    for point, other in ((start, end), (end, start)):
        if point and other and not point.has_date:
            dated = {name: value for name, value in other.fields.items() if name not in CLOCK}
            point.fields, point.either = dated | point.fields, other.either
    opening = _dated(start, timeline)
    closing = _dated(end, timeline, opening[0]) if end and opening else opening
    if not (opening and closing):
        return None
    since, until = opening[0], closing[1]
    if end and start.has_clock and end.has_clock:
        first, last = clocks_of(start, end)
        since, until = since + first, closing[0] + last
        until += ONE_DAY * (until <= since)
    else:
        since += clock_of(start) if start.has_clock else timedelta()
        until = closing[0] + clock_of(end) if end and end.has_clock else until
    if start.has_clock and not end:
        finest = next(name for name in reversed(CLOCK) if name in start.fields)
        return Stretch(since, since + timedelta(**{f"{finest}s": 1}), start.first, start.last, True)
    if until <= since and start.has_own_year:  # "December 2023 to February"
        until = calendar.shift(until, 1, "year")
    elif until <= since:  # "Dec 20 to Jan 5, 2024"
        since = calendar.shift(since, -1, "year")
    return Stretch(since, until, start.first, (end or start).last)


def _dated(point: Point, timeline: Timeline, not_before: datetime | None = None) -> Ends | None:
    """The start and end of the point's date: where it meets the data, if that was left open."""
    options = sorted(set(_readings(point, timeline)))
    if not options:
        timeline.doubt = Doubt(
            Message("clarify.no_such_date"), {}, point.first.start, point.last.end
        )
        return None
    if not_before:
        return next((option for option in options if option[1] > not_before), options[-1])
    inside = [
        (start, end) for start, end in options if end > timeline.first and start <= timeline.last
    ]
    if point.either and len({(start.month, start.day) for start, _ in inside}) > 1:
        return _by_habit(point, inside, timeline)
    if len(inside) > 1 and (earlier := timeline.earlier or timeline.focus):
        same = [o for o in inside if o[0].year == earlier[0].year]
        same = [o for o in same if o[0].month == earlier[0].month] or same
        return (same or inside)[-1]
    if len(inside) > 1:
        date = timeline.moment(inside[-1][0], "day" if "day" in point.names else "month")
        timeline.notes.append(Message("assume.latest_date", date=date))
    return inside[-1] if inside else min(options, key=lambda option: abs(option[0] - timeline.last))


def _by_habit(point: Point, inside: list[Ends], timeline: Timeline) -> Ends | None:
    """3/4 is in March to a Korean or Japanese writer. Anyone else is asked."""
    literal = next(t for t in (point.first, *point.first.walk(1)) if t.has("at_a"))
    if any(token.comes_last for token in (*literal.walk(1), *literal.walk(-1))):
        return [(start, end) for start, end in inside if (start.month, start.day) == point.either][
            -1
        ]
    days = [f"{start:%Y-%m-%d}" for start, _ in inside[-2:]]
    question = Message("clarify.date_order", choices=days)
    timeline.doubt = Doubt(question, {day: day for day in days}, literal.start, literal.end)
    return None


def _readings(point: Point, timeline: Timeline) -> Iterator[Ends]:
    fields = point.fields
    years = (
        [fields["year"]] if "year" in fields else range(timeline.first.year, timeline.last.year + 2)
    )
    unit = next((name for name in _MONTHS_IN if name in fields), None)
    months = _MONTHS_IN[unit] if unit else 12
    dates = [((fields[unit] - 1) * months + 1 if unit else 1, 1)]
    if point.either:
        dates = [point.either, point.either[::-1]]
    elif "day" in fields:
        dates = [
            (month, fields["day"]) for month in range(1, 13) if fields.get("month", month) == month
        ]
    for year in years:
        for month, day in dates:
            try:
                start = datetime(year, month, day)
            except ValueError:
                continue
            yield (
                start,
                start + ONE_DAY if "day" in point.names else calendar.shift(start, months, "month"),
            )
