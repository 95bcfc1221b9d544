"""Charts of grouped figures: lines or bars by bucket, bars by name, and heat maps."""

from dataclasses import replace

from tagtalk.analysis import groups, special_charts, trend
from tagtalk.analysis.entries import MOST_LISTED, Entry, Figure, is_ranked, split
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming
from tagtalk.domain.chart import Chart, Style, Trace
from tagtalk.domain.request import Length
from tagtalk.domain.result import Message, Result, Value

MOST_BARS = 60
MOST_POINTS = 20_000


def draw(job: Job, entries: list[Entry], figure: Figure, result: Result) -> list[Chart]:
    view, slots = job.request.view, entries[0].slots
    if len(entries) > MOST_POINTS and not view:
        return []
    naming = Naming(job, entries)
    subject, unit = figure(naming), entries[0].fact().unit
    if view == "hist":
        values = [entry.value for entry in entries]
        return [special_charts.histogram_of(job, subject, naming.scope, unit, values)]
    title = Message("chart.title", subject=subject, scope=naming.scope)
    frame = Chart(title, [], "category", y_title=unit, markers=trend.limit_lines(job))
    if not slots or (view == "bar" and is_ranked(job.request)):
        return _bars(naming, entries, subject, frame, result)
    entries = sorted(entries, key=lambda entry: entry.slots[-1].value)
    lines = split(entries, lambda entry: (entry.series, entry.period, entry.slots[:-1]))
    is_crowded = len(lines) > trend.MOST_SERIES
    if view == "heatmap" or (is_crowded and not naming.tags_differ):
        result.assumptions += [Message("chart.crowded", count=len(lines))] * (view != "heatmap")
        return [_heat_map(naming, entries, title, unit)]
    if is_crowded:
        result.warnings += _cut(job, trend.MOST_SERIES, len(lines))
    return [_lines(naming, lines[: trend.MOST_SERIES], subject, frame)]


def _cut(job: Job, shown: int, count: int) -> list[Message]:
    return [Message("chart.only_first", shown=shown, count=count)] if job.request.view else []


def _bars(
    naming: Naming, entries: list[Entry], subject: Value, frame: Chart, result: Result
) -> list[Chart]:
    job, shown = naming.job, entries
    if len(entries) > MOST_LISTED and not (job.request.view and is_ranked(job.request)):
        shown = sorted(entries, key=lambda entry: -entry.value)
    if len(shown) > MOST_BARS:
        result.warnings += _cut(job, MOST_BARS, len(shown))
        shown = shown[:MOST_BARS]
    is_mixed = len({entry.fact().unit for entry in shown}) > 1
    if is_mixed and not job.request.view:
        return []
    bars = Trace(subject, "bars", [naming.name(e) for e in shown], [e.value for e in shown])
    return [replace(frame, traces=[bars], y_title=None if is_mixed else frame.y_title)]


def _lines(naming: Naming, lines: list[list[Entry]], subject: Value, frame: Chart) -> Chart:
    view, first = naming.job.request.view, lines[0][0]
    key = first.slots[-1].key
    is_timed, is_few = isinstance(key, Length), len(lines) == 1 and len(lines[0]) <= MOST_BARS
    style: Style = "points" if view == "scatter" else "line"
    if view == "bar" or (is_few and not view):
        style = "bars"
    traces, right_title = [], None
    for line in lines:
        name: Value = [*naming.owner(line[0]), *(slot.name for slot in line[0].slots[:-1])]
        x, y = _points(naming.job, line, breaks=is_timed and style == "line")
        unit, is_other = line[0].fact().unit, line[0].series.tag_name != first.series.tag_name
        on_right = style == "line" and (unit != frame.y_title or (view == "dual" and is_other))
        right_title = unit if on_right else right_title
        traces.append(Trace(name or subject, style, x, y, right_axis=on_right))
    if is_timed:
        return replace(frame, traces=traces, x_axis="time", right_title=right_title)
    return replace(frame, traces=traces, x_title=groups.noun(key), right_title=right_title)


def _points(job: Job, line: list[Entry], breaks: bool) -> tuple[list[Value], list[float | None]]:
    x: list[Value] = []
    y: list[float | None] = []
    expected = None
    for entry in line:
        slot = entry.slots[-1]
        span = slot.span(job.zone)
        if breaks and expected is not None and slot.value > expected + (entry.series.step or 0):
            x.append(expected)
            y.append(None)
        x.append(slot.value if span else slot.cell)
        y.append(entry.value)
        expected = span.end if span else None
    return x, y


def _heat_map(naming: Naming, entries: list[Entry], title: Message, unit: str | None) -> Chart:
    """The last time key runs across. The other, or else the series, runs down."""
    across = sorted({entry.slots[-1] for entry in entries}, key=lambda slot: slot.value)
    rows = split(entries, lambda entry: (entry.series, entry.period, entry.slots[:-1]))
    rows.sort(key=lambda row: [slot.value for slot in row[0].slots[:-1]])
    names: list[Value] = [
        [*naming.owner(row[0]), *(slot.cell for slot in row[0].slots[:-1])] or naming.subject
        for row in rows
    ]
    grid = []
    for row in rows:
        values = {entry.slots[-1]: entry.value for entry in row}
        grid.append([values.get(slot) for slot in across])
    cells = Trace(unit or naming.subject, "heatmap", [slot.cell for slot in across], names, z=grid)
    return Chart(title, [cells], "category", x_title=groups.noun(across[0].key))
