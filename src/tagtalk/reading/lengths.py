"""Finds lengths of time, and tells them from the numbers of a date: "3 days", but "week 3"."""

from typing import cast

from tagtalk.domain.request import Length, TimeUnit
from tagtalk.reading.tokens import Token, absorb, unused

YEARS = range(1900, 2200)
_LONGEST = 1e7


def length_of(token: Token) -> Length:
    """For "3 days", and for a bare "day"."""
    unit, _, count = (token.get("length") or f"{token.roles['span']}:1").partition(":")
    return Length(count=float(count), unit=cast(TimeUnit, unit))


def step_of(token: Token, role: str) -> tuple[int, TimeUnit]:
    """A role such as rel=day:-1."""
    unit, _, count = token.roles[role].partition(":")
    return int(count), cast(TimeUnit, unit)


def mark_week_numbers(tokens: list[Token]) -> None:
    """Give "week 45" and 45주차 the role `week`. The 2주차 of "3월 2주차" is that month's."""
    for word in unused(list(tokens), "numbered_week"):
        number = word.near(-1 if word.comes_last else 1, "number", past=("numbered",))
        if not (number and number.is_whole and 1 <= (number.number or 0) <= 53):
            continue
        is_counting = not word.comes_last and number.precedes("span", "month", "unit")
        is_other = is_counting or number.follows("part=month")
        if not (is_other or word.follows("last", "this", "next", "per") or number.has("ordinal")):
            roles = {"week": f"{number.number:.0f}"}
            first, last = sorted((word, number), key=lambda token: token.start)
            absorb(first, last, tokens)
            first.roles, first.number = roles, None


def mark_lengths(tokens: list[Token]) -> None:
    """Give "3 days" and "30분" the role `length`, unless they are part of a date: 3일, 5시 30분."""
    for token in unused(tokens):
        unit = token.near(1, "span", "counted", past=("hyphen",))
        is_one = (
            token.has("article")
            and unit is not None
            and (unit.precedes("back", "forward") or token.follows("cmp"))
        )
        count = 1.0 if is_one else token.number
        if not (unit and count and 0 < count < _LONGEST) or token.has("ordinal"):
            continue
        if unit.has("span=week") and token.follows("part=month"):
            token.roles["ordinal"] = f"{count:g}"  # 3월 2주
        elif _is_length(token, unit):
            token.roles = {"length": f"{unit.get('span') or unit.get('counted')}:{count}"}
            token.roles |= {"plural": ""} if unit.has("plural", "part") else {}
            token.number = None
            absorb(token, unit, tokens)


def _is_length(number: Token, unit: Token) -> bool:
    if not unit.has("span"):  # 24h and 7d; but 5m may be metres
        is_time = number.near(-1, "last", "next", "per") or unit.has("counted=hour", "counted=day")
        return unit.is_attached and bool(is_time)
    value = number.number or 0
    if unit.has("part=minute", "part=second"):
        return not number.follows("part=hour", "part=minute")
    if unit.has("part=year"):
        return value < 10 or (value not in YEARS and bool(number.near(-1, "last")))
    if not unit.has("part=day") or number.follows("part=month"):
        return not unit.has("part")
    says_length = unit.precedes("lasts", "per", "post", "ago", "continuous", "forward")
    counting = ("last", "first", "next", "top", "direction", "continuous")
    return value > 31 or says_length or bool(number.near(-1, *counting, past=("glue", "span")))
