"""Whether a date in prose is the date of a figure, or of anything in the record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal
from zoneinfo import ZoneInfo

from tagtalk.analyst.guards.figures import Figure, Setting
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.tool_text import rows_shown
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain import calendar
from tagtalk.domain.request import Period
from tagtalk.domain.result import Value
from tagtalk.domain.times import DAY, NOMINAL, SECOND, Span, to_datetime, to_instant

# "wider": the figure's time lies within the date, as a day's average lies within its month.
Fit = Literal["exact", "wider"] | None


def fit(date: Date, figure: Figure) -> Fit:
    fact, setting, zone = figure.fact, figure.setting, figure.finding.job.zone
    data = _extent(figure.finding)
    spans = (
        [fact.period] if fact.period else list(setting.spans) or _asked(figure.finding) or [data]
    )
    is_instant = fact.time is not None or ("reading" in figure.kinds and not figure.is_one_of_many)
    is_instant |= fact.statistic == "value" or fact.unit in NOMINAL or "forecast" in figure.kinds
    found: Fit = None
    for moment in setting.moments:
        if date.holds(to_datetime(moment.instant, zone)):
            is_as_fine = NOMINAL[date.unit] <= max(NOMINAL[moment.precision], NOMINAL["hour"])
            is_coarse = NOMINAL[moment.precision] > NOMINAL["week"] >= NOMINAL[date.unit]
            is_group = figure.finding.sql and date.unit in ("day", "month") and figure.is_cell
            if is_instant or date.edge or is_group or (is_as_fine and not is_coarse):
                return "exact"
            found = None if is_coarse else "wider"
    if fact.time is not None and date.holds(to_datetime(fact.time, zone)):
        return "exact"
    if any(_is_the_span(date, span, data, zone) for span in spans):
        return "exact"
    if "change" in figure.kinds:  # it is of both of the periods that it compares
        either = replace(date, edge=None)
        if any(_is_the_span(d, span, data, zone) for span in setting.spans for d in (date, either)):
            return "exact"
    if _is_a_cycle(date, setting.cycles):
        return "exact"
    if any(_is_a_cycle(date, list(_cycles(period))) for period in figure.finding.job.periods):
        return "exact"
    outer = _asked(figure.finding) or [data]
    if any(_is_the_span(date, span, data, zone) for span in outer):
        is_own = any(one.start <= span.start < one.end for one in outer for span in spans)
        if len(outer) == 1 and is_own:
            return "wider" if figure.is_one_of_many else "exact"
    ends = [(to_datetime(span.start, zone), to_datetime(span.end - 1, zone)) for span in spans]
    is_within = any(date.holds(first) and date.holds(last) for first, last in ends)
    return "wider" if is_within and not date.edge and "weekday" not in date.fields else found


def holds_every_event(date: Date, figure: Figure) -> bool:
    """A month's count of events is also that of the day on which they all fell."""
    tables, zone = figure.finding.result.tables, figure.finding.job.zone
    events = [Setting().including(row).moments for table in tables for row in table.rows]
    is_whole = bool(events) and not any(table.truncated for table in tables)
    if not is_whole or NOMINAL[date.unit] > DAY or "share" in figure.fact.statistic:
        return False
    return all(any(date.holds(to_datetime(x.instant, zone)) for x in event) for event in events)


def _is_the_span(date: Date, span: Span, data: Span, zone: ZoneInfo) -> bool:
    first, last = to_datetime(span.start, zone), to_datetime(span.end - 1, zone)
    if date.edge == "start":
        before = to_datetime(span.start - 1, zone)  # "after March 5" starts on March 6
        return date.holds(first) or (date.is_after and date.holds(before))
    if date.edge == "end":
        return date.holds(last) or date.holds(to_datetime(span.end, zone))
    if not (date.holds(first) and date.holds(last)):
        return False
    start = calendar.floor(first, date.unit)
    whole = Span(to_instant(start, zone), to_instant(calendar.shift(start, 1, date.unit), zone))
    covers = (
        span.start <= max(whole.start, data.start) and span.end >= min(whole.end, data.end) - SECOND
    )
    return covers and span.end <= whole.end


def _is_a_cycle(date: Date, cycles: Sequence[tuple[str, int]]) -> bool:
    said = {(name, value) for name, value in date.fields.items() if value or name != "minute"}
    if date.edge == "end" and said and said <= {("hour", (hour + 1) % 24) for _, hour in cycles}:
        return True  # "14:00 to 15:00" is the hour 14
    return said <= set(cycles)


def _cycles(period: Period) -> Iterator[tuple[str, int]]:
    yield from (("weekday", day) for day in period.weekdays)
    yield from (("month", month) for month in period.months)
    for clock in filter(None, (period.clock_from, period.clock_to)):
        yield from (("hour", clock.hour), ("minute", clock.minute))


def _extent(finding: Finding) -> Span:
    owners = [tags[0] if len(tags) == 1 else table for table, tags in finding.job.tags.items()]
    return Span(
        min((owner.first or 0 for owner in owners), default=0),
        max((owner.last or 0 for owner in owners), default=0) + 1,
    )


def _asked(finding: Finding) -> list[Span]:
    """The request's periods, before they were cut to the data."""
    data, zone = _extent(finding), finding.job.zone
    return [
        Span(
            to_instant(period.start, zone) if period.start else data.start,
            to_instant(period.end, zone) if period.end else data.end,
        )
        for period in finding.job.request.periods
    ]


class Timeline:
    """Every time that the question, the catalog or a tool has put before the model."""

    def __init__(self, turn: Turn, findings: list[Finding]) -> None:
        asked = turn.question
        self._instants = {(to_instant(asked.context.now, turn.zone), turn.zone)}
        self._cycles: set[tuple[str, int]] = set()
        self._spans: list[tuple[Span, ZoneInfo]] = []
        for table in turn.catalog.tables:
            self._add(Span(table.first or 0, (table.last or 0) + 1), turn.zone)
        self._add_periods(asked.plan.slots.periods, turn.zone)
        for finding in findings:
            result, zone = finding.result, finding.job.zone
            told: list[Value] = [*result.lines, *result.warnings, *result.assumptions]
            for shown in result.tables:
                told += shown.rows[: len(rows_shown(shown, finding.voice))]
            setting = Setting().including([*told, *finding.adjustments])
            self._instants |= {(moment.instant, zone) for moment in setting.moments}
            self._cycles |= set(setting.cycles)
            for span in (*setting.spans, *filter(None, (f.period for f in result.facts))):
                self._add(span, zone)
            self._add_periods(finding.job.request.periods, zone)

    def _add(self, span: Span, zone: ZoneInfo) -> None:
        self._instants |= {(time, zone) for time in (span.start, span.end - 1, span.end)}
        self._spans.append((span, zone))

    def _add_periods(self, periods: Sequence[Period], zone: ZoneInfo) -> None:
        for period in periods:
            self._cycles |= set(_cycles(period))
            ends = [to_instant(time, zone) for time in (period.start, period.end) if time]
            self._instants |= {(end - back, zone) for end in ends for back in (0, 1)}

    def knows(self, date: Date) -> bool:
        if date.fields.keys() == {"weekday"} or _is_a_cycle(date, list(self._cycles)):
            return True
        if any(date.holds(to_datetime(instant, zone)) for instant, zone in self._instants):
            return True
        # A month or a year may be spoken of if there is data in it.
        return NOMINAL[date.unit] > NOMINAL["week"] and any(
            date.holds(to_datetime(instant, zone))
            for span, zone in self._spans
            for instant in range(span.start, span.end, 28 * DAY)
        )
