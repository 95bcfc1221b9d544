"""Reads when: dates, ranges, "last week", weekdays and shifts, in the user's zone."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Table
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message
from tagtalk.domain.times import MINUTE, SECOND, to_instant
from tagtalk.reading import pointing, portions, recurring, relative, spans
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.dates import Point, find_points
from tagtalk.reading.lengths import step_of
from tagtalk.reading.spans import ONE_DAY, Ends, Stretch, Timeline, Window, as_time, wall_time
from tagtalk.reading.tokens import Token, governor, negation_of, unused, use

YEARS_AROUND_THE_DATA = 10
_LONGEST_DAY = timedelta(hours=25)
_BOUNDS = ("before", "after", "since", "until")


@dataclass
class When:
    periods: list[Period] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    notes: list[Message] = field(default_factory=list)
    doubt: Doubt | None = None


def read_when(tokens: list[Token], tables: list[Table], context: Context, zone: ZoneInfo) -> When:
    try:
        return _read(tokens, _timeline(tables, context, zone), context)
    except (OverflowError, ValueError):  # such as "the last million years"
        return When(doubt=Doubt(Message("clarify.no_such_date"), {}, 0, 0))


def _timeline(tables: list[Table], context: Context, zone: ZoneInfo) -> Timeline:
    def walls(start: int, end: int) -> Ends:
        return wall_time(start, zone), wall_time(end, zone)

    now = -(-to_instant(context.now, zone) // MINUTE) * MINUTE
    first = min((table.first for table in tables if table.first is not None), default=now)
    last = max((table.last for table in tables if table.last is not None), default=now)
    step = min((table.step for table in tables if table.step), default=SECOND)
    dated = [(p.start, p.end) for p in context.periods if p.start and p.end]
    focus = context.focus
    return Timeline(
        zone,
        wall_time(now, zone),
        *walls(first, last),
        wall_time(last + step, zone),
        earlier=walls(*(to_instant(end, zone) for end in dated[-1])) if dated else None,
        focus=walls(focus.start, focus.microsecond_end) if focus else None,
        is_follow_up=bool(context.tags or context.periods),
    )


def _read(tokens: list[Token], timeline: Timeline, context: Context) -> When:
    relative.count_from_the_other_date(tokens)
    years = range(
        timeline.first.year - YEARS_AROUND_THE_DATA, timeline.last.year + YEARS_AROUND_THE_DATA + 1
    )
    stretches: list[Stretch] = []
    windows: list[Window] = []
    times: list[Point] = []
    for start, end in spans.pair_up(find_points(tokens, timeline.now, years)):
        if start.has_date or (end and end.has_date):
            stretches += filter(None, [spans.stretch_of(start, end, timeline)])
        elif start.has_clock and end and end.has_clock:
            since, until = spans.clocks_of(start, end)
            outside = start.first.near(
                -1, "outside", "exclude", past=("glue", "span", "from", "between")
            ) or negation_of(start.first, end.last)
            use(outside, start.first.near(-1, "span=hour", past=("glue", "from", "between")))
            windows.append(
                (as_time(until), as_time(since)) if outside else (as_time(since), as_time(until))
            )
        elif start.has_clock:
            times.append(start)
    stretches = portions.narrowed(list(map(_with_its_trimmings, stretches)), tokens, timeline)
    has_dates = bool(stretches)
    stretches += relative.undated(tokens, has_dates, timeline)
    stretches += pointing.pointed_at(tokens, has_dates, timeline)
    stretches = stretches or list(pointing.whole_of(tokens, timeline))
    stretches = stretches or list(relative.recent_weekdays(tokens, timeline))
    for point in times:
        stretches = _at_time_of_day(point, stretches, windows, timeline)
    for night in (token for token in tokens if token.has("rel") and token.has("daypart")):
        _overnight(night, stretches, windows, timeline)
    stretches, months = _without_excluded_months(_without_retracted(stretches))
    stretches = pointing.widened(stretches, tokens, timeline)
    stretches, is_pivot = _bounded(stretches, tokens)
    stretches = relative.moved(stretches, tokens, timeline)
    relative.settle_bare_units(tokens, timeline)
    pointing.leave_next_unread(tokens)
    rules, doubt = recurring.read(tokens, windows, context, timeline.notes)
    cues = {
        "moment": bool(stretches) and all(stretch.is_moment for stretch in stretches),
        "points_back": timeline.points_back,
        "pivot": is_pivot,
    }
    if months:
        rules = [rule.model_copy(update={"months": months}) for rule in rules or [Period()]]
    periods = _combined(stretches, rules, timeline)
    return When(
        periods, {cue for cue in cues if cues[cue]}, timeline.notes, timeline.doubt or doubt
    )


def _overnight(
    night: Token, stretches: list[Stretch], windows: list[Window], timeline: Timeline
) -> None:
    """ "Last night" runs from yesterday evening, so its small hours are on today's date."""
    count, unit = step_of(night, "rel")
    day = timeline.whole(timeline.shift(timeline.now, count, unit), unit)
    for stretch in stretches:
        start, end = stretch.start, stretch.end
        if not (start and end and day[0] <= start < day[1]):
            continue
        is_its_own = stretch.first.start <= night.start <= stretch.last.start
        if (start, end) == day and is_its_own and not windows:
            since, until = recurring.hours_of_day(night, timeline.notes)
            stretch.start = datetime.combine(day[0], since)
            stretch.end = datetime.combine(day[1], until)
        elif (windows or (start, end) != day) and (windows[0][0] if windows else start).hour < 12:
            stretch.start, stretch.end = start + ONE_DAY, end + ONE_DAY


def _with_its_trimmings(stretch: Stretch) -> Stretch:
    """Words that only repeat a date: "Monday Oct 9", "the month of May", "6월 5일 하루 동안"."""
    use(stretch.first.near(-1, "once", past=("mark",)))
    if stretch.last.precedes("mark=("):
        use(stretch.last.near(1, "weekday"))
    noun = stretch.first.near(-1, "span=month", "span=year", past=("of",))
    if (
        noun
        and not noun.follows("which", "direction", "per", "first", "last", "ordinal")
        and not noun.has("plural")
    ):
        use(noun)
    whole = stretch.last.near(1, "length=day:1", "length=week:1", "length=month:1", "length=year:1")
    use(
        whole
        if whole
        and not whole.has("first", "last")
        and not whole.precedes("stat", "back", "forward")
        else None
    )
    return stretch


def _without_retracted(stretches: list[Stretch]) -> list[Stretch]:
    """ "Not April, September"."""
    for stretch in stretches if len(stretches) > 1 else ():
        if word := governor(stretch.first, stretch.last, "instead"):
            use(word)
            return [other for other in stretches if other is not stretch]
    return stretches


def _without_excluded_months(stretches: list[Stretch]) -> tuple[list[Stretch], tuple[int, ...]]:
    """ "Except June and July" is the other ten months. No other date can be left out."""
    months = [s for s in stretches if s.start and s.end == calendar.shift(s.start, 1, "month")]
    word = governor(months[0].first, months[-1].last, "exclude") if months else None
    years = {s.start.year for s in months if s.start}
    if word is None or len(years) > 1:
        return stretches, ()
    use(word)
    left_out = {s.start.month for s in months if s.start}
    return [s for s in stretches if s not in months], tuple(sorted(set(range(1, 13)) - left_out))


def _only_day(stretches: list[Stretch], timeline: Timeline) -> datetime | None:
    """The one day that a time of day with no date can be on."""
    ends = stretches[0].ends if stretches else timeline.earlier
    if ends and ends[1] - ends[0] <= _LONGEST_DAY:
        return calendar.floor(ends[0], "day")
    is_one_day_of_data = timeline.first.date() == timeline.last.date()
    return calendar.floor(timeline.first, "day") if is_one_day_of_data and not stretches else None


def _at_time_of_day(
    point: Point, stretches: list[Stretch], windows: list[Window], timeline: Timeline
) -> list[Stretch]:
    clock = spans.clock_of(point)
    length = timedelta(minutes=1) if "minute" in point.fields else timedelta(hours=1)
    if day := _only_day(stretches, timeline):
        moment = Stretch(day + clock, day + clock + length, point.first, point.last, True)
        return [*(stretch for stretch in stretches if stretch.is_moment), moment]
    windows.append(recurring.window_at(point, clock, length))
    return stretches


def _bounded(stretches: list[Stretch], tokens: list[Token]) -> tuple[list[Stretch], bool]:
    """Apply before, after, since and until. Also tells whether one moment parts two periods."""
    befores, afters = list(unused(tokens, "before")), list(unused(tokens, "after", "since"))
    if befores and afters and len(stretches) == 1:
        use(*befores, *afters)
        at, first, last = stretches[0].start, stretches[0].first, stretches[0].last
        return [Stretch(None, at, first, last), Stretch(at, None, first, last)], True
    found: list[Stretch] = []
    for stretch in stretches:
        _open_one_end(stretch)
        since = found[-1].start if found and not found[-1].end else None
        if since and stretch.end and not stretch.start and since < stretch.end:
            found[-1].end = stretch.end  # "after March 3 and before April 5"
        else:
            found.append(stretch)
    return found, False


def _open_one_end(stretch: Stretch) -> None:
    word = governor(stretch.first, stretch.last, *_BOUNDS, "from", past=("glue", "once"))
    if word is None:
        return
    is_all = word.has("all") and word.after is not None and word.after.is_name  # 전 지점
    is_move = word.has("back", "forward") and word.follows("span", "length") and not word.comes_last
    if is_all or (is_move and not word.follows("plural")):  # "the day before March 5"
        return
    use(word, stretch.first.near(-1, "from"))
    far_end = stretch.start if stretch.is_moment else stretch.end
    if word.has("since") or (word.has("from") and (stretch.is_moment or not word.has("vague"))):
        stretch.end = None
    elif word.has("after"):
        stretch.start, stretch.end = far_end, None
    elif word.has("before", "until"):
        stretch.start, stretch.end = None, stretch.start if word.has("before") else far_end
    stretch.is_moment = False


def _combined(stretches: list[Stretch], rules: list[Period], timeline: Timeline) -> list[Period]:
    found = []
    # In the order of time, so that a change is told from the earlier to the later.
    dated: list[Stretch | None] = [*sorted(stretches, key=lambda s: s.start or datetime.min)] or [
        None
    ]
    for stretch, rule in product(dated, rules or [Period()]):
        start, end = (stretch.start, stretch.end) if stretch else (None, None)
        day = _only_day([stretch] if stretch else [], timeline)
        if day and rule.clock_from and rule.clock_to and not rule.weekdays:
            # On one day, a night shift runs into the next morning.
            start, end = (
                datetime.combine(day, clock) for clock in (rule.clock_from, rule.clock_to)
            )
            end, rule = end + ONE_DAY * (end <= start), Period()
        elif stretch and day:
            rule = rule.model_copy(update={"weekdays": ()})
        start, end = (wall and wall.replace(tzinfo=timeline.zone) for wall in (start, end))
        found.append(rule.model_copy(update={"start": start, "end": end}))
    return [period for period in dict.fromkeys(found) if period != Period()]
