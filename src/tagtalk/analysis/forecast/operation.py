"""The `forecast` operation: from a request to sentences, tables and the chart."""

from collections.abc import Iterator
from dataclasses import replace

from tagtalk.analysis import accruing, phrases, totals, unused
from tagtalk.analysis.forecast import backtest, history
from tagtalk.analysis.forecast.backtest import METHODS
from tagtalk.analysis.forecast.error_codes import without_error_codes
from tagtalk.analysis.forecast.report import Report
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.domain.forecast import ForecastChart
from tagtalk.domain.request import Condition, Statistic
from tagtalk.domain.result import CannotAnswer, DataTable, Message, Result

MOST_SERIES = 8
MOST_WARNINGS = 3


def run(job: Job) -> Result:
    method = job.request.method
    if method and method not in METHODS:
        names = [Message(f"forecast.model.{name}") for name in METHODS]
        raise CannotAnswer("clarify", Message("forecast.unknown_model", name=method, known=names))
    # "Will it pass 80?" asks about the forecast. Learning only from values over 80 would not do.
    limits = [c for c in job.request.conditions if c.tag is None or c.tag in job.request.tags]
    job = job.amended(conditions=tuple(c for c in job.request.conditions if c not in limits))
    every, asked = _series(job), job.request
    job = job.amended(stats=tuple(_usable_statistics(job, every)))
    left_out = ["stats"] * (len(job.request.stats) < len(set(asked.stats) - {"raw"}))
    left_out += ["periods"] * (len(job.periods) > 1)
    reports, refusals = [], []
    for series in every:
        try:
            reports.append(_forecast(job, series))
        except CannotAnswer as refusal:
            refusals.append(refusal)
    if not reports:
        raise refusals[0]
    result = Result(rows=sum(report.history.regular.samples for report in reports))
    _say(job, reports, limits, result)
    result.warnings = [refusal.result.lines[0] for refusal in refusals] + result.warnings
    result.assumptions += result.warnings[MOST_WARNINGS:]
    del result.warnings[MOST_WARNINGS:]
    result.warnings += [unused.note(*left_out)] if left_out else []
    result.tables = _tables(reports)
    result.charts.append(_chart(reports, limits))
    return result


def _series(job: Job) -> list[Series]:
    every = job.series()
    if job.request.pooled:
        every = list(dict.fromkeys(replace(series, labels=()) for series in every))
    numeric = [series for series in every if series.tag and not series.tag.states]
    if not numeric:
        raise CannotAnswer("declined", Message("forecast.not_numeric"))
    if len(numeric) > MOST_SERIES:
        owners = [value for series in numeric for _, value in series.labels]
        names = owners if job.request.tags and owners else [s.tag_name for s in numeric]
        choices = list(dict.fromkeys(names))[:MOST_SERIES]
        question = Message("forecast.too_many", count=len(numeric), most=MOST_SERIES, like=choices)
        raise CannotAnswer("clarify", question, choices=choices)
    return numeric


def _usable_statistics(job: Job, every: list[Series]) -> Iterator[Statistic]:
    """Samples do not add up to the total of a counter, or of a rate that is logged on change."""

    def adds_up(series: Series) -> bool:
        if totals.is_rate(job, series):
            return not accruing.is_held(job, accruing.members_of(job, series), ALL_TIME)
        return not totals.is_counter(job, series)

    for name in dict.fromkeys(job.request.stats):
        if name == "sum" or (name == "integral" and all(totals.is_rate(job, s) for s in every)):
            if all(map(adds_up, every)):
                yield "sum"
        elif name in history.STATISTICS or name == "last":
            yield name


def _forecast(job: Job, series: Series) -> Report:
    cleaned, codes = without_error_codes(job, series)
    past = history.read(cleaned, series)
    regular = past.regular
    horizon = max(int(regular.grid.slots(past.times).max()), 1)
    try:
        outlook = backtest.forecast(regular.values, regular.grid.step, horizon, job.request.method)
    except backtest.TooShort as short:
        message = Message(
            "forecast.too_short",
            tag=job.name(series),
            have=short.have,
            need=short.need,
            step=history.step_in_words(regular.grid.step),
        )
        raise CannotAnswer("declined", message) from None
    return Report(job, series, past, outlook, codes)


def _say(job: Job, reports: list[Report], limits: list[Condition], result: Result) -> None:
    first = reports[0]
    if len(reports) == 1:
        result.lines += [first.heading(), *first.crossings(limits), *first.figures()]
        result.lines += first.method()
    else:
        result.lines.append(Message("forecast.several", count=len(reports)))
        for report in reports:
            result.lines += [report.summary(), *report.crossings(limits)]
            result.assumptions += [report.about(line) for line in report.method()]
    if not (job.request.horizon or job.period.end):
        result.assumptions.append(Message("forecast.default_horizon"))
    tied = [job.name(report.series) for report in reports if not report.outlook.beats_baseline]
    if tied:
        result.warnings.append(Message("forecast.no_gain", tags=phrases.some(tied, 3)))
    for report in reports:
        result.warnings += report.warnings()
        result.assumptions += [report.about(note) for note in report.assumptions()]


def _tables(reports: list[Report]) -> list[DataTable]:
    return [
        DataTable(
            "forecast",
            ["tag", "time", "forecast", "lower", "upper"],
            [row for report in reports for row in report.rows()],
        ),
        DataTable(
            "leaderboard",
            ["tag", "model", "backtest_error", "against_naive", "weight"],
            [row for report in reports for row in report.leaderboard()],
        ),
    ]


def _chart(reports: list[Report], limits: list[Condition]) -> ForecastChart:
    views = [report.view(limits) for report in reports]
    # Tags seldom share a scale, so the plain chart shows the first and the page offers them all.
    first = views[0]
    return ForecastChart(
        first.frame.title,
        [*first.frame.traces, *first.models[first.chosen].traces],
        y_title=first.frame.y_title,
        markers=first.frame.markers,
        tags=views,
    )
