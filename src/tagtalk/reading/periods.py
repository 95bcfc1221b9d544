"""Reads when: dates, ranges, "last week", weekdays and shifts, in the user's zone."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from typing import cast
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Table
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.result import Message, Moment
from tagtalk.domain.times import SECOND, to_datetime, to_instant
from tagtalk.reading import recurring
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.dates import find_points, length_of, lone_days
from tagtalk.reading.spans import (
    Anchors,
    Stretch,
    Window,
    as_time,
    clock_of,
    clocks_of,
    pair_up,
    stretch_of,
)
from tagtalk.reading.tokens import Token, unused, use

YEARS_AROUND_THE_DATA = 10


@dataclass
class When:
    periods: list[Period] = field(default_factory=list)
    is_moment: bool = False
    points_back: bool = False  # "that day", "the month before"
    notes: list[Message] = field(default_factory=list)
    doubt: Doubt | None = None


class _Reader:
    """Works in naive wall-clock time, and attaches the zone at the very end."""

    def __init__(
        self, tokens: list[Token], tables: list[Table], context: Context, zone: ZoneInfo
    ) -> None:
        self.tokens, self.context, self.zone = tokens, context, zone
        now = context.now.astimezone(zone)
        firsts = [table.first for table in tables if table.first is not None]
        lasts = [table.last for table in tables if table.last is not None]
        self.step = min((table.step for table in tables if table.step), default=SECOND)
        self.data_start = min(firsts, default=to_instant(now, zone))
        self.data_end = max(lasts, default=self.data_start)
        earlier = next((p.start for p in reversed(context.periods) if p.start), None)
        self.anchors = Anchors(
            now,
            self.wall(self.data_start),
            self.wall(self.data_end),
            earlier and self.wall(to_instant(earlier, zone)),
        )
        self.now = now.replace(tzinfo=None)
        self.when = When(notes=self.anchors.notes)

    def wall(self, instant: int) -> datetime:
        return to_datetime(instant, self.zone).replace(tzinfo=None)

    def shifted(self, moment: datetime, count: float, unit: TimeUnit) -> datetime:
        return calendar.shift(moment.replace(tzinfo=self.zone), count, unit).replace(tzinfo=None)

    def read(self) -> When:
        anchors = self.anchors
        years = range(
            anchors.first.year - YEARS_AROUND_THE_DATA,
            anchors.last.year + YEARS_AROUND_THE_DATA + 1,
        )
        self._turn_relative_words_into_moves()
        points = find_points(self.tokens, anchors.now, years)
        points = sorted([*points, *lone_days(self.tokens)], key=lambda point: point.first.start)
        stretches: list[Stretch] = []
        windows: list[Window] = []
        moments = []
        for start, end in pair_up(points):
            if start.has_date or (end and end.has_date):
                stretches += filter(None, [stretch_of(start, end, anchors)])
            elif start.has_clock and end and end.has_clock:
                since, until = clocks_of(start, end)
                windows.append((as_time(since), as_time(until)))
            elif start.has_clock:
                moments.append(start)
        for stretch in stretches:
            use(stretch.first.near(-1, "once", past=("mark",)))
        stretches = [self._part_of(stretch) for stretch in stretches]
        stretches += self._relative(stretches)
        for point in moments:
            is_hour = "minute" not in point.fields
            clock, length = clock_of(point), timedelta(hours=1) if is_hour else timedelta(minutes=1)
            if day := self._only_day(stretches):
                stretches = [s for s in stretches if s.is_moment]
                stretches.append(
                    Stretch(day + clock, day + clock + length, point.first, point.last, True)
                )
            else:
                windows.append(recurring.window_at(point, clock, length))
        for stretch in stretches:  # "Monday Oct 9" names one day, not every Monday
            if "day" in {name for point in points for name in point.fields}:
                use(stretch.first.near(-1, "once", past=("mark",)), stretch.last.near(1, "weekday", past=("mark",)) if stretch.last.after and stretch.last.after.get("mark") == "(" else None)
        stretches = self._moved(self._bounded(stretches))
        filters, doubt = recurring.read(self.tokens, windows, self.context, self.when.notes)
        self.when.doubt = anchors.doubt or doubt
        self.when.is_moment = bool(stretches) and all(stretch.is_moment for stretch in stretches)
        self.when.periods = self._combined(stretches, filters)
        return self.when

    def _turn_relative_words_into_moves(self) -> None:
        """In "the same month last year" and "vs last year", last year counts from the other date."""
        for token in unused(self.tokens, "rel", "last"):
            unit = token.near(1, "span", past=())
            move = token.get("rel") or (f"{unit.roles['span']}:-1" if unit else "")
            is_same = any(other.has("same") for other in self.tokens)
            if move.endswith(":-1") and is_same and move.startswith("year"):
                token.roles = {"move": move}
                use(unit if not token.has("rel") else None)

    def _only_day(self, stretches: list[Stretch]) -> datetime | None:
        """The one day that a time of day with no date can be on."""
        anchors = self.anchors
        earlier = [(p.start, p.end) for p in self.context.periods]
        for start, end in [(s.start, s.end) for s in stretches] or earlier[:1]:
            if start and end and end - start <= timedelta(hours=25):
                return calendar.floor(self.wall(to_instant(start, self.zone)), "day")
            if stretches:
                return None
        return (
            calendar.floor(anchors.first, "day")
            if anchors.first.date() == anchors.last.date()
            else None
        )

    def _part_of(self, whole: Stretch) -> Stretch:
        """ "The first week of March", "3월 마지막 날", "the week of March 4"."""
        if not (whole.start and whole.end):
            return whole
        opener = whole.first.near(-1, "from", past=("glue", "once"))
        before = (opener or whole.first).near(-1, "span", "length", "half", past=("glue", "once"))
        is_day = whole.end - whole.start <= timedelta(days=1)
        if (
            before
            and is_day
            and not before.near(
                -1, "first", "last", "ordinal", "per", "which", "direction", "ask", past=()
            )
        ):
            if before.get("span") == "week" or (opener and before.has("length")):
                length = length_of(before) if before.has("length") else Length(count=1, unit="week")
                start = whole.start if opener else calendar.floor(whole.start, "week")
                use(opener, before)
                return Stretch(
                    start, self.shifted(start, length.count, length.unit), before, whole.last
                )
        which = before.near(-1, "first", "last", "ordinal", past=()) if before else None
        if (
            not which
            and (which := whole.last.near(1, "first", "last", "ordinal"))
            and not which.text.isascii() | which.is_whole
        ):
            which = None
        elif not before or not which or which.start > whole.last.start:
            before = which and (
                which if which.has("length") else which.near(1, "span", "length", past=())
            )
        if not (which and before):
            return whole
        use(which, before)
        return Stretch(*self._nth(which, before, whole.start, whole.end), whole.first, whole.last)

    def _nth(
        self, which: Token, unit: Token, start: datetime, end: datetime
    ) -> tuple[datetime, datetime]:
        if unit.has("half"):
            middle = calendar.floor(start + (end - start) / 2, "day")
            return (start, middle) if which.has("first") else (middle, end)
        length = (
            length_of(unit)
            if unit.has("length")
            else Length(count=1, unit=cast(TimeUnit, unit.roles["span"]))
        )
        if which.has("last"):
            return self.shifted(end, -length.count, length.unit), end
        place = int(which.get("ordinal") or 1)
        since = self.shifted(start, (place - 1) * length.count, length.unit)
        return since, self.shifted(since, length.count, length.unit)

    def _relative(self, dated: list[Stretch]) -> list[Stretch]:
        found = []
        for token in unused(self.tokens, "last", "first", "this", "rel", "length", "that"):
            unit = (
                token if token.has("length") else token.near(1, "length", "span", "half", past=())
            )
            ends = None
            if token.has("rel"):
                week = calendar.floor(self.now, "week") + timedelta(
                    weeks=int(token.roles["rel"].split(":")[1])
                )
                ends = week, week + timedelta(weeks=1)
            elif token.has("that"):
                ends = None if dated else self._pointed_at(token, unit)
            elif token.has("last", "first", "this") and unit:
                ends = self._edge_of_data(token, unit)
            elif (
                token.has("length")
                and (ago := token.near(1, "ago", past=()))
                and not (dated or self.context.periods)
            ):
                length = length_of(token)
                start = calendar.floor(
                    self.shifted(self.now, -length.count, length.unit), length.unit
                )
                ends, unit = (start, self.shifted(start, 1, length.unit)), ago
            if ends:
                use(token, unit)
                found.append(Stretch(*ends, token, unit or token))
        return found

    def _edge_of_data(self, token: Token, unit: Token) -> tuple[datetime, datetime] | None:
        """ "Last week" is the calendar's. "The last 7 days" ends now, or where stale data does."""
        name = cast(TimeUnit, unit.get("span") or "day")
        of_the_data = any(other.has("data") for other in self.tokens) or token.text.lower() in (
            "final",
            "마지막",
        )
        has_article = token.before is not None and token.before.text.lower() == "the"
        is_rolling = (
            unit.has("length", "half")
            or has_article
            or token.text.lower() in ("past", "최근")
            or name in ("hour", "minute")
        )
        if token.has("this") or (token.has("last") and not is_rolling and not of_the_data):
            start = self.shifted(
                calendar.floor(self.now, name), 0 if token.has("this") else -1, name
            )
            return start, self.shifted(start, 1, name)
        if (
            not unit.has("length", "half")
            and any(t.has("cmp", "post", "op", "run") for t in self.tokens)
            and name == "day"
            and not of_the_data
        ):
            return None  # "the first day above 30" asks which day that was
        first, end = self.anchors.first, self.wall(self.data_end + self.step)
        is_whole_unit = (
            not unit.has("length", "half")
            and name not in ("hour", "minute")
            and (of_the_data or token.has("first"))
        )
        if is_whole_unit and name != "week":
            start = calendar.floor(first if token.has("first") else self.anchors.last, name)
            return start, self.shifted(start, 1, name)
        if token.has("first") or of_the_data or unit.has("half"):
            return self._nth(token, unit, first, end)
        start, _ = self._nth(token, unit, first, self.now)
        if start <= self.anchors.last and self.now - self.anchors.last < (self.now - start) / 2:
            return start, self.now
        self.when.notes.append(Message("assume.slid_back", last=Moment(self.data_end)))
        return self._nth(token, unit, first, end)

    def _earlier(self) -> tuple[datetime, datetime] | None:
        period = next((p for p in reversed(self.context.periods) if p.start and p.end), None)
        if not (period and period.start and period.end):
            return None
        return self.wall(to_instant(period.start, self.zone)), self.wall(
            to_instant(period.end, self.zone)
        )

    def _focus(self, unit: TimeUnit | None) -> tuple[datetime, datetime] | None:
        """What the last answer was about: the day it found, or else its period."""
        focus, earlier = self.context.focus, self._earlier()
        ends = (self.wall(focus.start), self.wall(focus.end)) if focus else earlier
        if not (ends and unit):
            return ends
        start = calendar.floor(ends[0], unit)
        end = self.shifted(start, 1, unit)
        return (start, end) if ends[1] <= end else None

    def _pointed_at(self, token: Token, unit: Token | None) -> tuple[datetime, datetime] | None:
        """ "That day". With no earlier answer to point at, the words are about this one's."""
        asks_for_one = (
            any(t.has("direction") and t.start < token.start for t in self.tokens)
            and not token.text.isascii()
        )
        if asks_for_one or (unit and unit.has("length")) or not (unit or token.text == "그때"):
            return None
        ends = self._focus(
            cast(TimeUnit, unit.roles["span"]) if unit and unit.has("span") else None
        )
        self.when.points_back |= bool(ends)
        return ends

    def _bounded(self, stretches: list[Stretch]) -> list[Stretch]:
        """Apply before, after, since and until."""
        befores, afters = (list(unused(self.tokens, role)) for role in ("before", "after"))
        if befores and afters and len(stretches) == 1:
            use(*befores, *afters, *unused(self.tokens, "since", "until"))
            pivot = stretches[0]
            return [
                Stretch(None, pivot.start, pivot.first, pivot.last),
                Stretch(pivot.start, None, pivot.first, pivot.last),
            ]
        found: list[Stretch] = []
        for stretch in stretches:
            roles = ("before", "after", "since", "until")
            prefix = stretch.first.near(-1, *roles, "from", past=("glue", "once"))
            prefix = prefix if prefix and not prefix.has("postfix") else None
            if prefix and (
                prefix.near(-1, "span", "length", past=())
                and prefix.has("back", "forward")
                and not prefix.near(-1, past=()).has("plural")
            ):  # type: ignore[union-attr]
                prefix = None  # "the day before March 5" is a move
            suffix = stretch.last.near(1, *roles)
            if suffix and suffix.has("all") and suffix.after and suffix.after.keys:
                suffix = None  # 전 지점 is "all stores"
            word = (
                suffix
                if suffix and (suffix.has("postfix") or suffix.text.lower().startswith("onward"))
                else None
            ) or prefix
            if word:
                use(word, prefix if prefix and prefix.has("from") else None)
                edge = stretch.start if stretch.is_moment else stretch.end
                if word.has("since") or (
                    word.has("from") and (stretch.is_moment or word.text.lower() != "from")
                ):
                    stretch.end = None
                elif word.has("after"):
                    stretch.start, stretch.end = edge, None
                elif not word.has("from"):
                    stretch.start, stretch.end = None, stretch.start if word.has("before") else edge
                stretch.is_moment = False
            last = found[-1] if found else None
            closes_last = (
                last
                and last.end is None
                and stretch.start is None
                and last.start
                and stretch.end
                and last.start < stretch.end
            )
            if last and closes_last:
                last.end = stretch.end
            else:
                found.append(stretch)
        return found

    def _moves(self) -> list[tuple[Token, float, TimeUnit]]:
        moves = []
        for token in unused(self.tokens, "move", "previous", "next", "length", "span"):
            other, count, unit = None, 0.0, ""
            if token.has("move"):
                unit, _, number = token.roles["move"].partition(":")
                count = float(number)
            elif token.has("previous", "next"):
                if other := token.near(1, "span", past=()):
                    unit, count = other.roles["span"], -1 if token.has("previous") else 1
            elif (other := token.near(1, "back", "forward", past=())) and not token.has(
                "plural"
            ) & token.has("span"):
                length = length_of(token) if token.has("length") else None
                unit = length.unit if length else token.roles["span"]
                count = (length.count if length else 1) * (-1 if other.has("back") else 1)
            if count:
                use(token, other)
                moves.append((token, count, cast(TimeUnit, unit)))
        return moves

    def _moved(self, stretches: list[Stretch]) -> list[Stretch]:
        """ "The month before" moves this question's period, or else the last question's."""
        for token, count, unit in self._moves():
            for same in unused(self.tokens, "same"):
                use(same, same.near(1, "span", "noun", past=()))
            own = stretches[-1] if stretches else None
            is_compared = any(unused(self.tokens, "compare"))
            ends = (own.start, own.end) if own else self._earlier()
            is_finer = (
                ends
                and ends[0]
                and ends[1]
                and self.shifted(ends[0], 1, unit) < ends[1] - timedelta(hours=1)
            )
            if not own and (not ends or is_finer):
                ends = self._focus(unit) or (None if ends else self._now_as(unit))
            if not (ends and ends[0] and ends[1]):
                token.used = False
                continue
            self.when.points_back |= not own
            moved = Stretch(
                self.shifted(ends[0], count, unit), self.shifted(ends[1], count, unit), token, token
            )
            base = own or Stretch(ends[0], ends[1], token, token)
            pair = sorted([base, moved], key=lambda s: s.start or datetime.min)
            stretches = [*stretches[:-1], *(pair if is_compared else [moved])]
        return stretches

    def _now_as(self, unit: TimeUnit) -> tuple[datetime, datetime] | None:
        if self.context.tags:
            return None
        start = calendar.floor(self.now, unit)
        return start, self.shifted(start, 1, unit)

    def _combined(self, stretches: list[Stretch], filters: list[Period]) -> list[Period]:
        for stretch in stretches:  # "Monday Oct 9", "6월 5일 하루 동안"
            for token in (
                stretch.first.near(-1, "weekday", "length"),
                stretch.last.near(1, "length", past=("glue",)),
            ):
                use(
                    token
                    if token and token.get("length") in ("day:1", "month:1", "year:1", "week:1")
                    else None
                )
        found = []
        for stretch, rule in product(stretches or [None], filters or [Period()]):
            start, end = (stretch.start, stretch.end) if stretch else (None, None)
            day = (
                self._only_day([stretch] if stretch else [])
                if rule.clock_from or rule.clock_to
                else None
            )
            if day and rule.clock_from and rule.clock_to and not rule.weekdays:
                # On one day, a night shift runs into the next morning.
                start, end = (
                    datetime.combine(day, rule.clock_from),
                    datetime.combine(day, rule.clock_to),
                )
                end += timedelta(days=1) * (end <= start)
                rule = Period()
            elif rule.weekdays and start and end and end - start <= timedelta(days=1):
                rule = rule.model_copy(update={"weekdays": ()})
            ends = {
                "start": start and start.replace(tzinfo=self.zone),
                "end": end and end.replace(tzinfo=self.zone),
            }
            found.append(rule.model_copy(update=ends))
        return [period for period in dict.fromkeys(found) if period != Period()]


def read_when(tokens: list[Token], tables: list[Table], context: Context, zone: ZoneInfo) -> When:
    try:
        return _Reader(tokens, tables, context, zone).read()
    except (OverflowError, ValueError):  # such as "the last million years"
        return When(doubt=Doubt(Message("clarify.no_such_date"), {}, 0, 0))
