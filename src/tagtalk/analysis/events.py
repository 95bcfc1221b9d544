"""A series' stretches of one kind, as events with a start, an end and a duration."""

from dataclasses import dataclass, replace

from tagtalk.analysis import gaps, sampling, stretches
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.stretches import Flags, Stretches, Times
from tagtalk.domain import calendar
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Period
from tagtalk.domain.times import SECOND, Span, nominal


@dataclass(frozen=True)
class Totals:
    samples: int
    duration: int
    share: float  # percent


@dataclass(frozen=True)
class Events:
    series: Series
    period: Period
    span: Span
    found: Stretches
    durations: Times
    totals: Totals
    observed: int  # the samples among which they were looked for
    is_regular: bool
    query: str
    slots: tuple[Slot, ...] = ()
    dropped: int = 0  # events that still count, but are no longer in `found`
    dropped_duration: int = 0

    def __len__(self) -> int:
        return len(self.found) + self.dropped

    @property
    def average_duration(self) -> float:
        return (int(self.durations.sum()) + self.dropped_duration) / len(self)

    def only(self, keep: Flags | Times) -> "Events":
        return replace(self, found=self.found.where(keep), durations=self.durations[keep])


def find(job: Job, series: Series, period: Period) -> Events | None:
    """None if there are no samples to look among."""
    kind, step = job.request.run or "cond", series.step or SECOND
    # A tag that stops early is missing from then on, but a state stays as it was.
    lasts = kind == "gap" or (series.tag and series.tag.is_state)
    span = job.span(Series(series.table, None) if lasts else series, period)
    selection = sampling.marked(job, series, period, span)
    windows = calendar.windows(span, period, job.zone)
    seen = stretches.survey(sampling.batches(job, selection), step, (kind,))
    query = job.reader.queries[-1]
    is_regular = kind == "dup" or sampling.is_regular(job, series, span, seen)
    is_held = kind == "cond" and not is_regular and span.start < span.end
    if is_held:
        seen = stretches.survey(sampling.held(job, selection, windows), step, (kind,))
    observed = sum(row["count"] for row in job.aggregate(population(job, series, period, span), ()))
    if not (seen and windows and (observed or is_held or kind == "gap")):
        return None
    found = seen.found[kind]
    if kind == "gap":
        found = gaps.find(job, series, span, seen)
        if calendar.is_recurring(period):
            found = gaps.within(found, step, windows)
        durations = found.samples * step
    else:
        # Where values are logged on change, each holds until the next.
        durations = found.instants * step if is_regular else found.after - found.start
    if job.request.lasting:
        lengths = found.after - found.start if kind == "gap" else durations
        keep = lengths > nominal(job.request.lasting)
        found, durations = found.where(keep), durations[keep]
    samples, duration = int(found.samples.sum()), int(durations.sum())
    if is_held:
        share = (
            duration / sum(max(0, w.end - max(w.start, seen.first)) for w in windows)
            if duration
            else 0
        )
    else:
        share = samples / (observed + samples * (kind == "gap")) if samples else 0
    totals = Totals(samples, duration, 100 * share)
    return Events(series, period, span, found, durations, totals, observed, is_regular, query)


def population(job: Job, series: Series, period: Period, span: Span) -> Selection:
    """The samples that a share is of: those of the period, before the tests that make an event."""
    request = job.request
    is_own_test = request.run == "cond" and not (request.conditions or request.labels)
    if request.run == "gap" or (request.run == "cond" and not request.conditions):
        series = replace(series, labels=series.splitting_labels)
    if request.run == "gap" or is_own_test:
        period = period.model_copy(update={"when": None})
    return job.amended(conditions=(), labels=()).selection(series, period, span)
