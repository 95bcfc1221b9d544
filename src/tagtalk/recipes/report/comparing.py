"""What a period is compared with, and how each series moved."""

import math
from dataclasses import dataclass
from datetime import datetime

from tagtalk.analysis import phrases
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import calendar, units
from tagtalk.domain.request import Period, TimeUnit
from tagtalk.domain.result import Fact, Message, Value
from tagtalk.domain.times import DAY, WEEK, Span, to_datetime, to_instant
from tagtalk.recipes.report.study import MOST_ROWS, Study, Summary, summarise
from tagtalk.recipes.report.totals import total_of

LEAST_PROBED = 1.0  # standard deviations
ALIKE_COVERAGE = 0.95  # totals are compared only where both periods are at least this full


@dataclass(frozen=True)
class Move:
    """A series' average, or its total, in two periods."""

    before: Fact
    after: Fact
    size: float  # the averages' distance, in standard deviations

    @property
    def difference(self) -> Fact:
        unit = "%p" if self.after.unit == "%" else self.after.unit
        return self._derived("difference", self.after.value - self.before.value, unit)

    @property
    def percent(self) -> Fact | None:
        """A percentage of zero, across zero, or of degrees Celsius means nothing."""
        unit = units.unit_named(self.after.unit)
        if self.before.value <= 0 or self.after.value < 0 or (unit and unit.offset):
            return None
        percent = 100 * (self.after.value / self.before.value - 1)
        return self._derived("percent change", round(percent, 2) or percent, "%")

    def _derived(self, statistic: str, value: float, unit: str | None) -> Fact:
        after = self.after
        return Fact(
            value, statistic, unit, after.tag, after.table, after.labels, after.period,
            rows=after.rows, query=after.query,
        )  # fmt: skip


@dataclass(frozen=True)
class Comparison:
    before: Value  # the names of the two periods
    after: Value
    is_of_halves: bool
    moves: dict[Series, Move]  # also of stations taken together, as a series with no labels


def previous(period: Period, job: Job) -> Period | None:
    """The month before a month, the week before a week: as long on the calendar, and adjoining."""
    if period.start is None:
        return None
    start = to_datetime(to_instant(period.start, job.zone), job.zone)
    last = to_instant(period.end, job.zone) if period.end else job.whole_span(period).end
    end = to_datetime(last, job.zone)

    def are_whole(unit: TimeUnit) -> bool:
        return all(calendar.floor(moment, unit) == moment for moment in (start, end))

    if are_whole("month"):
        months = 12 * (end.year - start.year) + end.month - start.month
        since = calendar.shift(start, -months, "month")
    elif are_whole("day"):
        since = calendar.shift(start, (start.date() - end.date()).days, "day")
    else:
        since = to_datetime(2 * to_instant(start, job.zone) - last, job.zone)
    return period.model_copy(update={"start": since, "end": start})


def compare(study: Study) -> Comparison | None:
    """With the previous period. Where that has no data, the second half with the first."""
    job, periods = study.job, study.wanted.periods
    earlier = periods[0] if len(periods) > 1 else previous(job.period, job)
    if study.wanted.against_year_before and job.period.start:
        ends = {name: getattr(job.period, name) for name in ("start", "end")}
        ends["end"] = ends["end"] or to_datetime(study.report.span.microsecond_end, job.zone)
        earlier = job.period.model_copy(
            update={k: calendar.shift(x, -1, "year") for k, x in ends.items()}
        )
    if earlier and (found := _between(study, earlier, job.period, is_of_halves=False)):
        return found
    if earlier:
        study.report.warnings.append(Message("report.no_previous", period=_name(job, earlier)))
    return _between(study, *_halves(job, study.report.span), is_of_halves=True)


def _halves(job: Job, span: Span) -> tuple[Period, Period]:
    start, middle, end = span.start, (span.start + span.end) // 2, span.microsecond_end
    if end - start >= 2 * WEEK:  # whole days read better, and hold whole daily cycles
        start, middle = (calendar.day_of(at, job.zone).start for at in (start, middle + DAY // 2))
        end = calendar.day_of(span.end - 1, job.zone).end
        asked = job.period
        start = max(start, to_instant(asked.start, job.zone)) if asked.start else start
        end = min(end, to_instant(asked.end, job.zone)) if asked.end else end
    ends: list[datetime] = [to_datetime(at, job.zone) for at in (start, middle, end)]
    return (
        job.period.model_copy(update={"start": ends[0], "end": ends[1]}),
        job.period.model_copy(update={"start": ends[1], "end": ends[2]}),
    )


def _name(job: Job, period: Period) -> Value:
    return phrases.period(period, job.zone)


def _between(study: Study, first: Period, second: Period, is_of_halves: bool) -> Comparison | None:
    job = study.job
    before_job, after_job = job.amended(periods=(first,)), job.amended(periods=(second,))
    before = summarise(before_job)
    after = summarise(after_job) if is_of_halves else dict(study.summaries)
    if any(series.labels for series in after):
        before |= summarise(before_job, pooled=True)
        after |= summarise(after_job, pooled=True)
    moves = {
        series: _move(study, before[series], one, is_of_halves)
        for series, one in after.items()
        if series in before and series.tag and not series.tag.states
    }
    if not moves:
        return None
    if is_of_halves:
        return Comparison(Message("report.first_half"), Message("report.second_half"), True, moves)
    old, new = next((before[series], after[series]) for series in moves)
    if old.series.tag and old.series.tag.is_periodic and _coverage(old) < _coverage(new) / 2:
        study.report.warnings.append(Message("report.thin_previous", period=_name(job, first)))
    return Comparison(_name(job, first), _name(job, second), False, moves)


def _move(study: Study, before: Summary, after: Summary, is_of_halves: bool) -> Move:
    spread = math.hypot(before["std"] or 0, after["std"] or 0) / math.sqrt(2)
    distance = abs(after["mean"] - before["mean"])
    size = distance / spread if spread else math.inf if distance else 0
    # Of thousands, only those that moved are worth a look at their samples.
    nature = (
        study.nature(after.series)
        if size >= LEAST_PROBED or len(study.summaries) <= MOST_ROWS
        else "level"
    )
    is_fair = not is_of_halves and min(_coverage(before), _coverage(after)) >= ALIKE_COVERAGE
    if nature == "counter" and (a := total_of(study, before)) and (b := total_of(study, after)):
        # A meter always reads more than it did, so its average says nothing.
        return Move(a, b, abs(b.value - a.value) / max(a.value, b.value, 1e-300) if is_fair else 0)
    statistic = "sum" if nature == "amount" and is_fair else "mean"
    return Move(before.fact(statistic), after.fact(statistic), size)


def _coverage(one: Summary) -> float:
    """How much of its period lies between a series' first sample and its last."""
    period, zone = one.job.period, one.job.zone
    if not (period.start and period.end):
        return 1.0
    length = to_instant(period.end, zone) - to_instant(period.start, zone)
    return float((one["last_time"] - one["first_time"] + (one.series.step or 0)) / length)
