"""Where values go on an axis, as Plotly wants them."""

import html
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from itertools import pairwise
from numbers import Real
from typing import SupportsInt, cast

from tagtalk.domain import calendar
from tagtalk.domain.chart import Chart
from tagtalk.domain.result import Duration, Fact, Moment, Value
from tagtalk.domain.times import DAY, MINUTE, SECOND, Span, to_datetime
from tagtalk.render import look
from tagtalk.render.look import Json
from tagtalk.wording import Voice

Position = str | float | None

_MILLISECOND = SECOND // 1000
_MANY_TIMES = 500
# Digits, so that they read the same in every language. Ticks are spaced in milliseconds.
_TICK_FORMATS = [
    {"dtickrange": [None, 999], "value": "%H:%M:%S.%L\n%Y-%m-%d"},
    {"dtickrange": [999, 59_999], "value": "%H:%M:%S\n%Y-%m-%d"},
    {"dtickrange": [59_999, 86_399_999], "value": "%H:%M\n%Y-%m-%d"},
    {"dtickrange": [86_399_999, 2_000_000_000], "value": "%m-%d\n%Y"},
    {"dtickrange": [2_000_000_000, "M11"], "value": "%Y-%m"},
    {"dtickrange": ["M11", None], "value": "%Y"},
]


@dataclass(frozen=True)
class Axis:
    """Plotly's settings for an axis, and the function that places a value on it."""

    settings: Json
    place: Callable[[Value], Position]

    def place_all(self, values: Iterable[Value]) -> list[Position]:
        return [None if value is None else self.place(value) for value in values]


def literal(text: str) -> str:
    """Plotly reads some HTML tags, entities and %{templates} in any text that it draws."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def label(value: Value, voice: Voice) -> str:
    return "" if value is None else literal(voice.plain(value))


def number(value: Value) -> float | None:
    """JSON has no NaN or infinity, and neither can be drawn."""
    if type(value) is float:  # as thousands are, and asking whether one is Real is slow
        return value if math.isfinite(value) else None
    if isinstance(value, Fact):
        value = value.value
    elif isinstance(value, Duration):
        value = value.length / SECOND
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None


def x_axis(chart: Chart, voice: Voice) -> Axis:
    title = label(chart.x_title, voice)
    if chart.x_axis == "time":
        return _time_axis(chart, title, voice)
    return _number_axis(title) if chart.x_axis == "number" else _category_axis(title, voice)


def y_axis(chart: Chart, voice: Voice) -> Axis:
    title = label(chart.y_title, voice)
    rows = [row for trace in chart.traces if trace.style == "heatmap" for row in trace.y]
    if all(isinstance(row, Real) for row in rows):
        return _number_axis(title)
    axis = _category_axis(title, voice)
    axis.settings["autorange"] = "reversed"  # named rows read from the top, as in a table
    return axis


def _number_axis(title: str) -> Axis:
    return Axis(look.axis(title) | {"type": "linear"}, number)


def _category_axis(title: str, voice: Voice) -> Axis:
    settings = look.axis(title) | {"type": "category", "showgrid": False}
    return Axis(settings, lambda value: label(value, voice))


def _instant(value: Value) -> int:
    if type(value) is int:
        return value
    return value.instant if isinstance(value, Moment) else int(cast(SupportsInt, value))


def _time_axis(chart: Chart, title: str, voice: Voice) -> Axis:
    """Plotly knows no time zones, so it is given the zone's wall clock."""

    def wall_clock(value: Value) -> str:
        return to_datetime(_instant(value), voice.zone).replace(tzinfo=None).isoformat(" ")

    instants = sorted({_instant(x) for trace in chart.traces for x in trace.x if x is not None})
    step = min((later - earlier for earlier, later in pairwise(instants)), default=DAY)
    if step < _MILLISECOND and instants[-1] - instants[0] <= MINUTE:
        # Plotly's dates are too coarse for a waveform, which gets seconds from its start instead.
        origin = instants[0] // SECOND * SECOND
        axis = _number_axis(f"0 s = {wall_clock(origin)} {voice.zone.key}")
        settings = axis.settings | {"ticksuffix": " s", "hoverformat": ".9~f"}
        return Axis(settings, lambda value: (_instant(value) - origin) / SECOND)

    if has_fractions := any(instant % SECOND for instant in instants):
        clock = " %H:%M:%S.%4f"
    elif any(instant % MINUTE for instant in instants):
        clock = " %H:%M:%S"
    else:
        clock = "" if all(wall_clock(at).endswith("00:00:00") for at in instants) else " %H:%M"
    settings = look.axis(f"{title} ({voice.zone.key})" if title else voice.zone.key)
    settings |= {
        "type": "date",
        "tickformatstops": _TICK_FORMATS,
        "hoverformat": "%Y-%m-%d" + clock,
    }
    if len(instants) < _MANY_TIMES or has_fractions:
        return Axis(settings, wall_clock)
    spelt = dict(zip(instants, _wall_clocks(instants, voice.zone), strict=True))
    return Axis(settings, lambda value: spelt.get(_instant(value)) or wall_clock(value))


def _wall_clocks(instants: list[int], zone: tzinfo) -> list[str]:
    """Of sorted whole seconds, several times quicker than one by one."""
    import numpy as np

    parts = list(calendar.offsets(Span(instants[0], instants[-1] + 1), zone))
    places = np.searchsorted([part.end for part, _ in parts], instants, "right")
    local = np.array(instants) + np.array([offset for _, offset in parts])[places]
    spelt = np.datetime_as_string((local // SECOND).astype("datetime64[s]")).tolist()
    return [text.replace("T", " ") for text in spelt]
