"""A chart as Plotly's JSON, and as a file that opens with no server and no network."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.times import Span
from tagtalk.render import axes, look, traces
from tagtalk.render.axes import Axis, label, number
from tagtalk.render.look import Json
from tagtalk.render.templating import fill
from tagtalk.wording import Voice


def figure(chart: Chart, voice: Voice) -> Json:
    """The `data`, `layout` and `config` that `Plotly.newPlot(element, figure)` takes."""
    x, y = axes.x_axis(chart, voice), axes.y_axis(chart, voice)
    placed = [
        traces.Placed(
            trace,
            label(trace.name, voice),
            colour,
            x.place_all(trace.x),
            y.place_all(trace.y),
            on_time_axis=chart.x_axis == "time",
        )
        for trace, colour in zip(chart.traces, _colours(chart.traces), strict=True)
    ]
    layout: Json = look.layout(label(chart.title, voice)) | {
        "xaxis": x.settings | {"showline": True, "rangeslider": {"visible": False}},
        "yaxis": y.settings,
        "showlegend": len(placed) > 1,
        "shapes": [
            *(_shade(span, x) for span in chart.shaded),
            *(_rule(marker, x, voice) for marker in chart.markers),
        ],
    }
    if _shares_x(chart):
        layout["hovermode"] = "x unified"
        layout["xaxis"] |= look.CURSOR
    if chart.x_axis == "number":
        layout["bargap"] = 0.04  # the bins of a histogram touch
    if chart.x_axis == "category" and any(trace.style == "heatmap" for trace in chart.traces):
        layout["xaxis"]["nticks"] = 12  # every other hour, upright, reads better than all aslant
    if any(trace.right_axis for trace in chart.traces):
        _add_right_axis(layout, label(chart.right_title, voice), placed)
    if any(trace.style == "map" for trace in chart.traces):
        _lay_out_as_map(layout, chart)
    data = [part for series in placed for part in traces.draw(series)]
    return {"data": data, "layout": layout, "config": look.config(voice.language)}


def page(figure: Json, title: str, language: str) -> bytes:
    """Plotly is put in as bytes: decoding and encoding its 5 MB would be half of a chart's time."""
    place = "<plotly>"  # users' text is escaped, so it cannot spell this
    text = fill("chart.html", figure=figure, title=title, language=language, plotly=place)
    around = text.encode(errors="replace").split(place.encode())
    return plotly_js().read_bytes().join(around)


@cache
def plotly_js() -> Path:
    """Plotly's JavaScript, found in its wheel without the cost of importing the package."""
    from importlib.metadata import distribution

    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


def _colours(series: Sequence[Trace]) -> list[str]:
    """A band has the colour of the line that it surrounds; every other series has its own."""
    lines = [trace for trace in series if trace.style != "band"]

    def owner(trace: Trace) -> int:
        if trace.style != "band":
            return next(at for at, line in enumerate(lines) if line is trace)
        alike = [at for at, line in enumerate(lines) if list(line.x) == list(trace.x)]
        named = [at for at, line in enumerate(lines) if line.name == trace.name]
        best = [at for at in named if at in alike] or alike or named
        return best[0] if best else max(len(lines) - 1, 0)

    return [look.PALETTE[owner(trace) % len(look.PALETTE)] for trace in series]


def _shares_x(chart: Chart) -> bool:
    """Whether hovering should list every series at one x, rather than find the nearest point."""
    styles = {trace.style for trace in chart.traces}
    scattered = "points" in styles and chart.x_axis != "time"
    return not scattered and not styles & {"heatmap", "map"} and len(chart.traces) <= 12


def _shade(span: Span, x: Axis) -> Json:
    return {
        "type": "rect",
        "layer": "below",
        "x0": x.place(span.start),
        "x1": x.place(span.end),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": look.translucent(look.ALERT, 0.14),
        # The outline keeps a stretch visible that is narrower than a pixel.
        "line": {"width": 1, "color": look.translucent(look.ALERT, 0.25)},
    }


def _rule(marker: Marker, x: Axis, voice: Voice) -> Json:
    text: Json = {"text": label(marker.name, voice), "font": {"size": 11}, "textposition": "end"}
    if marker.axis == "y":
        ends: Json = {"xref": "paper", "x0": 0, "x1": 1, "y0": marker.at, "y1": marker.at}
        text |= {"xanchor": "right", "yanchor": "bottom"}
    else:
        at = x.place(marker.at)
        ends = {"yref": "paper", "y0": 0, "y1": 1, "x0": at, "x1": at}
        text |= {"textangle": 0, "xanchor": "left", "yanchor": "top"}
    line = {"color": look.ALERT, "width": 1.2, "dash": "dot"}
    return {"type": "line", "line": line, "label": text, **ends}


def _add_right_axis(layout: Json, title: str, placed: Sequence[traces.Placed]) -> None:
    beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    layout["yaxis2"] = look.axis(title) | beside
    for key, right in (("yaxis", False), ("yaxis2", True)):
        colours = {series.colour for series in placed if series.trace.right_axis == right}
        if len(colours) == 1:  # the axis shows which series it measures
            layout[key] |= {"showline": True, "linewidth": 2, "linecolor": colours.pop()}


def _lay_out_as_map(layout: Json, chart: Chart) -> None:
    """A degree of longitude shrinks towards the poles; scaling for it keeps shapes true."""
    latitudes = [at for trace in chart.traces for y in trace.y if (at := number(y)) is not None]
    middle = (min(latitudes) + max(latitudes)) / 2 if latitudes else 0
    stretch = 1 / max(math.cos(math.radians(middle)), 0.2)
    layout["xaxis"] |= {"ticksuffix": "°"}
    layout["yaxis"] |= {"ticksuffix": "°", "scaleanchor": "x", "scaleratio": stretch}
