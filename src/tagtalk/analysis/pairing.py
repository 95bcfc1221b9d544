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
        is_dense = series.tag and series.table.is_filled_by(series.tag)
        if (series.table, series.labels) != (first.table, first.labels) or not is_dense:
            return None
    tags = tuple(series.tag for series in every if series.tag)
    return replace(job.selection(first, period), tags=tags)


def _asked_length(job: Job) -> Length | None:
    return next((key for key in time_keys(job.request) if isinstance(key, Length)), None)


def _common_length(job: Job, every: list[Series], period: Period | None = None) -> Length:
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
    samples: int
    query: str


class LinedUp(NamedTuple):
    columns: "list[NDArray[np.float64]]"
    length: Length | None  # of the buckets; None if samples were matched by their own times
    query: str  # the one that read the last series


class Lining:
    """Lines series up. One that is in many pairs is read only once."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._means = lru_cache(MOST_KEPT)(self._read)

    def up(self, every: list[Series], period: Period | None = None) -> LinedUp:
        """Each series' means in the buckets, or at the times, that all of them have."""
        length = _common_length(self._job, every, period)
        # The table's span, so that a bucket is not cut short where only one of them starts or ends.
        span = self._job.span(Series(every[0].table, None), period)
        found = [self._means(series, period, span, length) for series in every]
        # A logger that writes its tags together, at 08:00:00 and then at 08:00:59, puts two samples
        # in one minute. They are still pairs, as they would be in the rows of a wide table.
        is_crowded = any(len(one.times) < one.samples for one in found)
        is_alike = len({series.step for series in every}) == 1 and not _asked_length(self._job)
        if is_crowded and is_alike and all(0 < one.samples <= MOST_GROUPS for one in found):
            exact = [self._means(series, period, span, None) for series in every]
            columns = _shared(exact)
            if all(2 * len(columns[0]) >= len(one.times) for one in exact):
                return LinedUp(columns, None, exact[-1].query)
        return LinedUp(_shared(found), length, found[-1].query)

    def _read(
        self, series: Series, period: Period | None, span: Span, length: Length | None
    ) -> _Means:
        import numpy as np

        job = self._job
        if length is None:
            every, values = map(
                np.concatenate, zip(*job.samples(series, period, span), strict=True)
            )
            times, starts, counts = np.unique(every, return_index=True, return_counts=True)
            means = np.add.reduceat(values, starts) / counts
            return _Means(times, means, len(every), job.reader.queries[-1])
        found = job.reader.aggregate(job.selection(series, period, span), ("mean",), (length,))
        times, means, counts = (found[name].to_numpy() for name in ("key0", "mean", "count"))
        order = times.argsort(kind="stable")  # which is quick on runs that are in order already
        return _Means(times[order], means[order], int(counts.sum()), job.reader.queries[-1])


def _shared(found: list[_Means]) -> "list[NDArray[np.float64]]":
    import numpy as np

    if all(np.array_equal(one.times, found[0].times) for one in found):
        return [one.means for one in found]
    shared = reduce(partial(np.intersect1d, assume_unique=True), (one.times for one in found))
    return [one.means[np.searchsorted(one.times, shared)] for one in found]


def some_rows(job: Job, every: list[Series], most: int) -> tuple[list[list[float]], int]:
    """A column of values per series, evenly thinned to at most `most`; and how many there were."""
    selection = same_rows(job, every)
    if selection is None:
        whole = Lining(job).up(every).columns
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
