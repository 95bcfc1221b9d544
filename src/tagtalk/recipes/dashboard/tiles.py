"""A headline tile: one figure, how it has changed, and its course."""

from statistics import median

from tagtalk.analysis import operations, phrases
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain import units
from tagtalk.domain.panel_view import Change, Tile
from tagtalk.domain.request import Length
from tagtalk.domain.result import CannotAnswer, Fact, Message, Result, Value
from tagtalk.domain.times import SECOND

OUTLINE_POINTS = 48
# The measure whose course is that of a statistic. Other statistics get no outline.
_OUTLINED_AS = {
    name: name for name in ("mean", "rms", "min", "max", "std", "last")
} | dict.fromkeys(("sum", "integral", "change", "increase"), "mean")


def tile(job: Job, result: Result, earlier: Job | None) -> Tile:
    """From the result of `job`. `earlier` is the same job in the period before."""
    figure, series = _figure(result), job.first_series
    if figure is None:
        raise CannotAnswer("no_data", *result.lines)
    label = phrases.statistic(figure.statistic)
    if series.tag is None:
        return Tile(figure, label)
    measure = _OUTLINED_AS.get(figure.statistic)
    outline = _outline(job, series, measure) if measure else []
    if series.tag.is_state and figure.statistic == "last":
        states = series.tag.states
        word = states[int(figure.value)] if figure.value in range(len(states)) else None
        at = job.moment(figure.time, series) if figure.time is not None else None
        return Tile(figure, label, word, [(Message("dashboard.tile.at"), at)], None, outline)
    details = _details(job, series, figure) if figure.statistic in ("mean", "last") else []
    change = _change(figure, earlier) if earlier else None
    return Tile(figure, label, None, details, change, outline)


def _figure(result: Result) -> Fact | None:
    """The answer's first, which for the total of a rate or a counter is the true total."""
    return next((f for f in Result(result.lines).facts if f.statistic != "threshold"), None)


def _details(job: Job, series: Series, figure: Fact) -> list[tuple[Value, Value]]:
    named = {f.column for f in job.request.labels if len(f.values) == 1 and not f.exclude}
    # Among several stations, no one sample is the latest.
    is_one = all(label.name in named or label.distinct < 2 for label in splitting(series.table))
    measures = ("min", "max", *["last"] * (is_one and figure.statistic != "last"))
    return [
        (Message(f"dashboard.tile.{name}"), job.fact(series, name, row[name], unit=None))
        for row in job.aggregate(job.selection(series), measures)
        for name in measures
    ]


def _change(figure: Fact, earlier: Job) -> Change | None:
    previous = _figure(operations.carry_out(earlier))
    if previous is None or previous.period is None or previous.statistic != figure.statistic:
        return None
    unit = units.unit_named(figure.unit)
    # 20 °C is not twice 10 °C, and a percentage of a percentage misleads.
    is_ratio = figure.unit != "%" and not (unit and unit.dimension == "temperature")
    difference = figure.value - previous.value
    percent = 100 * difference / previous.value if is_ratio and previous.value > 0 else None
    return Change(previous, previous.period, difference, percent)


def _outline(job: Job, series: Series, measure: str) -> list[float | None]:
    span = job.span(series)
    width = max((span.end - span.start) // OUTLINE_POINTS, series.step or 0, 1000)
    bucket = Length(count=width / SECOND, unit="second")
    rows = job.aggregate(job.selection(series), (measure,), (bucket,))
    if rows[2:] and measure != "last":
        # A sliver at either end has too few samples, and would draw a jump that never was.
        least = median(row["count"] for row in rows) / 2
        ends = (0, len(rows) - 1)
        rows = [row for at, row in enumerate(rows) if at not in ends or row["count"] >= least]
    if len(rows) < 2:
        return []
    places = {round((row["key0"] - rows[0]["key0"]) / width): row[measure] for row in rows}
    return [places.get(place) for place in range(max(places) + 1)]
