"""A chart as data: what to draw, with no word of how."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tagtalk.domain.times import Span

if TYPE_CHECKING:
    from tagtalk.domain.result import Value

Style = Literal["line", "dashed", "points", "bars", "band", "heatmap", "candles", "map"]
Numbers = Sequence[float | None]  # None breaks a line, so that a gap shows as a gap


@dataclass(frozen=True)
class Trace:
    """One series. On a time axis `x` holds instants; on a map, x and y are degrees."""

    name: "Value"
    style: Style
    x: "Sequence[Value]"
    y: "Sequence[Value]"
    low: Numbers = ()  # a band spans low to y; a candle has low, high and open, and closes at y
    high: Numbers = ()
    open: Numbers = ()
    z: Sequence[Numbers] = ()  # a heat map's rows, one per y; on a map, one row of colour values
    notes: Sequence[str] = ()  # shown on hover, one per point
    right_axis: bool = False


@dataclass(frozen=True)
class Marker:
    """A labelled line across the chart: a limit on y, or a frequency on x."""

    axis: Literal["x", "y"]
    at: float
    name: "Value" = None


@dataclass(frozen=True)
class Chart:
    title: "Value"
    traces: Sequence[Trace]
    x_axis: Literal["time", "number", "category"] = "time"
    x_title: "Value" = None
    y_title: "Value" = None
    right_title: "Value" = None
    markers: Sequence[Marker] = ()
    shaded: Sequence[Span] = ()  # stretches of time to highlight
    kind: Literal["chart", "forecast"] = "chart"
