"""Charts of samples that are not lines over time: histogram, scatter, candles and map."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tagtalk.analysis import groups, pairing
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.query import Bins
from tagtalk.domain.request import Length
from tagtalk.domain.result import CannotAnswer, Message, Result, Value

MOST_POINTS = 5000
MOST_HISTOGRAMS = 4
BINS = 40
CANDLES = 400


def tag_called(table: Table, words: str) -> Tag | None:
    """The tag with the shortest name that holds one of the words, such as "lat|latitude"."""
    pattern = re.compile(rf"(?<![a-z])({words})(?![a-z])", re.IGNORECASE)
    found = [tag for tag in table.tags if pattern.search(tag.name)]
    return min(found, key=lambda tag: len(tag.name), default=None)


def _title(job: Job, series: Series) -> Message:
    return Message("chart.title", subject=job.name(series), scope=job.scope(series))


def histogram(job: Job, result: Result) -> list[Chart]:
    charts = []
    every = pairing.candidates(job)
    if len(every) > MOST_HISTOGRAMS:
        result.warnings.append(Message("chart.only_first", shown=MOST_HISTOGRAMS, count=len(every)))
    for series in every[:MOST_HISTOGRAMS]:
        selection = job.selection(series)
        for whole in job.aggregate(selection, ("min", "max")):
            bins = round_bins(whole["min"], whole["max"])
            counts = {row["key0"]: row["count"] for row in job.aggregate(selection, (), (bins,))}
            charts.append(
                _bars(job, job.name(series), job.scope(series), job.unit(series), bins, counts)
            )
    return charts


def histogram_of(
    job: Job, subject: Value, scope: Value, unit: str | None, values: Sequence[float]
) -> Chart:
    """Of figures that are already worked out, such as daily totals."""
    bins = round_bins(min(values), max(values))
    places = (math.floor((value - bins.low) / bins.width + 1e-9) for value in values)
    counts = Counter(min(place, bins.count - 1) for place in places)
    return replace(
        _bars(job, subject, scope, unit, bins, counts), y_title=Message("statistic.count")
    )


def _bars(
    job: Job, subject: Value, scope: Value, unit: str | None, bins: Bins, counts: Mapping[int, int]
) -> Chart:
    centres = [bins.low + (i + 0.5) * bins.width for i in range(bins.count)]
    heights = [counts.get(i, 0) for i in range(bins.count)]
    return Chart(
        Message("chart.histogram", subject=subject, scope=scope),
        [Trace(subject, "bars", centres, heights)],
        x_axis="number",
        x_title=unit or subject,
        y_title=Message("column.samples"),
        markers=[Marker("x", at, Message("chart.limit", at=at)) for at in job.request.limit_lines],
    )


def round_bins(low: float, high: float) -> Bins:
    rough = (high - low) / BINS or 1.0
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    start = math.floor(low / width) * width
    return Bins(start, width, math.floor((high - start) / width) + 1)


def scatter(job: Job, result: Result) -> list[Chart]:
    """One series against another. With only one, there is no chart here: it is dots over time."""
    every = pairing.candidates(job)
    if len(every) < 2:
        return []
    first = every[0]
    beside = [s for s in every[1:] if (s.table, s.labels) == (first.table, first.labels)]
    if len(every) > 2:
        result.warnings.append(Message("chart.only_first", shown=2, count=len(every)))
    return [scatter_of(job, first, (beside or every[1:])[0], result)]


def scatter_of(job: Job, x: Series, y: Series, result: Result) -> Chart:
    (xs, ys), total = pairing.some_rows(job, [x, y], MOST_POINTS)
    if not total:
        raise job.no_data(x)
    if total > len(xs):
        result.assumptions.append(Message("chart.thinned", shown=len(xs), count=total))
    subject = Message("chart.against", x=job.name(x), y=job.name(y))
    return Chart(
        Message("chart.title", subject=subject, scope=job.scope(x)),
        [Trace(subject, "points", xs, ys)],
        x_axis="number",
        x_title=_with_unit(job, x),
        y_title=_with_unit(job, y),
        markers=[Marker("y", at, Message("chart.limit", at=at)) for at in job.request.limit_lines],
    )


def _with_unit(job: Job, series: Series) -> Value:
    unit, name = job.unit(series), job.subject(series)
    return Message("scope.series", tag=name, owner=unit) if unit else name


def candles(job: Job, result: Result) -> list[Chart]:
    """From open, high, low and close tags where the table has them; else from the one tag."""
    from tagtalk.analysis import finance  # it needs numpy

    every = job.series()
    series = every[0]
    if (owners := len({(one.table, one.labels) for one in every})) > 1:
        result.warnings.append(Message("chart.only_first", shown=1, count=owners))
    parts = dict.fromkeys(finance.PRICES, series)
    for quote in finance.quotes(series.table).values():
        if not job.request.tags or series.tag in map(quote.get, parts):
            parts = {part: replace(series, tag=quote[part]) for part in parts}
            break
    instrument = finance.Instrument("", parts)
    lengths = [key for key in groups.time_keys(job.request) if isinstance(key, Length)]
    span = job.span(series)
    samples = (span.end - span.start) // (series.step or 1)
    most = CANDLES if instrument.is_quoted_in_bars else max(1, min(CANDLES, samples // 4))
    length = lengths[0] if lengths else groups.round_length(span, most)
    groups.refuse_too_many((length,), span, 1, series.table.rows, MOST_POINTS)
    bars = finance.bars(job, instrument, length, span)
    columns = (bars.times, bars.open, bars.high, bars.low, bars.close)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    whole = [row for row in rows if not any(map(math.isnan, row))]
    if not whole:
        raise job.no_data(series)
    times, open_, high, low, close = map(list, zip(*whole, strict=True))
    result.assumptions.append(Message("chart.candle_length", noun=groups.noun(length)))
    shown = replace(series, tag=None) if instrument.is_quoted_in_bars else series
    candle = Trace(job.name(shown), "candles", times, close, low=low, high=high, open=open_)
    return [Chart(_title(job, shown), [candle], y_title=job.unit(series))]


def places(job: Job, result: Result) -> list[Chart]:
    for table, tags in job.tags.items():
        north = tag_called(table, "lat|latitude|위도")
        east = tag_called(table, "lon|lng|long|longitude|경도")
        if north and east:
            shade = [tag for tag in tags if job.request.tags and tag not in (north, east)][:1]
            return [_map(job, table, (east, north, *shade), result)]
    raise CannotAnswer("clarify", Message("clarify.no_position"))


def _map(job: Job, table: Table, tags: tuple[Tag, ...], result: Result) -> Chart:
    series = Series(table, tags[2] if len(tags) > 2 else None)
    columns, total = pairing.some_rows(job, [Series(table, tag) for tag in tags], MOST_POINTS)
    if not total:
        raise job.no_data(series)
    if total > len(columns[0]):
        result.assumptions.append(Message("chart.thinned", shown=len(columns[0]), count=total))
    points = Trace(job.name(series), "map", columns[0], columns[1], z=columns[2:])
    return Chart(_title(job, series), [points], x_axis="number")


BY_VIEW: dict[str, Callable[[Job, Result], list[Chart]]] = {
    "hist": histogram,
    "scatter": scatter,
    "candles": candles,
    "map": places,
}
