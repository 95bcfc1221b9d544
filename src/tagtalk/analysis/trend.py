"""Charts of samples over time. However long the period, every spike and every gap still shows."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tagtalk.analysis import groups, phrases, special_charts
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.query import Selection
from tagtalk.domain.request import Length, Period
from tagtalk.domain.result import CannotAnswer, Message, Result, Value
from tagtalk.domain.summaries import WIDTHS
from tagtalk.domain.times import HOUR, SECOND, Span, nominal

if TYPE_CHECKING:
    import pyarrow

MOST_SERIES = 12
MOST_FLEETS = 4
COLUMNS = 1500  # about a screen's width in pixels
GAP_IN_STEPS = 5  # a line is not broken for a sample or two that were skipped
# A sliver is a multiple of one of these, which summaries and databases can serve.
_ROUND_WIDTHS = (1, SECOND // 1000, *WIDTHS)


def draw(job: Job, result: Result, shaded: tuple[Span, ...] = ()) -> list[Chart]:
    """The request's chart of its samples; a line chart unless it names another kind."""
    charts = [
        chart
        for period in job.periods
        for chart in _charts(job.amended(periods=(period,)), result, shaded)
    ]
    return [chart for chart in charts if chart.traces]


def _charts(job: Job, result: Result, shaded: tuple[Span, ...]) -> list[Chart]:
    special = special_charts.BY_VIEW.get(job.request.view or "")
    try:
        if special and (charts := special(job, result)):
            return charts
    except CannotAnswer as reason:
        if reason.result.outcome != "no_data":
            raise
        result.warnings += reason.result.lines  # the figures, or another period, may still stand
        return []
    every = job.series()
    if len(every) <= MOST_SERIES:
        return [_chart(job, every, job.period, shaded)]
    fleets = list(dict.fromkeys(replace(series, labels=()) for series in every))
    if len(fleets) <= MOST_FLEETS:
        result.assumptions.append(Message("chart.band", count=len(every) // len(fleets)))
        return [_band_chart(job, fleet) for fleet in fleets]
    if not job.request.view:
        return []
    result.warnings.append(Message("chart.only_first", shown=MOST_SERIES, count=len(every)))
    return [_chart(job, every[:MOST_SERIES], job.period, shaded)]


def _band_chart(job: Job, fleet: Series) -> Chart:
    """One tag at too many stations to tell apart: their average, between the lowest and highest."""
    selection = job.selection(fleet)
    span, step = selection.span, fleet.step or SECOND
    length = groups.round_length(span, min(COLUMNS, (span.end - span.start) // step + 1))
    x: list[int] = []
    rows: list[dict[str, float]] = []
    for row in job.aggregate(selection, ("min", "mean", "max"), (length,)):
        if x and row["key0"] - x[-1] > GAP_IN_STEPS * max(step, nominal(length)):
            x.append(x[-1] + nominal(length))
            rows.append({})
        x.append(row["key0"])
        rows.append(row)
    low, mean, high = ([row.get(name) for row in rows] for name in ("min", "mean", "max"))
    traces = [
        Trace(Message("chart.range"), "band", x, high, low=low),
        Trace(phrases.statistic("mean"), "line", x, mean),
    ]
    title = Message("chart.title", subject=job.name(fleet), scope=job.scope(fleet))
    return Chart(
        title, traces if x else [], y_title=axis_title(job, [fleet]), markers=limit_lines(job)
    )


def _chart(job: Job, every: list[Series], period: Period, shaded: tuple[Span, ...]) -> Chart:
    unit_names = list(dict.fromkeys(job.unit(series) for series in every))
    is_dual = job.request.view == "dual" or len(unit_names) == 2
    left = [s for s in every if not is_dual or _same_axis(job, s, every[0], len(unit_names))]
    left = every[:1] if is_dual and len(left) == len(every) else left
    right = [series for series in every if series not in left]
    traces = [
        replace(line, right_axis=series in right)
        for series in every
        if (line := trace(job, series, period)).x
    ]
    names = list(dict.fromkeys(series.tag_name for series in every))
    subject = job.name(every[0]) if len(every) == 1 else phrases.some(names, 3)
    return Chart(
        Message("chart.title", subject=subject, scope=job.scope(every[0], period)),
        traces,
        y_title=axis_title(job, left),
        right_title=axis_title(job, right),
        markers=limit_lines(job),
        shaded=shaded,
    )


def _same_axis(job: Job, series: Series, first: Series, unit_count: int) -> bool:
    if unit_count > 1:
        return job.unit(series) == job.unit(first)
    return series.tag_name == first.tag_name


def axis_title(job: Job, every: list[Series]) -> Value:
    unit_names = list(dict.fromkeys(job.unit(series) for series in every))
    names = list(dict.fromkeys(series.tag_name for series in every))
    if len(unit_names) == 1 and unit_names[0]:
        return unit_names[0]
    return names if 0 < len(names) <= 2 else None


def limit_lines(job: Job) -> list[Marker]:
    return [Marker("y", at, Message("chart.limit", at=at)) for at in job.request.limit_lines]


def trace(
    job: Job, series: Series, period: Period | None = None, span: Span | None = None
) -> Trace:
    """Every sample if there are few; else the lowest and highest of each sliver of time."""
    selection = job.selection(series, period, span)
    span, step = selection.span, series.step or 0
    points: list[tuple[int, float]] = []
    found, width = _slivers(job, selection)
    if found["count"].to_numpy().sum() > 2 * COLUMNS:
        for end in ("min", "max"):
            times, values = found[f"{end}_time"].to_numpy(), found[end].to_numpy()
            points += zip(times.tolist(), values.tolist(), strict=True)
        points = list(dict.fromkeys(sorted(points)))
        # Slivers of more than an hour follow the clock, so one may be an hour longer.
        widest = max(GAP_IN_STEPS * step, 2 * width + step + HOUR * (width > HOUR))
    else:
        for times, values in job.samples(series, period, span) if len(found) else ():
            points += zip(times.tolist(), values.tolist(), strict=True)
        widest = GAP_IN_STEPS * step
    is_periodic = bool(series.tag and series.tag.is_periodic)
    x: list[int] = []
    y: list[float | None] = []
    for time, value in points:
        if is_periodic and x and time - x[-1] > widest:
            x.append(x[-1] + step)
            y.append(None)
        x.append(time)
        y.append(value)
    is_scattered = job.request.view == "scatter" or len(points) == 1
    return Trace(job.name(series), "points" if is_scattered else "line", x, y)


def _slivers(job: Job, selection: Selection) -> "tuple[pyarrow.Table, int]":
    """The extremes of about COLUMNS slivers of the time that has samples, and a sliver's width."""

    def across(length: int) -> "tuple[pyarrow.Table, int]":
        width = max(1, length // COLUMNS)
        unit = max(unit for unit in _ROUND_WIDTHS if unit <= 1.5 * width)
        width = round(width / unit) * unit
        sliver = Length(count=width / SECOND, unit="second")
        measures = ("min", "max", "min_time", "max_time")
        return job.reader.aggregate(selection, measures, (sliver,)), width

    length = selection.span.end - selection.span.start
    found, width = across(length)
    while found["count"].to_numpy().sum() > 2 * COLUMNS:
        starts = found["key0"].to_numpy()
        filled = int(starts.max() - starts.min()) + width
        if 2 * filled > length:
            break
        length = filled
        found, width = across(length)
    return found, width
