"""Reads a series around a period, in buckets if there is more than memory should hold."""

from dataclasses import dataclass, field

import numpy as np

from tagtalk.analysis import groups
from tagtalk.analysis.anomaly.events import Event, Readings
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import SECOND, WEEK, Span, nominal

MOST_READINGS = 60_000


@dataclass(frozen=True)
class History:
    readings: Readings
    samples: int
    bucket: int | None = None
    extreme_times: dict[str, np.ndarray] = field(default_factory=dict)

    def exact_time(self, event: Event) -> int:
        """When the event's extreme reading was taken, rather than when its bucket starts."""
        at = np.searchsorted(self.readings.times, event.at)
        for name, extremes in (("max_time", self.readings.high), ("min_time", self.readings.low)):
            if self.bucket and extremes[at] == event.value:
                return int(self.extreme_times[name][at])
        return event.at


def around(job: Job, series: Series, period: Period) -> Span:
    """The period with enough on each side to know what is usual: five weeks, if samples allow."""
    span, extent, step = job.span(series, period), series.extent, series.step or SECOND
    margin = max(2 * (span.end - span.start), min(5 * WEEK, 20_000 * step), 500 * step)
    return Span(max(span.start - margin, extent.start), min(span.end + margin, extent.end))


def read(job: Job, series: Series, period: Period, span: Span) -> History | None:
    selection = job.selection(series, period, span)
    whole = job.aggregate(selection, ("first_time", "last_time"))
    if not whole:
        return None
    count = whole[0]["count"]
    if count <= MOST_READINGS:
        times, values = map(np.concatenate, zip(*job.samples(series, period, span), strict=True))
        distinct, starts, repeats = np.unique(times, return_index=True, return_counts=True)
        mean = np.add.reduceat(values, starts) / repeats
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        return History(Readings(distinct, mean, low, high), count)
    bucket = _bucket(Span(whole[0]["first_time"], whole[0]["last_time"] + 1), series.step or 1)
    measures = ("mean", "min", "max", "min_time", "max_time")
    found = job.reader.aggregate(selection, measures, (bucket,)).sort_by("key0")
    readings = Readings(*(found[name].to_numpy() for name in ("key0", "mean", "min", "max")))
    extreme_times = {name: found[name].to_numpy() for name in ("min_time", "max_time")}
    return History(readings, count, nominal(bucket), extreme_times)


def _bucket(span: Span, step: int) -> Length:
    """Round lengths line up with the days. A waveform's fractions of a second need not."""
    width = (span.end - span.start) // MOST_READINGS + 1
    if width < SECOND // 4:
        return Length(count=-(-width // step) * step / SECOND, unit="second")
    return groups.round_length(span, MOST_READINGS)
