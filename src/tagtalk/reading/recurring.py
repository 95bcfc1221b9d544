"""Reads times that come round again: weekdays, seasons, shifts and hours of the day."""

from datetime import time, timedelta
from itertools import product

from tagtalk.domain.request import Period
from tagtalk.domain.result import Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.dates import Point
from tagtalk.reading.spans import Window, as_time
from tagtalk.reading.tokens import Token, unused, use

_WEEK = frozenset(range(7))
_USUAL_SHIFTS = {"night": "22:00-06:00", "day": "06:00-18:00", "business": "09:00-18:00"}


def window_at(point: Point, clock: timedelta, length: timedelta) -> Window:
    """Each day at this time, or before or after it."""
    roles = ("before", "after", "since", "until")
    suffix = point.last.near(1, *roles)
    word = (suffix if suffix and suffix.has("postfix") else None) or point.first.near(-1, *roles)
    use(word)
    if not word:
        return as_time(clock), as_time(clock + length)
    return (time(), as_time(clock)) if word.has("before", "until") else (as_time(clock), time())


def negation_of(first: Token, last: Token) -> Token | None:
    """The "except" before a phrase, or the 제외 after it."""
    before = first.near(-1, "exclude", "not", "outside", past=("glue", "hyphen"))
    after = last.near(1, "exclude", "not", past=("glue", "noun", "data"))
    if before and not before.has("postfix") and (before.text.isascii() or before.has("exclude")):
        return before
    return after if after and not after.text.isascii() else None


def read(
    tokens: list[Token], windows: list[Window], context: Context, notes: list[Message]
) -> tuple[list[Period], Doubt | None]:
    named = list(unused(tokens, "shift", "daypart"))
    use(*named)
    doubt = None
    for token in () if windows else named:
        if token.has("shift") and token.roles["shift"] not in context.glossary.shifts:
            usual = _USUAL_SHIFTS.get(token.roles["shift"])
            question = Message("clarify.shift", name=token.text)
            doubt = Doubt(question, {usual: usual} if usual else {}, token.start, token.end)
        elif token.has("shift"):
            windows = [*windows, context.glossary.shifts[token.roles["shift"]]]
        else:
            start, end = (time(int(hour) % 24) for hour in token.roles["daypart"].split("-"))
            windows = [*windows, (start, end)]
            notes.append(
                Message("assume.hours", name=token.text, start=f"{start:%H:%M}", end=f"{end:%H:%M}")
            )
        if windows and (negation := negation_of(token, token)):
            use(negation)
            windows[-1] = windows[-1][::-1]
    seasons = []
    for token in unused(tokens, "season"):
        use(token)
        seasons.append(_numbers(token.roles["season"]))
        months = [Message(f"month.{month}") for month in seasons[-1]]
        notes.append(Message("assume.season", name=token.text, months=months))
    days = _weekdays(tokens)
    if not (windows or seasons or days):
        return [], doubt
    return [
        Period(
            weekdays=weekdays,
            months=months,
            clock_from=window and window[0],
            clock_to=window and window[1],
        )
        for weekdays, months, window in product(days or [()], seasons or [()], windows or [None])
    ], doubt


def _numbers(listed: str) -> tuple[int, ...]:
    return tuple(map(int, listed.split(",")))


def _weekdays(tokens: list[Token]) -> list[tuple[int, ...]]:
    """Sets of days: one, unless they are being compared."""
    sets: list[set[int]] = []
    for token in unused(tokens, "weekday"):
        if (
            token.has("if_asked")
            and token.near(-1, "which", "per", "direction")
            and not token.has("plural")
        ):
            continue  # "which weekday", "by weekday"
        days, last = set(_numbers(token.roles["weekday"])), token
        link = token.near(1, "to", past=())
        if link and (end := link.near(1, "weekday")):
            start, stop = min(days), int(end.roles["weekday"][-1])
            days, last = {(start + i) % 7 for i in range((stop - start) % 7 + 1)}, end
            use(link, token.near(-1, "from"), end.near(1, "until"))
        if negation := negation_of(token, last):
            days = set(_WEEK - days)
        use(token, last, negation)
        sets.append(days)
    together = set().union(*sets)
    is_compared = together == _WEEK or any(token.has("compare") for token in tokens)
    return [tuple(sorted(days)) for days in (sets if is_compared or not sets else [together])]
