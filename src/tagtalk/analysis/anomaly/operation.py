"""The `anomaly` operation: from a request to ranked events, their table and their charts."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tagtalk.analysis import phrases, trend
from tagtalk.analysis.anomaly import history
from tagtalk.analysis.anomaly.company import moved_with
from tagtalk.analysis.anomaly.detect import FEWEST_READINGS, Findings, detect
from tagtalk.analysis.anomaly.events import Event
from tagtalk.analysis.anomaly.faults import physical_limits
from tagtalk.analysis.anomaly.reasons import Found
from tagtalk.analysis.forecast.grid import wall_clock
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import calendar
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.request import Period
from tagtalk.domain.result import CannotAnswer, DataTable, Duration, Message, Moment, Result, Value
from tagtalk.domain.times import Span

MOST_SERIES = 100
MOST_SAID = 5
MOST_LISTED = 30
MOST_CHARTS = 3
MOST_COMPANIONS = 20  # other tags that are checked for moving at the same time
COLUMNS = ("tag", "start", "end", "kind", "score", "reason")


@dataclass(frozen=True)
class Checked:
    series: Series
    period: Period
    found: list[Found]
    notes: list[Message]
    samples: int
    stops: list[Span]


def run(job: Job) -> Result:
    every = [series for series in job.series() if series.tag]
    if len(every) > MOST_SERIES:
        raise CannotAnswer(
            "clarify", Message("anomaly.too_many", count=len(every), most=MOST_SERIES)
        )
    checked, refusals = _check_all(job, every)
    ranked = sorted((f for c in checked for f in c.found), key=lambda f: -f.event.score)
    listed = ranked[: job.request.top or MOST_LISTED]
    said = _varied(listed)
    names = list({repr(name): name for name in (job.name(c.series) for c in checked)}.values())
    subject = names if len(names) <= 3 else Message("scope.tags", count=len(names))
    scope = job.scope(checked[0].series) if len(job.periods) == 1 else Message("scope.each_period")

    result = Result(rows=sum(c.samples for c in checked))
    key = "anomaly.found" if ranked else "anomaly.none"
    result.lines.append(Message(key, count=len(ranked), subject=subject, scope=scope))
    for place, (found, company) in enumerate(zip(said, _companies(job, said), strict=True), 1):
        result.lines.append(found.line(place, company, named=len(names) > 1))
    if len(listed) > len(said):
        result.lines.append(Message("more", count=len(listed) - len(said)))
    if ranked and "day" in job.request.by:
        result.lines.append(Message("anomaly.days", days=_days(job, listed)))
    result.lines += [stopped(job, c) for c in checked if c.stops][:MOST_SAID]
    result.warnings += refusals[:2]
    notes = [note for c in checked for note in c.notes] if len(checked) <= MOST_CHARTS else []
    result.assumptions += [Message("anomaly.method"), *notes, *refusals[2:]]
    if ranked:
        result.focus = Span(ranked[0].event.start, ranked[0].event.end + 1)
    rows = [found.row() for found in listed]
    if rows:
        result.tables.append(DataTable("anomalies", COLUMNS, rows, len(listed) < len(ranked)))
    result.charts = _charts(job, checked, listed)
    return result


def _check_all(job: Job, every: list[Series]) -> tuple[list[Checked], list[Message]]:
    """What could be checked, and why the rest could not."""
    checked, refusals = [], []
    for series in every:
        for period in job.periods:
            try:
                checked.append(check(job, series, period))
            except CannotAnswer as refusal:
                refusals.append(refusal)
    if not checked:
        raise refusals[0] if refusals else CannotAnswer("no_data", Message("no_data.nothing"))
    return checked, [refusal.result.lines[0] for refusal in refusals]


def check(job: Job, series: Series, period: Period) -> Checked:
    asked, context = job.span(series, period), history.around(job, series, period)
    inside = job.aggregate(job.selection(series, period), ())
    past = history.read(job, series, period, context) if inside else None
    if past is None:
        raise job.no_data(series, period)
    if series.tag and series.tag.states:
        raise CannotAnswer("declined", Message("anomaly.states", tag=job.name(series)))
    if len(past.readings) < FEWEST_READINGS:
        few = Message(
            "anomaly.too_few", tag=job.name(series), count=len(past.readings), need=FEWEST_READINGS
        )
        raise CannotAnswer("declined", few)
    limits = physical_limits(series.tag_name, job.unit(series))
    findings = detect(past.readings, wall_clock(past.readings.times, job.zone), limits)
    query = job.reader.queries[-1] if job.reader.queries else None
    found = [
        Found(job, series, period, replace(event, at=past.exact_time(event)), findings, query)
        for event in findings.events
        if _falls_in(event, asked)
    ]
    notes = [
        Message("anomaly.about", tag=job.name(series), text=note)
        for note in _notes(job, series, findings, past, context != asked)
    ]
    stops = [stop for stop in findings.stops if stop.start < asked.end and stop.end > asked.start]
    return Checked(series, period, found, notes, inside[0]["count"], stops)


def stopped(job: Job, checked: Checked) -> Message:
    """Only the user knows whether a stop was meant, so none goes unsaid."""
    longest = max(checked.stops, key=lambda stop: stop.end - stop.start)
    first, last = (job.moment(at, checked.series) for at in (longest.start, longest.end - 1))
    tag, when = job.name(checked.series), Message("span", a=first, b=last)
    return Message("anomaly.stopped", tag=tag, count=len(checked.stops), when=when)


def _falls_in(event: Event, span: Span) -> bool:
    """A change that has become the new normal belongs only to the period in which it came."""
    end = event.start if event.lasting and event.kind != "frozen" else event.end
    return event.start < span.end and end >= span.start


def _notes(
    job: Job, series: Series, findings: Findings, past: history.History, is_wider: bool
) -> list[Message]:
    notes = []
    if is_wider:
        first, last = (job.moment(at, series) for at in past.readings.times[[0, -1]].tolist())
        notes.append(Message("anomaly.context", first=first, last=last))
    if findings.cycle:
        notes.append(Message("anomaly.shaped", shape=Message(f"anomaly.shape.{findings.cycle}")))
    if findings.counter:
        notes.append(Message("anomaly.counter"))
    if past.bucket:
        notes.append(Message("anomaly.bucketed", length=Duration(past.bucket)))
    return notes


def _varied(ranked: list[Found]) -> list[Found]:
    """The strongest few, but not five of a kind while another kind goes unsaid."""
    seen: Counter[tuple[Series, str]] = Counter()
    turns = []
    for found in ranked:
        turns.append(seen[found.series, found.event.kind] // 2)
        seen[found.series, found.event.kind] += 1
    return [ranked[at] for at in sorted(np.argsort(turns, kind="stable")[:MOST_SAID].tolist())]


def _companies(job: Job, said: list[Found]) -> list[list[Value]]:
    """For each event, the other tags of its table and machine that moved with it."""
    companies: list[list[Value]] = [[] for _ in said]
    # A condition such as "above 0" is about the tag asked about, not about its neighbours.
    wider = job.amended(conditions=(), unit=None)
    for home, period in dict.fromkeys((replace(f.series, tag=None), f.period) for f in said):
        here = [
            (found, company)
            for found, company in zip(said, companies, strict=True)
            if (replace(found.series, tag=None), found.period) == (home, period)
        ]
        for tag in home.table.tags[: MOST_COMPANIONS + 1]:
            other = replace(home, tag=tag)
            wanted = [(found, company) for found, company in here if found.series != other]
            span = history.around(job, other, period)
            past = history.read(wider, other, period, span) if wanted else None
            for found, company in wanted:
                if past and moved_with(found.event, past.readings):
                    company.append(tag.name)
    return companies


def _days(job: Job, listed: list[Found]) -> Value:
    days = set()
    for event in (found.event for found in listed):
        end = event.start if event.lasting else event.end
        days.update(calendar.edges(Span(event.start, end + 1), "day", job.zone)[:-1])
    return phrases.some([Moment(day, "day") for day in sorted(days)], 12)


def _charts(job: Job, checked: list[Checked], listed: list[Found]) -> list[Chart]:
    wanted = [(found.series, found.period) for found in listed]
    if len(checked) <= MOST_CHARTS:
        wanted += [(c.series, c.period) for c in checked]
    charts = []
    for series, period in list(dict.fromkeys(wanted))[:MOST_CHARTS]:
        span = job.span(series, period)
        own = [found for found in listed if (found.series, found.period) == (series, period)]
        traces = [trend.trace(job, series, period)]
        marked = [f.event for f in own if f.is_a_reading and span.start <= f.event.at < span.end]
        if marked:
            times, values = [e.at for e in marked], [e.value for e in marked]
            traces.append(Trace(Message("anomaly.worst"), "points", times, values))
        title = Message("anomaly.title", subject=job.name(series), scope=job.scope(series, period))
        shaded = [Span(max(f.event.start, span.start), min(f.event.end + 1, span.end)) for f in own]
        charts.append(Chart(title, traces, y_title=job.unit(series), shaded=shaded))
    return charts
