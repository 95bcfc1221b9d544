"""Lines up several series, so that they can be correlated or plotted against each other."""

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from tagtalk.analysis.groups import MOST_GROUPS, time_keys
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.times import NOMINAL, SECOND

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CALENDAR_UNITS: tuple[TimeUnit, ...] = ("day", "week", "month", "quarter", "year")


def candidates(job: Job) -> list[Series]:
    """The series asked about. Stations or machines are pooled unless they are being compared."""
    every = [
        series
        for table, tags in job.tags.items()
        for series in job.split(table, tags, job.compared_labels(table))
        if series.tag
    ]
    if not every:
        raise job.no_data(job.first_series)
    return every


def same_rows(job: Job, every: list[Series], period: Period | None = None) -> Selection | None:
    """Their selection, if they are columns of the same rows and so need no lining up."""
    first = every[0]
    scales = {(s.scale, s.offset) for s in map(job.selection, every)}
    if first.table.is_long or _asked_length(job) or len(scales) > 1:
        return None
    for series in every:
        is_dense = series.tag and series.tag.count * 2 >= series.table.rows
        if (series.table, series.labels) != (first.table, first.labels) or not is_dense:
            return None
    tags = tuple(series.tag for series in every if series.tag)
    return replace(job.selection(first, period), tags=tags)


def _asked_length(job: Job) -> Length | None:
    return next((key for key in time_keys(job.request) if isinstance(key, Length)), None)


def common_length(job: Job, every: list[Series], period: Period | None = None) -> Length:
    """The buckets in which every one of them has a sample: those of the slowest."""
    span = job.span(every[0], period)
    step = max(*(series.step or SECOND for series in every), (span.end - span.start) // MOST_GROUPS)
    # Days and months vary in length, so only the calendar keeps one sample in each bucket.
    calendar = (u for u in _CALENDAR_UNITS if abs(step - NOMINAL[u]) <= NOMINAL[u] / 14)
    unit = next(calendar, None)
    fitting = Length(count=1, unit=unit) if unit else Length(count=step / SECOND, unit="second")
    return _asked_length(job) or fitting


def lined_up(
    job: Job, every: list[Series], period: Period | None = None
) -> "list[NDArray[np.float64]]":
    """Each series' means in the buckets that all of them have."""
    import numpy as np

    length = common_length(job, every, period)
    # The table's span, so that a bucket is not cut short where only one of them starts or ends.
    span = job.span(Series(every[0].table, None), period)
    found = [
        job.reader.aggregate(job.selection(series, period, span), ("mean",), (length,)).sort_by(
            "key0"
        )
        for series in every
    ]
    times = [part["key0"].to_numpy() for part in found]
    shared = reduce(np.intersect1d, times)
    return [
        part["mean"].to_numpy()[np.isin(own, shared)]
        for part, own in zip(found, times, strict=True)
    ]


def some_rows(job: Job, every: list[Series], most: int) -> tuple[list[list[float]], int]:
    """A column of values per series, evenly thinned to at most `most`; and how many there were."""
    selection = same_rows(job, every)
    if selection is None:
        whole = lined_up(job, every)
        stride = -(-len(whole[0]) // most) or 1
        return [values[::stride].tolist() for values in whole], len(whole[0])
    at_most = min((row["count"] for row in job.aggregate(selection, ())), default=0)
    stride, total = -(-at_most // most) or 1, 0
    columns: list[list[float]] = [[] for _ in every]
    for batch in job.reader.scan(selection):
        for i, column in enumerate(columns):
            column += batch[f"value{i}"].to_numpy()[-total % stride :: stride].tolist()
        total += len(batch)
    return columns, total
