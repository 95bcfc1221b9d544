"""A forecast's chart, with every model's forecast of every tag for the reader to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from tagtalk.domain.chart import Chart, Trace

if TYPE_CHECKING:
    from tagtalk.domain.result import Value


@dataclass(frozen=True)
class ModelView:
    """A line of the leaderboard."""

    name: "Value"
    error: float  # mean absolute error in the backtest
    ratio: float | None  # to the naive baseline's error
    weight: float  # its share of the combination
    traces: Sequence[Trace]  # the forecast and its band


@dataclass(frozen=True)
class TagView:
    name: "Value"
    frame: Chart  # the title, the axes and the history
    models: Sequence[ModelView]  # the lowest error first
    chosen: int  # the model that the answer quotes
    notes: "Sequence[Value]"


@dataclass(frozen=True)
class ForecastChart(Chart):
    """As a plain chart it shows the chosen forecasts."""

    kind: Literal["chart", "forecast"] = "forecast"
    tags: Sequence[TagView] = field(kw_only=True)
