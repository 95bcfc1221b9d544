"""Decides a forecast's step and horizon, and reads the history at that step."""

import math
from dataclasses import dataclass, replace
from datetime import UTC

import numpy as np

from tagtalk.analysis import figures, groups, totals
from tagtalk.analysis.forecast.grid import MONTH, Grid, Instants, Regular, regularise, round_step
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import calendar
from tagtalk.domain.request import CALENDAR_GROUPS, Length, Period, Request, TimeUnit
from tagtalk.domain.result import MOST_ROWS, CannotAnswer, Message
from tagtalk.domain.times import (
    DAY,
    HOUR,
    MINUTE,
    NOMINAL,
    SECOND,
    WEEK,
    Span,
    nominal,
    to_datetime,
    to_instant,
)

MOST_POINTS = 26_400  # three years of hours
STATISTICS = ("mean", "sum", "min", "max", "count")
COMPLETE = 0.9  # a bucket with less of its time or its samples would give a biased figure
_DEFAULT_HORIZONS = (
    (SECOND // 10, SECOND),
    (30 * SECOND, 10 * MINUTE),
    (HOUR, DAY),
    (12 * HOUR, WEEK),
    (DAY, 2 * WEEK),
    (2 * WEEK, 8 * WEEK),
)


@dataclass(frozen=True)
class History:
    regular: Regular
    span: Span  # of the samples used
    statistic: str | None  # what each step holds, unless it is simply a sample
    times: Instants  # to forecast
    cut_at_gap: bool = False


def read(job: Job, series: Series) -> History:
    period, target = _history_and_target(job, series)
    whole = job.aggregate(job.selection(series, period), ("first_time", "last_time"))
    if not whole:
        raise job.no_data(series, period)
    data = Span(whole[0]["first_time"], whole[0]["last_time"] + 1)
    own = round_step(series.step or SECOND)
    bucket = _asked_bucket(job.request)
    if bucket and _width(bucket) < own:
        raise CannotAnswer("clarify", Message("forecast.too_fine", step=step_in_words(own)))
    statistic: str = next((name for name in job.request.stats if name in STATISTICS), "mean")
    is_clocked = _is_clocked(job, series, period, data, own)
    if not bucket and (statistic == "count" or not is_clocked):
        # Samples come when they like, so take steps long enough to hold a few each.
        bucket = groups.round_length(data, max(whole[0]["count"] // 2, 1))
    elif not bucket and job.request.pooled:
        bucket = _as_length(own)
    step = _width(bucket) if bucket else own
    end = _end(job, data, step, target)
    if end - data.end > MOST_ROWS * step:
        if _asked_bucket(job.request):
            raise CannotAnswer("clarify", Message("forecast.too_many_steps", most=MOST_ROWS))
        bucket = groups.round_length(Span(data.end, end), MOST_ROWS)
        step = _width(bucket)
    recent = Span(max(data.start, data.end - MOST_POINTS * step), data.end)
    if bucket:
        regular = _in_buckets(job, series, period, recent, bucket, statistic, is_clocked)
    else:
        regular = _as_sampled(job, series, period, recent, step)
    if bucket and statistic == "sum" and totals.is_rate(job, series):
        values, statistic = regular.values * figures.integral_of(job, series)[1], "integral"
        regular = replace(regular, values=values)
    grid = regular.grid
    # A bucket is named by its start, and one that the data stops short in is forecast too.
    last = math.floor((end - grid.origin) / step + 0.1)
    if not bucket:
        last = math.ceil((end - data.end) / step - 0.1)
    elif not target:
        last = math.ceil((end - data.end) / step - 0.1) + (grid.instant(1) < data.end)
    times = grid.instants(range(1, max(last, 1) + 1))
    if target:
        times = times[(times >= target.start) & (times < target.end)] if last else times
        times = times if times.size else grid.instants([max(last, 1)])
    kept = _after_last_long_gap(regular, int(grid.slots(times)[-1]))
    span = Span(max(grid.instant(1 - len(kept.values)), recent.start), data.end)
    return History(kept, span, statistic if bucket else None, times, kept is not regular)


def step_in_words(step: int) -> Message:
    length = _as_length(step)
    return Message(f"length.{length.unit}", count=length.count)


def _as_length(step: int) -> Length:
    if step % MONTH == 0:
        return Length(count=step // MONTH, unit="month")
    units: tuple[TimeUnit, ...] = ("week", "day", "hour", "minute", "second")
    unit = next((unit for unit in units if step % NOMINAL[unit] == 0), units[-1])
    return Length(count=step / NOMINAL[unit], unit=unit)


def _is_clocked(job: Job, series: Series, period: Period, data: Span, step: int) -> bool:
    """Whether most of the latest samples are a step apart, unlike events or logging on change."""
    latest = Span(max(data.start, data.end - 2000 * step), data.end)
    waits = np.concatenate([np.diff(times) for times, _ in job.samples(series, period, latest)])
    waits = waits[waits > 0]
    return bool(np.sum(np.abs(waits - step) <= step / 4) >= 0.5 * len(waits))


def _history_and_target(job: Job, series: Series) -> tuple[Period, Span | None]:
    """A period that reaches past the data says what to forecast; any other, what to learn from."""
    period, after = job.period, series.extent.end + (series.step or 0)
    start = to_instant(period.start, job.zone) if period.start else None
    end = to_instant(period.end, job.zone) if period.end else None
    is_ahead = start is not None and start >= series.extent.end
    if not is_ahead and (end is None or end <= after or job.request.horizon):
        return period, None
    start = max(start or 0, series.extent.end) if is_ahead else series.extent.end
    if end is None:
        end = _later(job, start, job.request.horizon or Length(count=1, unit="day"))
    start = start if is_ahead else series.extent.start
    return period.model_copy(update={"start": None, "end": None}), Span(start, end)


def _later(job: Job, instant: int, length: Length) -> int:
    if nominal(length) > 100 * NOMINAL["year"]:
        raise CannotAnswer("clarify", Message("forecast.too_many_steps", most=MOST_ROWS))
    local = to_datetime(instant, job.zone)
    return to_instant(calendar.shift(local, length.count, length.unit), job.zone)


def _end(job: Job, data: Span, step: int, target: Span | None) -> int:
    if target:
        return target.end
    if job.request.horizon:
        return _later(job, data.end, job.request.horizon)
    usual = next((ahead for most, ahead in _DEFAULT_HORIZONS if step <= most), 6 * step)
    return data.end + max(min(usual, (data.end - data.start) // 5) // step, 1) * step


def _asked_bucket(request: Request) -> Length | None:
    units = [unit for unit in NOMINAL if unit in request.by and unit in CALENDAR_GROUPS]
    return request.every or (Length(count=1, unit=units[0]) if units else None)


def _width(bucket: Length) -> int:
    months = calendar.MONTHS_IN.get(bucket.unit)
    return max(1, round(bucket.count)) * months * MONTH if months else nominal(bucket)


def _grid(job: Job, origin: int, step: int) -> Grid:
    # A history of under two days has no daily shape, and a change of clocks would only tear it.
    return Grid(origin, step, job.zone if MOST_POINTS * step >= 2 * DAY else UTC)


def _as_sampled(job: Job, series: Series, period: Period, span: Span, step: int) -> Regular:
    last = span.end - 1
    # A last sample at 23:59:02 is the one of 23:59.
    past_round = (last + calendar.offset_at(last, job.zone) + step // 2) % step - step // 2
    origin = last - past_round if abs(past_round) <= step // 5 and step <= DAY else last
    return regularise(job.samples(series, period, span), _grid(job, origin, step), MOST_POINTS)


def _in_buckets(
    job: Job,
    series: Series,
    period: Period,
    span: Span,
    bucket: Length,
    statistic: str,
    is_clocked: bool,
) -> Regular:
    measures = () if statistic == "count" else (statistic,)
    rows = job.aggregate(job.selection(series, period, span), measures, (bucket,))
    starts = np.array([row["key0"] for row in rows], dtype=np.int64)
    values = np.array([row[statistic] for row in rows], dtype=float)
    counts = np.array([row["count"] for row in rows])
    step = _width(bucket)
    keep = np.ones(len(rows), dtype=bool)
    keep[0] = span.start - starts[0] < (1 - COMPLETE) * step + (series.step or 0)
    reached = span.end + (series.step or 0) - starts[-1]
    keep[-1] &= reached >= COMPLETE * step
    if is_clocked and statistic == "sum":
        keep &= counts >= COMPLETE * np.median(counts)
    if not keep.any():
        keep[-1] = True  # far too little to forecast from, as the backtest will say
    grid = _grid(job, int(starts[keep][-1]), step)
    regular = regularise([(starts[keep], values[keep])], grid, MOST_POINTS)
    regular = replace(regular, samples=int(counts[keep].sum()), jitter=0)
    if statistic == "count" or (statistic == "sum" and not is_clocked):
        return replace(regular, values=np.nan_to_num(regular.values), gaps=[])  # nothing happened
    return regular


def _after_last_long_gap(regular: Regular, horizon: int) -> Regular:
    """Filling a gap of a quarter of the history would teach the models an invention."""
    known = np.flatnonzero(~np.isnan(regular.values))
    after = known[1:][np.diff(known) > len(regular.values) / 4]
    if not after.size or len(regular.values) - after[-1] < max(2 * horizon, 24):
        return regular
    values = regular.values[after[-1] :]
    start = regular.grid.instant(1 - len(values))
    gaps = [gap for gap in regular.gaps if gap.start > start]
    samples = round(regular.samples * np.sum(known >= after[-1]) / len(known))
    return replace(regular, values=values, gaps=gaps, samples=samples)
