"""Finds lengths of time, and points in time in whatever order a language puts their parts."""

from dataclasses import dataclass
from datetime import datetime
from typing import cast

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, TimeUnit
from tagtalk.reading.tokens import Token, absorb, between, unused, use

FIELDS = ("year", "half", "quarter", "month", "day", "hour", "minute", "second")
CLOCK = ("hour", "minute", "second")
_RANGES = {"month": 12, "day": 31, "hour": 24, "minute": 59, "second": 59, "quarter": 4, "half": 2}
_NOT_A_DATE_BEFORE = ("span", "counted", "unit", "post", "counter", "meridiem", "length", "noun")


@dataclass(eq=False)
class Point:
    """A year, a month, a day or a time, with only the fields that were said."""

    fields: dict[str, int]
    first: Token
    last: Token
    meridiem: str | None = None
    either: tuple[int, int] | None = None  # 3/4: day and month in an order not yet known

    @property
    def has_date(self) -> bool:
        return bool(self.either or self.fields.keys() - set(CLOCK))

    @property
    def has_clock(self) -> bool:
        return "hour" in self.fields


def length_of(token: Token) -> Length:
    unit, _, count = token.roles["length"].partition(":")
    return Length(count=float(count), unit=cast(TimeUnit, unit))


def mark_lengths(tokens: list[Token]) -> None:
    """Give "3 days" and "30분" the role `length`, unless they are part of a date: 3일, 5시 30분."""
    for token in unused(tokens):
        unit = token.near(1, "span", "counted", past=("hyphen",))
        if token.after and token.after.get("mark") == "-" and token.after.is_attached:
            unit = unit or token.after.near(1, "span")
        count = (
            1.0
            if token.has("article") and unit and unit.near(1, "back", "forward")
            else token.number
        )
        if not unit or not count or not 0 < count < 1e7 or token.has("ordinal"):
            continue
        if unit.has("counted") and not unit.has("span"):
            is_time = token.near(-1, "last", "next", "per") or unit.roles["counted"] in (
                "hour",
                "day",
            )
            if not unit.is_attached or not is_time:
                continue
        if unit.has("part") and _is_part(token, unit):
            continue
        if unit.get("span") == "week" and token.before and token.before.get("part") == "month":
            token.roles["ordinal"] = f"{count:g}"  # 3월 2주
            continue
        token.roles = {"length": f"{unit.get('span') or unit.get('counted')}:{count}"}
        token.roles |= {"plural": ""} if unit.has("plural") or unit.has("part") else {}
        token.number = None
        absorb(token, unit, tokens)


def _is_part(number: Token, unit: Token) -> bool:
    part, before, value = unit.roles["part"], number.before, number.number or 0
    if part in ("minute", "second"):
        return before is not None and before.get("part") in CLOCK
    if part == "year":
        return value >= 1900 or (value >= 10 and not number.near(-1, "last"))
    if part != "day" or (before and before.get("part") == "month"):
        return True
    says_length = unit.after is not None and unit.after.text in ("간", "동안", "치", "씩")
    says_length |= bool(unit.near(1, "per", "post", "ago", "continuous", "forward", past=()))
    is_counted = number.near(
        -1, "last", "first", "next", "top", "direction", "continuous", past=("glue", "span")
    )
    return value <= 31 and not (says_length or is_counted)


def find_points(tokens: list[Token], now: datetime, years: range) -> list[Point]:
    """`years` are those in which a bare four-digit number is taken for a year."""
    parts = [part for token in unused(tokens) if (part := _part(token, now, years))]
    parts += _bare_numbers(parts)
    parts.sort(key=lambda part: part.first.start)
    points: list[Point] = []
    for part in parts:
        if points and _joins(points[-1], part):
            point = points[-1]
            use(*between(point.last, part.first))
            point.fields |= part.fields
            point.last = part.last
            point.meridiem, point.either = (
                part.meridiem or point.meridiem,
                part.either or point.either,
            )
        else:
            points.append(part)
    return points


def _joins(point: Point, part: Point) -> bool:
    def names(one: Point) -> set[str]:
        found = set(one.fields) | ({"day", "month"} if one.either else set())
        return found | ({"month"} if found & {"quarter", "half"} else set())

    passed = between(point.last, part.first)
    is_linked = all(
        (
            (t.has("glue", "once", "move") or t.get("mark") == ",")
            and not t.has("to", "and")
            and not t.tags
        )
        or (t.get("mark") == "-" and t.is_attached and not (point.has_clock or part.has_clock))
        for t in passed
    )
    return is_linked and not names(point) & names(part)


def _made(
    fields: dict[str, int], *tokens: Token | None, meridiem: str | None = None
) -> Point | None:
    if any(value > _RANGES.get(name, 2199) for name, value in fields.items()):
        return None
    if any(value < 1 for name, value in fields.items() if name not in CLOCK):
        return None
    own = sorted(filter(None, tokens), key=lambda token: token.start)
    use(*own)
    return Point(fields, own[0], own[-1], meridiem)


def _clock(fields: dict[str, int], *tokens: Token) -> Point | None:
    """A time of day with its "pm" after it, or its 오후 before it."""
    after = tokens[-1].near(1, "meridiem", past=("glue",))
    after = after if after and after.text.isascii() else None
    before = tokens[0].near(-1, "meridiem", past=())
    half = tokens[-1].near(1, "thirty", past=())
    marker = after or (before if before and before.has("daypart") else None)
    fields |= {"minute": 30} if half else {}
    return _made(fields, *tokens, marker, half, meridiem=marker.get("meridiem") if marker else None)


def _part(token: Token, now: datetime, years: range) -> Point | None:
    if token.has("literal"):
        return _literal(token)
    if token.has("clock"):
        return _made({"hour": int(token.roles["clock"])}, token, meridiem="exact")
    if token.has("month") and not (
        token.text.lower() == "may"
        and token.after
        and token.after.text.lower() in ("i", "we", "be", "have")
    ):
        return _made(
            {name: int(token.roles[name]) for name in ("month", "day") if token.has(name)}, token
        )
    if token.get("half"):
        return _made({"half": int(token.roles["half"])}, token)
    if token.has("rel"):
        unit, _, steps = token.roles["rel"].partition(":")
        return _relative(now, cast(TimeUnit, unit), int(steps), token)
    if token.has("this", "last", "next") and (unit_token := token.near(1, "span", past=())):
        is_of_something = (unit_token.after and unit_token.after.text in ("of", "in", "on")) or (
            token.before and token.before.text.lower() in ("the", "그")
        )
        if (
            unit_token.roles["span"] in ("month", "quarter", "year")
            and not is_of_something
            and token.text not in ("마지막", "최근", "past", "다음")
        ):
            count = 0 if token.has("this") else 1 if token.has("next") else -1
            return _relative(
                now, cast(TimeUnit, unit_token.roles["span"]), count, token, unit_token
            )
    if (
        token.get("letter") in ("quarter", "half")
        and (number := token.after)
        and number.is_attached
        and number.is_whole
    ):
        return _made({token.roles["letter"]: int(number.number or 0)}, token, number)
    if token.has("ordinal", "last") and (noun := token.near(1, "span", "half", past=())):
        field = "half" if noun.has("half") else noun.roles["span"]
        if field in ("half", "quarter") and not noun.near(1, "month", "data"):
            return _made({field: int(token.get("ordinal") or _RANGES[field])}, token, noun)
    return _numbered(token, years) if token.is_whole and (token.number or 0) >= 0 else None


def _numbered(token: Token, years: range) -> Point | None:
    value, suffix = int(token.number or 0), token.after
    if suffix and not suffix.used and suffix.has("part"):
        field = suffix.roles["part"]
        if field == "hour":
            return _clock({"hour": value}, token, suffix)
        return _made(
            {field: value + 2000 if field == "year" and value < 100 else value}, token, suffix
        )
    if suffix and suffix.get("meridiem") in ("am", "pm") and not suffix.has("daypart"):
        return _clock({"hour": value}, token)
    if (
        len(token.text) == 4
        and token.text.isdecimal()
        and not (
            suffix
            and suffix.has("unit", "post", "counter")
            and not suffix.used
            and not suffix.has("span")
        )
    ):
        is_dated = token.near(-1, past=("glue", "mark")) or token
        beside_month = is_dated.has("month") or (is_dated.before and is_dated.before.has("month"))
        if value in years or (
            1900 <= value < 2200
            and (
                beside_month
                or (token.before and token.before.text.lower() in ("in", "en", "during"))
            )
        ):
            return _made({"year": value}, token)
    return None


def _literal(token: Token) -> Point | None:
    fields = {name[3:]: int(value) for name, value in token.roles.items() if name[:3] == "at_"}
    if fields.get("year", 100) < 100:
        fields["year"] += 2000
    if "a" in fields:
        a, b = fields.pop("a"), fields.pop("b")
        if not (min(a, b) >= 1 and min(a, b) <= 12 and max(a, b) <= 31):
            return None
        use(token)
        return Point(fields, token, token, either=(a, b))
    return _clock(fields, token) if "hour" in fields else _made(fields, token)


def _relative(now: datetime, unit: TimeUnit, count: int, *tokens: Token) -> Point | None:
    if unit == "week":
        return None
    moment = calendar.shift(calendar.floor(now, unit), count, unit)
    fields = {"year": moment.year}
    if unit == "quarter":
        fields["quarter"] = (moment.month + 2) // 3
    elif unit != "year":
        fields |= {"month": moment.month} | ({"day": moment.day} if unit == "day" else {})
    return _made(fields, *tokens)


def _bare_numbers(parts: list[Point]) -> list[Point]:
    """Numbers that are days or hours by their neighbours: March 3, 3-5 March, 2 to 4 pm, 1~3월."""
    found: list[Point] = []

    def take(token: Token | None, field: str) -> Point | None:
        if not token or token.used or not token.is_whole or token.near(-1, "top", past=()):
            return None
        if (
            token.after
            and not token.after.used
            and token.after.has(*_NOT_A_DATE_BEFORE)
            and not token.has("ordinal")
            and not token.after.has("daypart", "noun", "and")
        ):
            return None
        if point := _made({field: int(token.number or 0)}, token):
            found.append(point)
        return point

    for part in parts:
        if part.first.has("month") and "day" not in part.fields:
            if part.first.before and part.first.before.get("mark") == "-":
                take(part.first.before.near(-1, "number", past=()), "day")
            # "5 March 6 April" is not a thing people write; "March 5" and "5 March" both are.
            before = part.first.near(-1, "number", past=("of",))
            if part.first.before and part.first.before.text.lower() == "of":
                before = part.first.before.near(-1, "number", past=())
            after = part.last.near(1, "number", past=("article",))
            if part.last.after and part.last.after.text.lower() in ("the", "."):
                after = part.last.after.near(1, "number", past=())
            _ = take(before, "day") or take(after, "day")
    for part in [*parts, *found]:
        field = next((name for name in ("hour", "day", "month") if name in part.fields), None)
        for step in (1, -1) if field else ():
            edge = part.last if step > 0 else part.first
            link = edge.near(step, "to", "and", "compare", past=())
            is_forward_ok = step < 0 or field == "day" or (link and link.has("to"))
            if (
                link
                and is_forward_ok
                and (step < 0 or field != "month")
                and (field != "month" or edge.number is not None)
            ):
                take(link.near(step, "number"), field or "day")
    return found


def lone_days(tokens: list[Token]) -> list[Point]:
    """ "On the 15th": an ordinal that nothing else has claimed."""
    found = []
    for token in unused(tokens, "ordinal"):
        following = token.near(1)
        is_counting = (
            following is not None
            and not following.used
            and following.has("span", "stat", "direction", "noun", "pronoun")
        )
        if token.is_whole and not (
            is_counting and following and (following.get("stat") in (None, "pct"))
        ):
            found.append(_made({"day": int(token.number or 0)}, token))
    return list(filter(None, found))
