"""Times that are counted from another: "last week", "3 days ago", "the day before"."""

from collections.abc import Iterator
from datetime import timedelta

from tagtalk.domain import calendar
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.result import Message
from tagtalk.reading.lengths import length_of, step_of
from tagtalk.reading.pointing import focus_of
from tagtalk.reading.portions import LENGTHS, nth
from tagtalk.reading.spans import ONE_DAY, Ends, Stretch, Timeline
from tagtalk.reading.tokens import Token, any_has, any_unused, governor, unused, use

_CLOCK_CHANGE = timedelta(hours=1)


def count_from_the_other_date(tokens: list[Token]) -> None:
    """In "the same month last year", last year is not counted from today."""
    same = next(unused(tokens, "same"), None)
    if same is None:
        return
    # But "the same for last week" is no more than last week.
    is_of_a_time = same.has("period") or same.precedes("period", "span", "noun=time")
    for token in unused(tokens, "rel", "last"):
        noun = token.touches(1, "span") if token.has("last") else None
        count, unit = step_of(token, "rel") if token.has("rel") else (-1, noun and noun.get("span"))
        if count == -1 and (unit == "year" or (unit and is_of_a_time)):
            use(noun)
            token.roles = {"move": f"{unit}:-1"}


def undated(tokens: list[Token], has_dates: bool, timeline: Timeline) -> Iterator[Stretch]:
    """Stretches that name no date: "this week", "the last 6 hours", "2 days ago"."""
    # "And a week ago?" is counted from the last question's period.
    is_whole = any(token.tags for token in tokens) and not any_has(tokens, "compare", "follow")
    is_from_today = not has_dates and (is_whole or not timeline.earlier)
    for token in unused(tokens, "last", "first", "this", "rel", "length"):
        unit = token if token.has("length") else token.touches(1, *LENGTHS)
        ends = None
        if token.has("rel"):
            count, name = step_of(token, "rel")
            ends, unit = timeline.whole(timeline.shift(timeline.now, count, name), name), None
        elif token.has("this") and token.precedes("daypart"):  # "this morning"
            ends, unit = timeline.whole(timeline.now, "day"), None
        elif unit and token.has("last", "first", "this") and not unit.has("ask=howmany"):
            ends = _at_an_edge(token, unit, tokens, timeline)
        elif (ago := token.touches(1, "ago")) and token.has("length") and is_from_today:
            length, unit = length_of(token), ago
            ends = timeline.whole(
                timeline.shift(timeline.now, -length.count, length.unit), length.unit
            )
        if ends:
            use(token, unit)
            yield Stretch(*ends, token, unit or token)


def recent_weekdays(tokens: list[Token], timeline: Timeline) -> Iterator[Stretch]:
    """ "Last Monday", "this weekend"; and "on Monday" where the data runs up to this week."""
    today = calendar.floor(timeline.now, "day")
    is_live = timeline.now - timeline.last < 7 * ONE_DAY
    looks_ahead = is_live and any_has(tokens, "op=forecast")
    for token in unused(tokens, "weekday"):
        days = [int(day) for day in token.roles["weekday"].split(",")]
        word = token.touches(-1, "last", "this")
        is_dated = word or looks_ahead or (is_live and _is_one_of_them(token))
        if len(days) > 2 or token.has("plural") or not is_dated:
            continue
        offset = days[0] - today.weekday()
        if looks_ahead and not token.follows("last", "since"):
            offset += 7 * (days[-1] <= today.weekday())
        elif not (word and word.has("this")):
            offset -= 7 * (days[-1] >= today.weekday() if word else offset > 0)
        use(word, token)
        start = today + offset * ONE_DAY
        yield Stretch(start, start + len(days) * ONE_DAY, word or token, token)


def _is_one_of_them(day: Token) -> bool:
    """ "On Monday" and "since Monday", but not "Monday until Friday"."""
    is_bound = governor(day, day, "since", "until", "before", "after", past=())
    is_a_range = any(day.near(step, "weekday", past=("to",)) for step in (1, -1))
    return (day.has("once") and day.follows("in")) or bool(is_bound and not is_a_range)


def settle_bare_units(tokens: list[Token], timeline: Timeline) -> None:
    """ "The lowest of the year" limits nothing if the data is one year, and is unclear if not."""
    for token in unused(tokens, "span"):
        article = token.touches(-1, "the")
        if (
            article
            and article.follows("of", "in", "dated")
            and not token.has("plural")
            and not token.precedes("with", "restrict", "of")
        ):
            is_all_the_data = (
                timeline.last < timeline.whole(timeline.first, length_of(token).unit)[1]
            )
            is_explained = token.has("span=day", "span=week") or any_has(
                token.walk(-1), "span", "month", "literal"
            )
            token.roles = {"skip": ""} if is_all_the_data or is_explained else {"unread": ""}


def _at_an_edge(word: Token, unit: Token, tokens: list[Token], timeline: Timeline) -> Ends | None:
    """ "Last week" is the calendar's. "The last 7 days" ends now, or where stale data does."""
    name = unit.get("span")
    is_of_the_data = (
        word.has("first", "of_data") or bool(unit.near(1, "data")) or bool(word.near(-1, "data"))
    )
    is_rolling = (
        not name or name in ("hour", "minute") or word.has("rolling") or word.follows("the")
    )
    if name and (word.has("this") or not (is_rolling or is_of_the_data)):
        length = length_of(unit)
        return timeline.whole(
            timeline.shift(timeline.now, -word.has("last"), length.unit), length.unit
        )
    if (
        name
        and word.has("first", "last")
        and any(t.has("run") or (t.used and t.has("cmp", "post", "test")) for t in tokens)
        and not unit.near(1, "data")
    ):
        return None  # "the first day above 30" asks which day that was
    data = (timeline.first, timeline.end)
    if is_of_the_data and name in ("day", "month", "year"):
        return timeline.whole(
            timeline.first if word.has("first") else timeline.last, length_of(unit).unit
        )
    if is_of_the_data or unit.has("half"):
        return nth(word, unit, data, timeline)
    start, _ = nth(word, unit, (timeline.first, timeline.now), timeline)
    if timeline.now - timeline.last < (timeline.now - start) / 2:
        return start, timeline.now
    timeline.notes.append(Message("assume.slid_back", last=timeline.moment(timeline.last)))
    return nth(word, unit, data, timeline)


def _moves(tokens: list[Token]) -> Iterator[tuple[Token, float, TimeUnit]]:
    for token in unused(tokens, "move", "previous", "next", "length", "span"):
        if token.has("move"):
            use(token)
            yield token, *step_of(token, "move")
        elif token.has("previous", "next") and (unit := token.touches(1, "span")):
            use(token, unit)
            yield token, -1 if token.has("previous") else 1, length_of(unit).unit
        elif (way := token.touches(1, "back", "forward")) and _is_one_length(token):
            if _is_from_an_event(way):
                way.roles["unread"] = ""
                continue
            use(token, way)
            length = length_of(token)
            yield token, length.count * (-1 if way.has("back") else 1), length.unit


def _is_from_an_event(way: Token) -> bool:
    """ "The hour after each start" is not counted from the last question's period."""
    event = way.neighbour(1)
    if way.comes_last or event is None or event.used:
        return False
    return event.is_unknown or event.has("all", "state", "edge", "activity", "concept=fault")


def _is_one_length(token: Token) -> bool:
    """ "The day" and "3 days", but not "the days"."""
    return token.has("length") or (token.has("span") and not token.has("plural"))


def moved(stretches: list[Stretch], tokens: list[Token], timeline: Timeline) -> list[Stretch]:
    """ "The month before" moves this question's period, or else the last question's."""
    for token, count, unit in _moves(tokens):
        is_like_for_like = any(
            t.has("period") or t.precedes("period") for t in unused(tokens, "same")
        )
        for same in unused(tokens, "same"):
            use(same, same.touches(1, "span", "noun"))
        base = stretches[-1].ends if stretches else _base_for(unit, timeline)
        if base is None:
            token.used = False
            continue
        timeline.points_back |= not stretches
        # "The same period" of a month that is still running is as many days of the other.
        end = timeline.end if is_like_for_like and base[0] < timeline.end < base[1] else base[1]
        target = (timeline.shift(base[0], count, unit), timeline.shift(end, count, unit))
        wanted = sorted([base, target]) if any_unused(tokens, "compare") else [target]
        stretches = [*stretches[:-1], *(Stretch(*ends, token, token) for ends in wanted)]
    return stretches


def _base_for(unit: TimeUnit, timeline: Timeline) -> Ends | None:
    """After a month's peak day, "the day before" counts from that day, not from the month."""
    earlier = timeline.earlier
    if earlier and earlier[1] - _CLOCK_CHANGE <= timeline.shift(earlier[0], 1, unit):
        return earlier
    return focus_of(unit, timeline) if timeline.is_follow_up else timeline.whole(timeline.now, unit)
