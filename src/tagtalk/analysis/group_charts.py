"""Charts of grouped figures: lines or bars by bucket, bars by name, and heat maps."""

from tagtalk.analysis import groups, trend
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming
from tagtalk.analysis.ranking import Entry, split
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.request import Length
from tagtalk.domain.result import Message, Value

MOST_BARS = 60
MOST_POINTS = 20_000


def draw(job: Job, entries: list[Entry], what: Value) -> list[Chart]:
    if len(entries) > MOST_POINTS and not job.request.view:
        return []
    naming, view = Naming(job, entries), job.request.view
    subject = Message("list.of", what=what, subject=naming.subject)
    title = Message("chart.title", subject=subject, scope=naming.scope)
    unit = entries[0].fact().unit
    slots = entries[0].slots
    if view == "heatmap" and slots:
        return [_heat_map(naming, entries, title, unit)]
    is_ranked = bool(view and (job.request.top or job.request.bottom))
    if not slots or is_ranked:
        shown = entries if is_ranked or len(entries) <= MOST_BARS else _highest(entries)
        if len({entry.fact().unit for entry in shown}) > 1 and not view:
            return []
        bars = Trace(subject, "bars", [naming.name(e) for e in shown], [e.value for e in shown])
        return [Chart(title, [bars], "category", y_title=unit, markers=trend.limit_lines(job))]
    is_timed = isinstance(slots[-1].key, Length)
    lines = split(entries, lambda entry: (entry.series, entry.period, entry.slots[:-1]))
    as_bars = view == "bar" or (not view and len(lines) == 1 and len(entries) <= MOST_BARS)
    traces = []
    for line in lines[: trend.MOST_SERIES]:
        name: Value = [*naming.owner(line[0]), *(slot.name for slot in line[0].slots[:-1])]
        x, y = _points(job, line, breaks=is_timed and not as_bars)
        on_right = view == "dual" and line[0].series.tag_name != entries[0].series.tag_name
        traces.append(
            Trace(name or subject, "bars" if as_bars else "line", x, y, right_axis=on_right)
        )
    return [
        Chart(
            title,
            traces,
            "time" if is_timed else "category",
            x_title=None if is_timed else groups.noun(slots[-1].key),
            y_title=unit,
            markers=trend.limit_lines(job),
        )
    ]


def _highest(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.value)[:MOST_BARS]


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
