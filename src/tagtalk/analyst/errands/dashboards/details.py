"""Reads a dashboard's title, period and refresh interval, and which dashboard is meant."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import get_args

from tagtalk.analyst.errands.dashboards.said import Said, joint, vocabulary
from tagtalk.analyst.errands.sentence import PARTICLE, any_of
from tagtalk.domain import calendar
from tagtalk.domain.dashboard import (
    FASTEST_REFRESH,
    MOST_TITLE_CHARACTERS,
    SLOWEST_REFRESH,
)
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.timeframe import Timeframe
from tagtalk.domain.times import SECOND, nominal
from tagtalk.reading import lengths
from tagtalk.reading.context import Context
from tagtalk.reading.lexer import tokenize
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import any_has
from tagtalk.reading.vocabulary import for_question
from tagtalk.recipes.dashboard.editing import LIVE_REFRESH

_QUOTED = r"""(?P<quote>["'])(?P<quoted>.+?)(?P=quote)(?![a-z])"""
_NEAR = 40  # characters between "refresh" and its interval


def take_title(said: Said) -> str | None:
    """ "Called X", "rename it to X", "이름은 X로", "X라는 이름으로"."""
    unquoted = r"(?P<plain>.+?)"
    until = r"(?=\s+(?:with|for|of|showing|that)\s|\s*[,:;]|[.!]?\s*$)"
    patterns = [
        rf"(?<![a-z]){joint('called')}\s+(?:{_QUOTED}|{unquoted}{until})",
        rf"(?:이름|제목)[은을를는]?\s+(?:{_QUOTED}|{unquoted})(?:\s*(?:으로|로|이?라고)(?:\s+(?:해\S*|하고))?(?=\s|$)|(?=\s*[,;]|\s*$))",
        rf"""(?:{_QUOTED}|(?P<plain>[^\s"']+?))\s*이?라는(?:\s*(?:이름|제목)(?:으로|의)?)?""",
    ]
    if said.has("rename") or (said.has("name") and said.has("change")):
        into = rf"(?<![a-z])(?:to|as)\s+(?:{_QUOTED}|{unquoted}(?=[.!]?\s*$))"
        patterns.insert(0, into)
    for pattern in patterns:
        if found := re.search(pattern, said.rest, re.IGNORECASE):
            said.take(*found.span())
            return (found["quoted"] or found["plain"]).strip()[:MOST_TITLE_CHARACTERS] or None
    return None


def take_name(said: Said, titles: Mapping[str, str]) -> str | None:
    """The id of the dashboard whose title the message has, where it can only be a title."""
    noun = any_of(vocabulary()["words"]["dashboard"])
    verbs = r"(?:to|from|open|delete|rename|export)\s+(?:the\s+)?"
    for name, whole in sorted(titles.items(), key=lambda pair: -len(pair[1])):
        stem = re.sub(rf"\s+{joint('overview')}$", "", whole)  # as code named it
        if stem.lower() not in said.rest.lower():
            continue
        title = re.escape(whole)
        ways = [rf"""["']{title}["']""", rf"{title}(?=\s*{noun})", rf"(?<=dashboard )\s*{title}"]
        ways += [rf"{title}(?=에서?\s)"]
        is_more_than_a_tag = " " in whole and not said.is_a_name(whole.rpartition(" ")[2])
        ways += [title] * is_more_than_a_tag
        if stem != whole and not said.is_a_name(stem):
            ways.append(rf"{re.escape(stem)}(?=\s*{noun})")
        anyhow = rf"(?<!\w)(?:{'|'.join(ways)})(?![a-z\d]){PARTICLE}?"
        found = re.search(anyhow, said.rest, re.IGNORECASE)
        after_verb = re.search(rf"{verbs}({title})(?![\w])", said.rest, re.IGNORECASE)
        span = found.span() if found else None
        if not span and after_verb and not said.is_in_a_name(*after_verb.span(1)):
            span = after_verb.span(1)
        if span:
            said.take(*span)
            return name
    return None


def hint(said: Said) -> tuple[int, int] | None:
    """Where a title is given loosely, as in "to the boiler dashboard"."""
    noun = said.first("dashboard")
    where = joint("where")
    pattern = rf"(?<![a-z]){where}\s+(?:the|my|our)\s+((?:(?!{where}\s)[^\s,]+\s+){{1,3}})$"
    found = re.search(pattern, said.rest[: noun.start], re.IGNORECASE) if noun else None
    if found and said.question[slice(*found.span(1))].strip():
        return found.span(1)
    return None


def take_refresh(said: Said, context: Context, is_new: bool = False) -> int | None:
    """Seconds, or 0 for never. "Refresh the dashboard" sets no interval."""
    word = said.first("refresh")
    if word is None:
        return None
    tokens = tokenize(said.rest, for_question(said.language), context.index)
    lengths.mark_lengths(tokens)
    for token in sorted(tokens, key=lambda token: abs(token.start - word.start)):
        is_near = word.start - _NEAR <= token.end and token.start <= word.end + _NEAR
        if is_near and token.has("length", "span") and not token.follows("last", "this"):
            pace = [t for t in (token.before, token.after) if t and t.has("per", "every")]
            if said.has("panel", "tile") and not pace:
                break  # "update the panel to 5 minutes"
            said.take(min(t.start for t in (token, *pace)), max(t.end for t in (token, *pace)))
            seconds = nominal(lengths.length_of(token)) // SECOND
            return min(max(seconds, FASTEST_REFRESH), SLOWEST_REFRESH)
    if said.has("off", "remove"):
        return 0
    return LIVE_REFRESH if is_new or re.search("auto|자동", said.text, re.I) else None


def period_of(slots: Slots, now: datetime) -> str | None:
    """If the question has one stretch of time. One that was said as relative stays so."""
    ends = list(dict.fromkeys((p.start, p.end) for p in slots.periods if p.start or p.end))
    if len(ends) != 1:
        return None
    period = Period(start=ends[0][0], end=ends[0][1])
    return str(_relative(period, slots, now) or Timeframe("fixed", None, *ends[0]))


def _relative(period: Period, slots: Slots, now: datetime) -> Timeframe | None:
    used = [token for token in slots.tokens if token.used and not token.tags]
    is_dated = any_has(used, "literal", "month", "first", "weekday")
    if is_dated or not (period.start and period.end and any_has(used, "last", "this", "rel")):
        return None
    for unit in get_args(TimeUnit):
        start, one = calendar.floor(now, unit), Length(count=1, unit=unit)
        if (period.start, period.end) == (start, calendar.shift(start, 1, unit)):
            return Timeframe("this", one)
        is_previous = (period.start, period.end) == (calendar.shift(start, -1, unit), start)
        if is_previous and not any_has(used, "length"):
            return Timeframe("previous", one)
    for token in used:
        if token.has("length", "span") and (token.has("last") or token.follows("last")):
            return Timeframe("last", lengths.length_of(token))
    return None
