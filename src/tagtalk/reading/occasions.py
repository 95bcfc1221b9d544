"""Asks for the dates of a time that no calendar here has: "Easter", "since the overhaul".

A report or a dashboard sets aside words that it does not know, so it must first be sure that they
are not its period.
"""

from itertools import takewhile

from tagtalk.domain.result import Message
from tagtalk.reading import strays
from tagtalk.reading.context import Doubt
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, any_unused, governor, silence, unused

_DATES = ("month", "season", "literal", "rel", "weekday")
_UNITS = ("span", "season", "weekday=5,6", "period")
_BOUNDS = ("since", "after", "before", "until", "exclude")


def doubt_about(slots: Slots) -> Doubt | None:
    """Call it once dates have been read, and before a unit of time is taken for a bucket."""
    is_lenient = any_unused(slots.tokens, "op=report", "op=dashboard")
    for token in unused(slots.tokens):
        is_one = token.has("occasion") or _is_a_vague_length(token)
        if not (is_one or (is_lenient and _stands_for_a_time(token, slots))):
            continue
        phrase = _phrase(token)
        if not _is_explained(token, slots):
            start, end = phrase[0].start, phrase[-1].end
            return Doubt(Message("clarify.occasion", name=slots.text[start:end]), {}, start, end)
        silence(*unused(phrase))
        token.roles["set_aside"] = ""
    return None


def in_place_of_dates(slots: Slots) -> Doubt | None:
    """Of a report with no period: "for the audit" may be what it is for, or what it is on."""
    for token in unused(slots.tokens):
        if not (token.has("activity") or strays.is_stray(token)):
            continue
        before = list(takewhile(_is_unread, token.walk(-1)))
        first = before[-1] if before else token
        opener = first.near(-1, "in", past=("the", "article", "glue"))
        is_placed = opener is not None and not opener.has("state")  # "on" gives the subject
        if is_placed or (token.comes_last and token.near(1, "op=report")):
            end = [token, *takewhile(_is_unread, token.walk(1))][-1].end
            name = slots.text[first.start : end]
            return Doubt(Message("clarify.occasion", name=name), {}, first.start, end)
    return None


def _is_a_vague_length(token: Token) -> bool:
    """ "The last few days", and 최근 며칠."""
    is_vague = token.follows("few") or token.has("ask=howmany")
    return token.has("span") and is_vague and bool(token.near(-1, "last", past=("few",)))


def _stands_for_a_time(token: Token, slots: Slots) -> bool:
    if token.has("rolling"):  # "recent"
        return not slots.periods
    if token.has("span"):  # "the week of the audit"
        following = token.neighbour(1)
        return token.precedes("of") and following is not None and _is_unread(following)
    if not _is_unread(token):
        return False
    if governor(token, token, "since", "after", "until", "during", past=("the", "article", "skip")):
        return not (token.has("purpose") and token.comes_last)  # 회의 때 says what it is for
    if not token.is_unknown:
        return False
    unit, date = token.after, token.neighbour(1, past=("in", "of"))
    is_of_a_date = date is not None and date.used and not date.tags and date.has(*_DATES, "number")
    is_named = token.follows("the", "in", "lean", "season") and not token.comes_last
    return (unit is not None and unit.has(*_UNITS)) or (is_of_a_date and is_named)


def _is_unread(token: Token) -> bool:
    is_noun = token.is_unknown or token.has("purpose", "concept", "skip")
    return is_noun and not (token.used or token.is_name or token.has("glue", "op", "stat"))


def _phrase(token: Token) -> list[Token]:
    def belongs(other: Token) -> bool:
        is_rest = other.has(*_UNITS, "occasion", "few", "last") or other.is_unknown
        is_within = token.has("span") and (other.has("of", "the") or _is_unread(other))
        return (is_rest or is_within) and not other.tags

    before = list(takewhile(belongs, token.walk(-1)))
    return [*reversed(before), token, *takewhile(belongs, token.walk(1))]


def _is_explained(token: Token, slots: Slots) -> bool:
    """By dates that are given too: "the overhaul, May 3 to 5"."""
    if strays.explains_a_date(token, slots):
        return True
    days = any_has(slots.tokens, "at_day", "at_a", "part=day") or any(
        t.has("month")
        and any(n and n.used and 0 < (n.number or 0) < 32 for n in (t.before, t.after))
        for t in slots.tokens
    )
    return days and bool(slots.periods) and not any_unused(slots.tokens, *_BOUNDS)
