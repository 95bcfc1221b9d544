"""A report's forecast. Only one that was backtested is added, and only then is it called one."""

from dataclasses import replace

from tagtalk.analysis import operations
from tagtalk.analysis.job import Job
from tagtalk.domain.report import Point, ReportRequest
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message
from tagtalk.domain.times import to_instant
from tagtalk.recipes.report.study import Study, counted, with_facts

MOST_SERIES = 3


def apart(wanted: ReportRequest, job: Job) -> tuple[ReportRequest, Period | None]:
    """A period past the data is the one to forecast; the report is then on the data there is."""
    last = max((table.last or 0 for table in job.tags), default=0)
    ahead = [p for p in wanted.periods if p.start and to_instant(p.start, job.zone) > last]
    if not (wanted.forecast and ahead):
        return wanted, None
    periods = tuple(period for period in wanted.periods if period not in ahead)
    return wanted.model_copy(update={"periods": periods}), ahead[-1]


def add_forecast(study: Study, ahead: Period | None) -> None:
    report, refusals = study.report, []
    # It learns from all the history up to the end of the report's period.
    period = ahead or study.job.period.model_copy(update={"start": None})
    for one in study.featured[:MOST_SERIES]:
        job = study.only(one.series, period)
        result = operations.carry_out(job.amended(op="forecast", horizon=study.wanted.horizon))
        if result.outcome != "answered":
            refusals += result.lines[:1]
            continue
        lines = [with_facts(job, one.series, line) for line in (*result.lines, *result.warnings)]
        report.forecast += lines
        report.forecast_charts += [replace(chart, title=one.name) for chart in result.charts]
        report.method += [with_facts(job, one.series, note) for note in result.assumptions]
        if last := next((line for line in lines if line.key == "forecast.last"), None):
            said = Message("report.found.forecast", name=one.name, **last.values)
            report.points.insert(0, Point("note", said))
    if not report.forecast:
        why = refusals[:1] or [Message("forecast.not_numeric")]
        report.warnings.append(Message("report.no_forecast", why=why))
        return
    report.forecast += refusals
    if len(study.featured) > MOST_SERIES:
        shown, count = counted(MOST_SERIES), counted(len(study.featured))
        report.warnings.append(Message("report.forecast_some", shown=shown, count=count))
