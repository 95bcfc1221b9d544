"""A dashboard's panels as HTML and figures: for the live page, and as one file to send."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tagtalk.domain.chart import Chart
from tagtalk.domain.panel_view import Change, PanelView, Tile
from tagtalk.domain.result import Fact, Message, Moment, Result, Value
from tagtalk.domain.times import SECOND, Span, to_datetime
from tagtalk.render import charts
from tagtalk.render.axes import literal
from tagtalk.render.look import Json
from tagtalk.render.markup import markdown_to_html
from tagtalk.render.templating import fill, text_of
from tagtalk.wording import Voice

_MARGIN = {"l": 56, "r": 16, "t": 12, "b": 36}


@dataclass(frozen=True)
class DrawnPanel:
    """`html` has an empty `.plot` element for each figure, and every name in it is escaped."""

    id: str
    outcome: str
    html: str
    figures: list[Json] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)


def panel(view: PanelView, voice: Voice) -> DrawnPanel:
    result = view.result
    figures = [_figure(chart, view, voice) for chart in result.charts]
    # A plain chart speaks for itself. Anything else is headed by what was found.
    request = view.panel.request
    is_plain = figures and request.view and (request.op == "stat" or request.view == "heatmap")
    shown = 0 if is_plain or view.tile else _headline(view, voice) if figures else len(result.lines)
    html = fill(
        "dashboard_panel.html",
        caption=voice.plain(view.caption),
        outcome=result.outcome,
        figures=figures,
        tile=_tile(view.tile, voice) if view.tile else None,
        said=markdown_to_html(voice.answer(Result(result.lines[:shown]))),
        more=markdown_to_html(voice.answer(Result([] if view.tile else result.lines[shown:]))),
        warnings=[voice.plain(note) for note in result.warnings],
        assumptions=[] if view.tile else [voice.plain(note) for note in result.assumptions],
        say=lambda key, **values: voice.plain(Message(f"dashboard.{key}", **values)),
    )
    queries = list(dict.fromkeys(view.queries))
    return DrawnPanel(view.panel.id, result.outcome, html, figures, queries)


def page(
    title: str,
    facts: Sequence[Value],
    notices: Sequence[Value],
    views: list[PanelView],
    voice: Voice,
) -> str:
    """A file that opens with no server and no network."""
    drawn = [(view.panel, voice.plain(view.title), panel(view, voice)) for view in views]
    return fill(
        "dashboard.html",
        title=title,
        language=voice.language,
        facts=list(filter(None, map(voice.plain, facts))),
        notices=list(map(voice.plain, notices)),
        panels=drawn,
        figures=[figure for _, _, one in drawn for figure in one.figures],
        style=stylesheet(),
        plotly=charts.plotly_js().read_text(encoding="utf-8"),
        query=voice.plain(Message("dashboard.query")),
    )


def stylesheet() -> str:
    return text_of("dashboard.css")


def wall_clock(instant: int, voice: Voice) -> str:
    return to_datetime(instant, voice.zone).replace(tzinfo=None).isoformat(" ")


def _headline(view: PanelView, voice: Voice) -> int:
    """How many lines stand above the chart: one that opens a list brings the first entry."""
    return 2 if voice.plain(view.result.lines[:1]).endswith(":") else 1


def _figure(chart: Chart, view: PanelView, voice: Voice) -> Json:
    figure = charts.figure(chart, voice)
    layout, is_alone = figure["layout"], len(view.result.charts) == 1
    layout["meta"] = {"title": layout["title"]["text"], "timed": chart.x_axis == "time"}
    layout["margin"] = _MARGIN | ({} if is_alone else {"t": 36})
    layout["title"] |= {"font": {"size": 12}, "pad": {"l": 14, "t": 10}}
    if is_alone:
        layout["title"]["text"] = ""
    if chart.x_axis == "time":
        _lay_out_time(layout, chart, view.span, voice)
    if chart.x_axis == "category" and chart.x_title and len(chart.traces[0].x) > 12:
        layout["xaxis"] |= {"nticks": 8, "tickangle": 0}  # hours of the day, upright
    if is_alone and voice.plain(chart.y_title) == voice.plain(view.title):
        del layout["yaxis"]["title"]
    if view.states is not None:
        names = view.states or ("0", "1")
        ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(literal, names))}
        layout["yaxis"] |= ticks | {"title": {"text": ""}, "range": [-0.15, len(names) - 0.85]}
        for trace in figure["data"]:
            trace.get("line", {})["shape"] = "hv"  # a state holds until the next one
    figure["config"] |= {"displayModeBar": False, "doubleClick": "reset"}
    return figure


def _lay_out_time(layout: Json, chart: Chart, span: Span | None, voice: Voice) -> None:
    """Every panel covers the same time, so that a stretch with no data shows as one."""
    axis = layout["xaxis"]
    layout["yaxis"]["fixedrange"] = True  # a drag picks a stretch of time, and nothing else
    layout.get("yaxis2", {})["fixedrange"] = True
    if axis["type"] == "date":
        del axis["title"]  # the zone is said once, above all the panels
        if span and all(trace.style in ("line", "points", "band") for trace in chart.traces):
            axis["range"] = [wall_clock(span.start, voice), wall_clock(span.end, voice)]
        return
    instants = (x.instant if isinstance(x, Moment) else x for t in chart.traces for x in t.x)
    origin = min(x for x in instants if isinstance(x, int)) // SECOND * SECOND
    layout["meta"]["origin"] = wall_clock(origin, voice)  # a waveform's axis counts from here


def _tile(tile: Tile, voice: Voice) -> Json:
    figure = tile.figure
    number = voice.plain(Message("dashboard.tile.number", figure=figure))
    return {
        "label": voice.plain(Message("dashboard.tile.label", label=tile.label)),
        "value": tile.word or number,
        "unit": "" if tile.word else voice.plain(figure).removeprefix(number).strip(),
        "details": [(voice.plain(name), voice.plain(value)) for name, value in tile.details],
        "change": _change(tile.change, figure, voice) if tile.change else None,
        "outline": _path(tile.outline),
    }


def _change(change: Change, figure: Fact, voice: Voice) -> Json:
    """Whether up is good is not known, so the direction has an arrow and no colour."""
    size = Fact(float(f"{abs(change.difference):.3g}"), "difference", figure.unit)
    text = voice.plain(size)
    if change.percent is not None:
        text = f"{abs(change.percent):,.1f}%"
    elif figure.unit == "%":
        text = voice.plain(Message("dashboard.tile.points", size=size))
    before = Message("dashboard.tile.before", previous=change.previous, period=change.period)
    return {
        "arrow": "▲" if change.difference > 0 else "▼" if change.difference < 0 else "=",
        "size": text,
        "against": voice.plain(Message("dashboard.tile.against", previous=change.previous)),
        "before": voice.plain(before),
    }


def _path(values: Sequence[float | None]) -> str:
    """An SVG path in a box of 100 by 30, broken where there are no values."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return ""
    low, height = min(known), max(known) - min(known)
    strokes = []
    for is_gap, run in groupby(enumerate(values), key=lambda point: point[1] is None):
        points = [
            f"{100 * place / (len(values) - 1):.1f},"
            f"{28 - 26 * ((value - low) / height if height else 0.5):.1f}"
            for place, value in run
            if value is not None
        ]
        strokes += [] if is_gap else [f"M{points[0]}L{' '.join(points)}"]
    return "".join(strokes)
