"""Lines up several series, so that they can be correlated or plotted against each other."""

from dataclasses import replace
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from tagtalk.analysis.groups import MOST_GROUPS, time_keys
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Length, Period, TimeUnit
from tagtalk.domain.times import NOMINAL, SECOND, Span

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MOST_KEPT = 25  # series, of up to 8 MB each: as many as are ever correlated all with all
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


class _Means(NamedTuple):
    times: "NDArray[np.int64]"
    means: "NDArray[np.float64]"
    query: str


class Lining:
    """Lines series up. One that is in many pairs is read only once."""

    def __init__(self, job: Job) -> None:
        self.query = ""  # the one that read the latest line-up's last series
        self._job = job
        self._means = lru_cache(MOST_KEPT)(self._read)

    def up(self, every: list[Series], period: Period | None = None) -> "list[NDArray[np.float64]]":
        """Each series' means in the buckets that all of them have."""
        import numpy as np

        length = common_length(self._job, every, period)
        # The table's span, so that a bucket is not cut short where only one of them starts or ends.
        span = self._job.span(Series(every[0].table, None), period)
        found = [self._means(series, period, span, length) for series in every]
        self.query = found[-1].query
        if all(np.array_equal(one.times, found[0].times) for one in found):
            return [one.means for one in found]
        shared = reduce(partial(np.intersect1d, assume_unique=True), (one.times for one in found))
        return [one.means[np.searchsorted(one.times, shared)] for one in found]

    def _read(self, series: Series, period: Period | None, span: Span, length: Length) -> _Means:
        selection = self._job.selection(series, period, span)
        found = self._job.reader.aggregate(selection, ("mean",), (length,))
        times = found["key0"].to_numpy()
        order = times.argsort(kind="stable")  # which is quick on runs that are in order already
        return _Means(times[order], found["mean"].to_numpy()[order], self._job.reader.queries[-1])


def some_rows(job: Job, every: list[Series], most: int) -> tuple[list[list[float]], int]:
    """A column of values per series, evenly thinned to at most `most`; and how many there were."""
    selection = same_rows(job, every)
    if selection is None:
        whole = Lining(job).up(every)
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
