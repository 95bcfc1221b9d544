"""Reads times that come round again: weekdays, seasons, shifts and hours of the day."""

from datetime import time, timedelta
from itertools import product

from tagtalk.domain.glossary import Glossary
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.dates import Point
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.spans import Window, as_time
from tagtalk.reading.tokens import (
    Token,
    absorb,
    any_unused,
    governor,
    negation_of,
    silence,
    unused,
    use,
)

OWN_WORDS = ":"  # starts the name of a shift that is in no vocabulary
_WEEK = frozenset(range(7))
_USUAL_SHIFTS = {"night": "22:00-06:00", "day": "06:00-18:00", "business": "09:00-18:00"}


def mark_named_shifts(tokens: list[Token]) -> None:
    """ "Shift B", "2nd shift" and "B조" are shifts, whose hours the user can teach."""
    for token in unused(list(tokens), "crew"):
        for other in filter(None, (token.before, token.after)):
            is_letter = len(other.text) == 1 and other.text.isascii() and other.text.isupper()
            is_number = other.has("ordinal") or (other.is_whole and 0 < (other.number or 0) < 10)
            if not other.used and (is_letter or is_number):
                name = other.get("ordinal") or other.text.lower()
                first, last = sorted((token, other), key=lambda one: one.start)
                absorb(first, last, tokens)
                first.roles, first.number = {"shift": name}, None
                break


def mark_taught_shifts(tokens: list[Token], glossary: Glossary) -> None:
    """Hours that the user has named in their own words, such as "the morning peak"."""
    for name in glossary.shifts:
        wanted = whole_key(name)
        for first in list(tokens) if name.startswith(OWN_WORDS) else ():
            spelt = ""
            for last in (
                (first, *first.walk(1)) if first in tokens and not first.has("mark") else ()
            ):
                spelt += whole_key(last.text)
                if spelt == wanted:
                    absorb(first, last, tokens)
                    silence(first)
                    first.roles = {"shift": name}
                if spelt == wanted or not wanted.startswith(spelt):
                    break


def window_at(point: Point, clock: timedelta, length: timedelta) -> Window:
    """Each day at this time, or before or after it."""
    word = governor(point.first, point.last, "before", "after", "since", "until")
    use(word)
    if not word:
        return as_time(clock), as_time(clock + length)
    return (time(), as_time(clock)) if word.has("before", "until") else (as_time(clock), time())


def read(
    tokens: list[Token], windows: list[Window], context: Context, notes: list[Message]
) -> tuple[list[Period], Doubt | None]:
    """`windows` are hours that were given in figures, which overrule any word for them."""
    named = list(unused(tokens, "shift", "daypart"))
    use(*named)
    unknown = [t for t in named if t.has("shift") and t.get("shift") not in context.glossary.shifts]
    if unknown and not windows:
        word, usual = unknown[0], _USUAL_SHIFTS.get(unknown[0].roles["shift"])
        question = Message("clarify.shift", name=word.text)
        return [], Doubt(question, {usual: usual} if usual else {}, word.start, word.end)
    hours: list[Window | None] = [*windows] or [_hours(token, context, notes) for token in named]
    seasons = [_months(token, notes) for token in unused(tokens, "season")]
    days = _weekdays(tokens)
    if not (hours or seasons or days):
        return [], None
    rules = []
    for weekdays, months, window in product(days or [()], seasons or [()], hours or [None]):
        since, until = window or (None, None)
        rules.append(Period(weekdays=weekdays, months=months, clock_from=since, clock_to=until))
    return rules, None


def _hours(token: Token, context: Context, notes: list[Message]) -> Window:
    if token.has("shift"):
        start, end = context.glossary.shifts[token.roles["shift"]]
    else:
        start, end = hours_of_day(token, notes)
    negation = negation_of(token, token)
    use(negation)
    return (end, start) if negation else (start, end)


def hours_of_day(token: Token, notes: list[Message]) -> Window:
    start, end = (time(int(hour) % 24) for hour in token.roles["daypart"].split("-"))
    notes.append(
        Message("assume.hours", name=token.text, start=f"{start:%H:%M}", end=f"{end:%H:%M}")
    )
    return start, end


def _months(token: Token, notes: list[Message]) -> tuple[int, ...]:
    use(token)
    months = _numbers(token.roles["season"])
    names = [Message(f"month.{month}") for month in months]
    notes.append(Message("assume.season", name=token.text, months=names))
    return months


def _numbers(listed: str) -> tuple[int, ...]:
    return tuple(map(int, listed.split(",")))


def _weekdays(tokens: list[Token]) -> list[tuple[int, ...]]:
    """Sets of days: one, unless they are being compared."""
    sets: list[set[int]] = []
    excluded: set[int] = set()
    for token in unused(tokens, "weekday"):
        is_crossed = any(token.near(step, "cycle", past=("and", "skip")) for step in (1, -1))
        is_grouping = is_crossed or token.near(-1, "which", "per", "direction")
        if token.has("cycle") and is_grouping and not token.has("plural"):
            continue  # "which weekday", "by weekday"
        days, last = set(_numbers(token.roles["weekday"])), token
        joint = token.touches(1, "to")
        if joint and (end := joint.near(1, "once", "weekday")) and len(days) == 1:
            start, stop = min(days), int(end.roles["weekday"][-1])
            days, last = {(start + i) % 7 for i in range((stop - start) % 7 + 1)}, end
            use(joint, token.near(-1, "from"), end.near(1, "until"))
        negation = negation_of(token, last)
        use(token, last, negation)
        if negation or (excluded and token.follows("and")):
            excluded |= days
        elif days not in sets:
            sets.append(days)
    together = set[int]().union(*sets)
    if excluded:
        rest = (together or _WEEK) - excluded
        return [tuple(sorted(rest))] if rest else []
    is_compared = together == _WEEK or any_unused(tokens, "compare", "direction")
    return [tuple(sorted(days)) for days in (sets if is_compared or not sets else [together])]
