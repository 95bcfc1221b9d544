"""Portions of a date: "the first week of March", "late May", "week 45"."""

from datetime import datetime
from itertools import takewhile

from tagtalk.domain import calendar
from tagtalk.reading.lengths import length_of
from tagtalk.reading.spans import ONE_DAY, Ends, Stretch, Timeline
from tagtalk.reading.tokens import Token, any_has, between, governor, unused, use

LENGTHS = ("length", "span", "half")
_PLACES = ("first", "last", "ordinal")
_BOUNDS = ("since", "from", "to", "until", "before", "after")
_OF_A_STRETCH = ("stat", "direction", "op", "view", "run", "cmp", "post")


def narrowed(stretches: list[Stretch], tokens: list[Token], timeline: Timeline) -> list[Stretch]:
    found: list[Stretch] = []
    was_narrowed = False
    for whole in _numbered_weeks(stretches, tokens, timeline):
        part = _portion(whole, tokens, timeline)
        is_narrowed = part is not whole or whole.first.has("week")
        joint = _joint(found[-1], part) if found and (is_narrowed or was_narrowed) else None
        if joint:
            use(joint, found[-1].first.near(-1, "from"), part.last.near(1, "until"))
            part = Stretch(found[-1].start, part.end, found.pop().first, part.last)
        found += [part, *_listed_with(part, whole, timeline)]
        was_narrowed = is_narrowed
    return found


def _joint(first: Stretch, second: Stretch) -> Token | None:
    """The "to" of "from mid March to early May", which two plain dates would have paired on."""
    words = [t for t in between(first.last, second.first) if t.has("to") or not t.has("glue")]
    is_in_order = first.start and second.end and first.start < second.end
    is_compared = any_has(first.first.walk(-1), "compare")
    is_range = len(words) == 1 and words[0].has("to") and is_in_order and not is_compared
    return words[0] if is_range else None


def _listed_with(part: Stretch, whole: Stretch, timeline: Timeline) -> list[Stretch]:
    """The other week of "the first and last week of July", or of "7월 첫 주랑 마지막 주"."""
    step = 1 if whole.last.comes_last else -1
    edge = whole.last if step > 0 else whole.first
    own = list(takewhile(lambda token: token.used or token.has("the", "of"), edge.walk(step)))
    unit = next((token for token in own if token.has(*LENGTHS)), None)
    joint = own[-1].near(step, "and", "compare") if own else None
    if part is whole or not (unit and joint and whole.ends):
        return []
    nearest = joint.near(step, *_PLACES, *LENGTHS)
    if nearest is None:
        return []
    other = nearest.touches(step, *_PLACES, *LENGTHS)
    which, noun = (nearest, other) if nearest.has(*_PLACES) else (other, nearest)
    if which is None:
        return []
    use(which, noun)
    return [Stretch(*nth(which, noun or unit, whole.ends, timeline), which, which)]


def _beside_a_day(whole: Stretch, ends: Ends, timeline: Timeline) -> Stretch | None:
    """ "The two weeks before May 1" are all of them. "Two weeks before May 1" is one day."""
    way = whole.first.near(-1, "before", "after")
    unit = way.touches(-1, "length", "span=week", "span=month") if way else None
    if not (way and unit and unit.follows("the")) or ends[1] - ends[0] > ONE_DAY:
        return None
    use(way, unit)
    length = length_of(unit)
    if way.has("before"):
        ends = timeline.shift(ends[0], -length.count, length.unit), ends[0]
    else:
        since = ends[0] if whole.is_moment else ends[1]
        ends = since, timeline.shift(since, length.count, length.unit)
    return Stretch(*ends, unit, whole.last)


def _numbered_weeks(
    stretches: list[Stretch], tokens: list[Token], timeline: Timeline
) -> list[Stretch]:
    """By ISO 8601, in the year that is named, or else the latest that has reached that week."""
    weeks, ends = list(unused(tokens, "week")), stretches[0].ends if stretches else None
    is_a_year = len(stretches) == 1 and ends and ends == timeline.whole(ends[0], "year")
    if not weeks or (stretches and not is_a_year):
        return stretches
    found = []
    last_year, last_week, _ = timeline.last.isocalendar()
    for token in weeks:
        number = int(token.roles["week"])
        year = ends[0].year if ends else last_year - (number > last_week)
        use(token)
        monday = datetime.fromisocalendar(year, number, 1)
        found.append(Stretch(*timeline.whole(monday, "week"), token, token))
    return found


def _portion(whole: Stretch, tokens: list[Token], timeline: Timeline) -> Stretch:
    """ "The first week of March", "3월 마지막 날", "the week of March 4"."""
    if not (ends := whole.ends):
        return whole
    found = _third_of_a_month(whole, ends, tokens, timeline) or _beside_a_day(whole, ends, timeline)
    if found:
        return found
    week = whole.last.touches(1, "span=week")
    if week and not week.comes_last and ends[1] - ends[0] <= ONE_DAY:  # "Christmas week"
        use(week)
        return Stretch(*timeline.whole(ends[0], "week"), whole.first, week)
    opener = whole.first.near(-1, "from", past=("glue", "once"))
    unit = (opener or whole.first).near(-1, *LENGTHS, past=("glue", "once"))
    which = unit.touches(-1, *_PLACES) if unit else None
    is_asked = unit and unit.touches(-1, "per", "which", "direction", "ask")
    is_around = unit and (unit.has("span=week") or (opener and unit.has("length")))
    if unit and is_around and not (which or is_asked) and ends[1] - ends[0] <= ONE_DAY:
        start, length = ends[0] if opener else calendar.floor(ends[0], "week"), length_of(unit)
        use(opener, unit)
        return Stretch(start, timeline.shift(start, length.count, length.unit), unit, whole.last)
    if not which and (which := whole.last.near(1, *_PLACES)):
        unit = which if which.has("length") else which.touches(1, *LENGTHS)
        which = which if unit and unit.comes_last else None
    if not (which and unit):
        return whole
    use(which, unit)
    return Stretch(*nth(which, unit, ends, timeline), whole.first, whole.last)


def _third_of_a_month(
    whole: Stretch, ends: Ends, tokens: list[Token], timeline: Timeline
) -> Stretch | None:
    """Ten days each, and the last to the end."""
    word = governor(whole.first, whole.last, "part_of_month", "month_edge", past=("glue", "hyphen"))
    if word is None or ends != timeline.whole(ends[0], "month"):
        return None
    first, last = (whole.first, word) if word.comes_last else (word, whole.last)
    place = int(word.get("part_of_month") or word.roles["month_edge"])
    start = ends[0] + 10 * ONE_DAY * (place - 1)
    end = ends[1] if place == 3 else start + 10 * ONE_DAY
    if word.has("month_edge"):
        is_bound = not word.comes_last and word.near(-1, *_BOUNDS)
        asked = (t for t in tokens if not (t.tags or t.has("stat=first", "stat=last")))
        if word.comes_last and word.precedes(*LENGTHS):  # 3월 말 3일간
            return None
        if is_bound:  # "since the start of May" is since its first day
            start, end = (start, start + ONE_DAY) if place == 1 else (end - ONE_DAY, end)
        elif not (any_has(asked, *_OF_A_STRETCH) or word.precedes(*_BOUNDS)):
            return None  # "the level at the end of May" is its last reading
    use(*between(first, last), word)
    return Stretch(start, end, first, last)


def nth(which: Token, unit: Token, whole: Ends, timeline: Timeline) -> Ends:
    start, end = whole
    if unit.has("half"):
        middle = calendar.floor(start + (end - start) / 2, "day")
        return (start, middle) if which.has("first") else (middle, end)
    length = length_of(unit)
    if which.has("last"):
        return timeline.shift(end, -length.count, length.unit), end
    since = timeline.shift(start, (int(which.get("ordinal") or 1) - 1) * length.count, length.unit)
    return since, timeline.shift(since, length.count, length.unit)
