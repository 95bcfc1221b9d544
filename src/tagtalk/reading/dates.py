"""Finds points in time, in whatever order a language puts their parts."""

from dataclasses import dataclass
from datetime import datetime

from tagtalk.domain import calendar
from tagtalk.domain.request import TimeUnit
from tagtalk.reading.lengths import YEARS, length_of, step_of
from tagtalk.reading.tokens import Token, any_has, between, unused, use

FIELDS = ("year", "half", "quarter", "month", "day", "hour", "minute", "second")
CLOCK = ("hour", "minute", "second")
_LARGEST = {"year": 2199, "half": 2, "quarter": 4, "month": 12, "day": 31, "hour": 24}


@dataclass(eq=False)
class Point:
    """A year, a month, a day or a time, with only the fields that were said."""

    fields: dict[str, int]
    first: Token
    last: Token
    meridiem: str | None = None
    either: tuple[int, int] | None = None  # 3/4: day and month in an order not yet known
    has_own_year: bool = False

    @property
    def names(self) -> set[str]:
        return set(self.fields) | ({"month", "day"} if self.either else set())

    @property
    def has_date(self) -> bool:
        return bool(self.names - set(CLOCK))

    @property
    def has_clock(self) -> bool:
        return "hour" in self.fields


def find_points(tokens: list[Token], now: datetime, years: range) -> list[Point]:
    """`years` are those in which a bare four-digit number is taken for a year."""
    parts = [part for token in unused(tokens) if (part := _part(token, now, years))]
    parts += _days_beside_months(parts)
    parts += _other_ends(parts)
    parts += _lone_days(tokens)
    parts += _bare_hours(tokens)
    points: list[Point] = []
    parts.sort(key=lambda part: part.first.start)
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        following = after.names & {"day"} if after and not part.has_clock else set()
        if points and _joins(point := points[-1], part, following):
            use(*between(point.last, part.first))
            point.fields |= part.fields
            point.last, point.either = part.last, part.either or point.either
            point.meridiem = part.meridiem or point.meridiem
        else:
            points.append(part)
    return points


def _joins(point: Point, part: Point, following: set[str]) -> bool:
    """`following` are the fields of the part after this one."""

    def taken(one: Point) -> set[str]:
        return one.names | ({"month"} if one.names & {"quarter", "half"} else set())

    def links(token: Token) -> bool:
        if token.has("hyphen"):  # 14-Mar-2024
            return token.is_attached and not (point.has_clock or part.has_clock)
        return token.has("glue", "once", "move", "mark=,") and not (
            token.has("to", "and") or token.tags
        )

    # The hour of "3월 중 밤 10시" is that of every day, not of a date.
    whole = point.names | part.names | following
    is_daily = "hour" in whole and bool(whole - set(CLOCK)) and "day" not in whole
    return all(map(links, between(point.last, part.first))) and not (
        taken(point) & taken(part) or is_daily
    )


def _made(
    fields: dict[str, int], *tokens: Token | None, meridiem: str | None = None
) -> Point | None:
    for name, value in fields.items():
        if not (name not in CLOCK) <= value <= _LARGEST.get(name, 59):
            return None
    own = sorted(filter(None, tokens), key=lambda token: token.start)
    use(*own)
    return Point(fields, own[0], own[-1], meridiem)


def _clock(fields: dict[str, int], *tokens: Token) -> Point | None:
    """A time of day with its "pm" after it, or its 오후 before it."""
    after, before = tokens[-1].near(1, "meridiem"), tokens[0].touches(-1, "meridiem")
    marker = (
        after
        if after and not after.comes_last
        else before
        if before and before.has("daypart")
        else None
    )
    half = tokens[-1].touches(1, "thirty")
    fields |= {"minute": 30} if half else {}
    return _made(fields, *tokens, marker, half, meridiem=marker.get("meridiem") if marker else None)


def _part(token: Token, now: datetime, years: range) -> Point | None:
    if token.has("literal"):
        return _literal(token)
    if token.has("minutes") and (hour := token.near(1, "number", "clock")):  # half past three
        minutes = int(hour.get("clock") or hour.number or 0) * 60 + int(token.roles["minutes"])
        return _clock({"hour": minutes // 60, "minute": minutes % 60}, token, hour)
    if token.has("clock"):
        return _made({"hour": int(token.roles["clock"])}, token, meridiem="exact")
    if named := {
        name: int(value) for name in ("month", "day", "half") if (value := token.get(name))
    }:
        return _made(named, token)
    if token.has("rel"):
        return _relative(now, *step_of(token, "rel"), token)
    number = token.touches(1, "number")
    if (
        token.has("letter=quarter", "letter=half")
        and number
        and number.is_attached
        and number.is_whole
    ):
        return _made({token.roles["letter"]: int(number.number or 0)}, token, number)
    noun = token.touches(1, "span", "half")
    if noun and (point := _named_unit(token, noun, now)):
        return point
    return _numbered(token, years) if token.is_whole else None


def _named_unit(word: Token, noun: Token, now: datetime) -> Point | None:
    """ "Last month" and "the third quarter"; but not "the last month of 2023"."""
    is_part_of = noun.precedes("of") or word.follows("the", "that")
    is_calendar = word.has("this", "last", "next") and not word.has("rolling", "of_data", "onward")
    if is_calendar and noun.has("span=month", "span=quarter", "span=year") and not is_part_of:
        count = 0 if word.has("this") else 1 if word.has("next") else -1
        return _relative(now, count, length_of(noun).unit, word, noun)
    if (
        word.has("ordinal", "last")
        and noun.has("half", "span=quarter")
        and not noun.near(1, "month", "data")
    ):
        field = "half" if noun.has("half") else "quarter"
        return _made({field: int(word.get("ordinal") or _LARGEST[field])}, word, noun)
    return None


def _numbered(token: Token, years: range) -> Point | None:
    value = int(token.number or 0)
    if suffix := token.touches(1, "part"):
        field = suffix.roles["part"]
        if field == "hour":
            return _clock({"hour": value}, token, suffix)
        return _made({field: value + 2000 * (field == "year" and value < 100)}, token, suffix)
    if token.precedes("meridiem") and not token.precedes("daypart"):
        return _clock({"hour": value}, token)
    is_figure = token.touches(1, "unit", "post", "counter") and not token.precedes("span")
    if not token.text.isdecimal() or is_figure:
        return None
    beside = token.neighbour(-1, past=("glue", "mark", "number"))
    is_dated = token.follows("dated") or (beside is not None and beside.has("month"))
    return (
        _made({"year": value}, token) if value in years or (value in YEARS and is_dated) else None
    )


def _literal(token: Token) -> Point | None:
    fields = {name[3:]: int(value) for name, value in token.roles.items() if name[:3] == "at_"}
    if fields.get("year", 100) < 100:
        fields["year"] += 2000
    if "a" not in fields:
        return _clock(fields, token) if "hour" in fields else _made(fields, token)
    use(token)
    return Point(fields, token, token, either=(fields.pop("a"), fields.pop("b")))


def _relative(now: datetime, count: int, unit: TimeUnit, *tokens: Token) -> Point | None:
    moment = calendar.shift(calendar.floor(now, unit), count, unit)
    known = {
        "year": moment.year,
        "quarter": (moment.month + 2) // 3,
        "month": moment.month,
        "day": moment.day,
    }
    wanted = {"day": ("year", "month", "day"), "week": ()}.get(unit, ("year", unit))
    return _made({name: known[name] for name in wanted}, *tokens) if wanted else None


def _taken_as(field: str, token: Token | None) -> Point | None:
    if not (token and token.is_whole) or token.follows("top"):
        return None
    counts = token.touches(1, "span", "counted", "unit", "post", "counter", "meridiem")
    if counts and not counts.has("daypart", "noun", "and") and not token.has("ordinal"):
        return None
    return _made({field: int(token.number or 0)}, token)


def _days_beside_months(parts: list[Point]) -> list[Point]:
    """The number of "3 March", "the 3rd of March" and "March 3"."""
    found = []
    for part in parts:
        if part.first.has("month") and "day" not in part.fields:
            before = part.first.near(
                -1, "number", past=("of",) if not part.first.follows("hyphen") else ("hyphen",)
            )
            after = part.last.near(1, "number", past=("the", "mark=."))
            found.append(_taken_as("day", before) or _taken_as("day", after))
    return list(filter(None, found))


def _other_ends(parts: list[Point]) -> list[Point]:
    """The bare number of "3-5 March", "March 3 and 5", "2 to 4 pm" and "1~3월"."""
    found = []
    for part in parts:
        field = next((name for name in ("hour", "day", "month") if name in part.fields), None)
        if field is None or (field == "month" and part.first.number is None):
            continue
        if joint := part.first.touches(-1, "to", "and", "compare"):
            found.append(_taken_as(field, joint.near(-1, "number")))
        roles = {"day": ("to", "and", "compare"), "hour": ("to",)}.get(field)
        if roles and (joint := part.last.touches(1, *roles)):
            found.append(_taken_as(field, joint.near(1, "number")))
    return list(filter(None, found))


def _lone_days(tokens: list[Token]) -> list[Point]:
    """ "On the 15th": an ordinal that counts nothing."""
    counted = ("span", "stat=pct", "direction", "noun", "pronoun", "half", "and")
    lone = (t for t in unused(tokens, "ordinal") if t.is_whole and not t.near(1, *counted))
    return list(filter(None, (_made({"day": int(t.number or 0)}, t) for t in lone)))


def _bare_hours(tokens: list[Token]) -> list[Point]:
    """ "From 8 to 5" can only be hours: a range of values would rise."""
    for since in unused(tokens, "number"):
        joint = since.touches(1, "to")
        until = joint.touches(1, "number") if joint else None
        if not (until and since.is_whole and since.follows("from")):
            continue
        is_a_day = 0 < (until.number or 0) < (since.number or 0) <= 12
        if (
            is_a_day
            and not any_has(tokens, "lean", "trend", "write")
            and not until.precedes("unit")
        ):
            return list(filter(None, (_taken_as("hour", since), _taken_as("hour", until))))
    return []
