"""A chart as the ECharts option that Neo's CHART takes. It is JavaScript, run in the browser."""

import json
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from tagtalk.render import look

Kind = Literal["line", "scatter", "bar", "heatmap", "candlestick", "tile"]
# TQL counts braces inside quotes, Neo replaces column(N) anywhere, and </script ends a page.
_UNSAFE = re.compile(r"[{}<>&`\u2028\u2029]|(?<=column)\(")
_GRID = {"left": 24, "right": 32, "top": 76, "bottom": 44, "containLabel": True}
_MOST_IN_A_LEGEND = 6  # more than these scroll


@dataclass(frozen=True)
class Axis:
    """Where a field of the script's rows is placed."""

    column: int
    kind: Literal["time", "value", "category"]
    names: tuple[str, ...] = ()  # of a field that holds their places, such as a weekday's
    unit: str = ""
    is_named: bool = False  # its times are labels, and not places on a scale


@dataclass(frozen=True)
class Line:
    name: str
    column: int
    unit: str = ""
    is_right: bool = False  # on the right-hand axis


@dataclass(frozen=True)
class Picture:
    """With no axes, the only row's fields are set side by side."""

    kind: Kind
    title: str
    subtitle: str
    axes: tuple[Axis, ...]
    lines: tuple[Line, ...]  # two with one name are the lows and highs of one series
    limits: tuple[float, ...] = ()
    zone: str = "UTC"
    joins_gaps: bool = False  # an empty field is another series' sample, and no gap


class _Code(str):
    """JavaScript that is written as it is."""


def option(picture: Picture) -> str:
    parts: dict[str, Any] = {
        "color": list(look.PALETTE),
        "animation": False,
        "title": {"text": picture.title, "subtext": picture.subtitle, "left": "center", "top": 6},
    }
    parts["title"]["textStyle"] = {"fontSize": 14}
    if picture.kind == "tile":
        parts["title"] = _tile(picture)
    else:
        parts["grid"] = _GRID
        parts["tooltip"] = {"trigger": "item" if picture.kind == "heatmap" else "axis"}
        parts |= _heatmap(picture) if picture.kind == "heatmap" else _plot(picture)
    lines = [f"    {name}: {_spelt(value, is_outer=True)}" for name, value in parts.items()]
    return "{\n" + ",\n".join(lines) + "\n  }"


def _plot(picture: Picture) -> dict[str, Any]:
    lines, axes = picture.lines, picture.axes
    kind = axes[0].kind if len(axes) == 1 and not axes[0].is_named else "category"
    x_axis: dict[str, Any] = {"type": kind, "axisLabel": {"hideOverlap": True}}
    if kind == "value":
        x_axis |= {"scale": True, "name": axes[0].unit, "nameLocation": "middle", "nameGap": 26}
    elif kind == "category":
        x_axis["axisLabel"] |= {"interval": 0, "width": 120, "overflow": "truncate"}
    sides = [side for side in (False, True) if any(line.is_right == side for line in lines)]
    y_axes = [
        {"type": "value", "name": _unit([line for line in lines if line.is_right == side])}
        | {"scale": picture.kind != "bar", "splitLine": {"show": not side}}
        for side in sides
    ]
    series: list[dict[str, Any]]
    if not axes:
        x_axis["data"] = [line.name for line in lines]
        series = [{"type": "bar", "data": [_Code(f"column({line.column})[0]") for line in lines]}]
    elif picture.kind == "candlestick":
        colours = {"color": look.RISING, "borderColor": look.RISING}
        colours |= {"color0": look.FALLING, "borderColor0": look.FALLING}
        data = _rows("x", axes[0].column, *(line.column for line in lines))
        series = [{"type": "candlestick", "itemStyle": colours, "data": data}]
    else:
        series = [_series(picture, list(own), kind) for _, own in groupby(lines, lambda x: x.name)]
    if picture.limits:
        marks = [{"xAxis" if kind == "value" else "yAxis": limit} for limit in picture.limits]
        style = {"symbol": "none", "lineStyle": {"color": look.ALERT}}
        series[0]["markLine"] = style | {"label": {"position": "insideEndTop"}, "data": marks}
    parts: dict[str, Any] = {"xAxis": x_axis, "yAxis": y_axes, "series": series}
    names = {line.name for line in lines}
    if axes and len(names) > 1 and picture.kind != "candlestick":
        parts["legend"] = {
            "bottom": 8,
            "type": "scroll" if len(names) > _MOST_IN_A_LEGEND else "plain",
        }
    return parts | ({"dataZoom": [{"type": "inside"}]} if kind == "time" else {})


def _series(picture: Picture, lines: list[Line], x_kind: str) -> dict[str, Any]:
    line = lines[0]
    labels = [_label(axis, picture.zone) for axis in picture.axes]
    x = ' + ", " + '.join(labels) if x_kind == "category" else "x"
    found: dict[str, Any] = {"name": line.name, "type": picture.kind}
    found |= {"yAxisIndex": 1} if line.is_right else {}
    if picture.kind == "line":
        found |= {"showSymbol": False, "lineStyle": {"width": 1.5}}
        found |= {"connectNulls": True} if picture.joins_gaps else {}
    found |= {"symbolSize": 4} if picture.kind == "scatter" else {}
    if len(lines) == 1:
        return found | {"data": _rows(x, picture.axes[0].column, line.column)}
    # One line through the low and the high of each bucket looks as all the samples would.
    points = ", ".join(f"[{x}, column({one.column})[i]]" for one in lines)
    first = picture.axes[0].column
    return found | {"data": _Code(f"column({first}).flatMap((x, i) => [{points}])")}


def _heatmap(picture: Picture) -> dict[str, Any]:
    down, across = picture.axes
    shade = picture.lines[0].column
    values = f"column({shade}).filter(v => v !== null)"
    cells = ", ".join(_label(axis, picture.zone) for axis in (across, down))
    return {
        "grid": _GRID | {"bottom": 64},
        "xAxis": {"type": "category"} | _all_names(across),
        "yAxis": {"type": "category", "inverse": True} | _all_names(down),
        "visualMap": {
            "min": _Code(f"Math.min(...{values})"),
            "max": _Code(f"Math.max(...{values})"),
            "precision": 2,
            "calculable": True,
            "orient": "horizontal",
            "left": "center",
            "bottom": 0,
            "inRange": {"color": ["#440154", "#21918c", "#fde725"]},
        },
        "series": [{"type": "heatmap", "data": _rows(cells, down.column, shade)}],
    }


def _tile(picture: Picture) -> dict[str, Any]:
    line = picture.lines[0]
    digits = "{maximumSignificantDigits: 5}"
    figure = f'column({line.column})[0]?.toLocaleString("en", {digits}) ?? "-"'
    return {
        "text": _Code(f"({figure}) + {_spelt(f' {line.unit}'.rstrip())}"),
        "subtext": picture.title,
        "left": "center",
        "top": "middle",
        "textStyle": {"fontSize": 28},
    }


def _rows(x: str, first: int, *others: int) -> _Code:
    fields = "".join(f", column({column})[i]" for column in others)
    return _Code(f"column({first}).map((x, i) => [{x}{fields}])")


def _label(axis: Axis, zone: str) -> str:
    cell = f"column({axis.column})[i]"
    if axis.kind == "time":  # Swedish is the locale that writes 2024-03-09
        spelt = f'new Date({cell}).toLocaleString("sv", {_spelt({"timeZone": zone})})'
        return f'{spelt}.replace(" 00:00:00", "")'
    return f"{_spelt(axis.names)}[{cell}]" if axis.names else f"String({cell})"


def _all_names(axis: Axis) -> dict[str, Any]:
    return {"data": [name for name in axis.names if name]} if axis.names else {}


def _unit(lines: list[Line]) -> str:
    return lines[0].unit if len({line.unit for line in lines}) == 1 else ""


def _spelt(value: Any, is_outer: bool = False) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_spelt(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        if is_outer and len(value) > 1 and isinstance(value[0], dict):
            return "[\n      " + ",\n      ".join(map(_spelt, value)) + "\n    ]"
        return "[" + ", ".join(map(_spelt, value)) + "]"
    spelt = json.dumps(value, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", spelt)
