"""One function for each style of series, which gives its Plotly traces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tagtalk.domain.chart import Numbers, Style, Trace
from tagtalk.render import look
from tagtalk.render.axes import Position, literal, number
from tagtalk.render.look import Json

_FEW_POINTS = 40  # up to this many, a line shows each of its samples
_MANY_POINTS = 500


@dataclass(frozen=True)
class Placed:
    """A series with its name in words and its values as positions on the axes."""

    trace: Trace
    name: str
    colour: str
    x: list[Position]
    y: list[Position]
    on_time_axis: bool

    @property
    def hover(self) -> dict[str, list[Any]]:
        notes = self.trace.notes
        return {"hovertext": [literal(note) for note in notes]} if notes else {}


def draw(series: Placed) -> list[Json]:
    common: Json = {"name": series.name, "x": series.x, **series.hover}
    if series.trace.right_axis:
        common["yaxis"] = "y2"
    return [common | part for part in _DRAWERS[series.trace.style](series)]


def _numbers(values: Numbers) -> list[float | None]:
    return [number(value) for value in values]


def _line(series: Placed) -> list[Json]:
    dash = "dash" if series.trace.style == "dashed" else "solid"
    columns: dict[str, list[Any]] = {"x": series.x, "y": series.y, **series.hover}
    if series.on_time_axis:
        columns = _break_where_clocks_go_back(columns)
    line = {
        "color": series.colour,
        "width": 1.2 if len(series.x) > _MANY_POINTS else 2,
        "dash": dash,
    }
    return [{"type": "scatter", "line": line, **columns, **_dots(columns["y"])}]


def _break_where_clocks_go_back(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The repeated hour is drawn twice, with no stroke running backwards between the two."""
    x = columns["x"]
    turns = [at for at in range(1, len(x)) if x[at] and x[at - 1] and x[at] < x[at - 1]]
    broken = {key: list(values) for key, values in columns.items()}
    for at in reversed(turns):
        for key, values in broken.items():
            values.insert(at, x[at] if key == "x" else None)
    return broken


def _dots(y: Sequence[Position]) -> Json:
    """A sample between two gaps has no line to be part of, and would not show at all."""
    if len(y) <= _FEW_POINTS:
        return {"mode": "lines+markers", "marker": {"size": 6}}
    padded = [None, *y, None]
    sizes = [
        5 if before is None and after is None and value is not None else 0
        for before, value, after in zip(padded, y, padded[2:], strict=False)
    ]
    if not any(sizes):
        return {"mode": "lines"}
    return {"mode": "lines+markers", "marker": {"size": sizes, "opacity": 1, "line": {"width": 0}}}


def _points(series: Placed) -> list[Json]:
    crowded = len(series.x) > _MANY_POINTS
    marker = {
        "color": series.colour,
        "size": 4 if crowded else 8,
        "opacity": 0.6 if crowded else 0.9,
    }
    return [{"type": "scatter", "mode": "markers", "y": series.y, "marker": marker}]


def _bars(series: Placed) -> list[Json]:
    return [{"type": "bar", "y": series.y, "marker": {"color": series.colour}}]


def _band(series: Placed) -> list[Json]:
    """An outline for each stretch between gaps, and an unseen line that tells both bounds."""
    low = _numbers(series.trace.low)
    outline_x: list[Position] = []
    outline_y: list[Position] = []
    points = zip(series.x, low, series.y, strict=True)
    for is_gap, stretch in groupby(points, key=lambda point: None in point):
        if not is_gap:
            x, bottom, top = zip(*stretch, strict=True)
            outline_x += [*x, *reversed(x), None]
            outline_y += [*top, *reversed(bottom), None]
    shade = look.translucent(series.colour, 0.2)
    unseen = {"type": "scatter", "mode": "lines", "line": {"width": 0, "color": shade}}
    bounds = f"%{{customdata:{look.NUMBER_FORMAT}}} – %{{y:{look.NUMBER_FORMAT}}}"
    fill = {"fill": "toself", "fillcolor": shade, "hoverinfo": "skip"}
    hover = {"customdata": low, "hovertemplate": bounds, "showlegend": False}
    group = {"legendgroup": f"band {series.name}"}
    return [
        unseen | group | fill | {"x": outline_x, "y": outline_y},
        unseen | group | hover | {"y": series.y},
    ]


def _colour_bar(series: Placed) -> Json:
    title = {"text": series.name, "side": "right"}
    return {
        "colorscale": look.COLOUR_SCALE,
        "colorbar": {"title": title, "thickness": 12, "outlinewidth": 0},
    }


def _heatmap(series: Placed) -> list[Json]:
    cells = {"type": "heatmap", "y": series.y, "z": [_numbers(row) for row in series.trace.z]}
    hover = f"%{{x}}, %{{y}}<br>%{{z:{look.NUMBER_FORMAT}}}<extra></extra>"
    return [cells | _colour_bar(series) | {"hoverongaps": False, "hovertemplate": hover}]


def _candles(series: Placed) -> list[Json]:
    trace = series.trace
    return [
        {
            "type": "candlestick",
            "open": _numbers(trace.open),
            "high": _numbers(trace.high),
            "low": _numbers(trace.low),
            "close": series.y,
            # Hollow or filled as well as coloured: which colour means "up" differs by country.
            "increasing": {"line": {"color": look.RISING}, "fillcolor": look.CLEAR},
            "decreasing": {"line": {"color": look.FALLING}, "fillcolor": look.FALLING},
            "line": {"width": 1.2},
        }
    ]


def _map(series: Placed) -> list[Json]:
    """Points on a grid of degrees. Plotly's own maps fetch their background from the network."""
    [points] = _points(series)
    points["marker"] |= {"size": 6 if len(series.x) > _MANY_POINTS else 9, "opacity": 0.85}
    hover = "%{y}, %{x}"
    if series.trace.z:
        points["marker"] |= {"color": _numbers(series.trace.z[0]), **_colour_bar(series)}
        hover += f"<br>%{{marker.color:{look.NUMBER_FORMAT}}}"
    if series.trace.notes:
        hover += "<br>%{hovertext}"
    return [points | {"hovertemplate": hover + "<extra></extra>"}]


_DRAWERS: dict[Style, Callable[[Placed], list[Json]]] = {
    "line": _line,
    "dashed": _line,
    "points": _points,
    "bars": _bars,
    "band": _band,
    "heatmap": _heatmap,
    "candles": _candles,
    "map": _map,
}
