"""What a dashboard's panel shows at one moment, in no language yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagtalk.domain.dashboard import Panel
from tagtalk.domain.result import Fact, Result, Value
from tagtalk.domain.times import Span


@dataclass(frozen=True)
class Change:
    """A tile's figure beside the same figure of the period before."""

    previous: Fact
    period: Span
    difference: float
    percent: float | None  # None where a ratio means nothing, as for °C


@dataclass(frozen=True)
class Tile:
    figure: Fact
    label: Value  # which statistic it is
    word: str | None = None  # the name of a state, shown in place of the figure
    details: Sequence[tuple[Value, Value]] = ()
    change: Change | None = None
    outline: Sequence[float | None] = ()  # its course over the period, in equal steps


@dataclass(frozen=True)
class PanelView:
    """A panel that cannot be shown has the reason in its result."""

    panel: Panel
    title: Value
    result: Result
    queries: Sequence[str] = ()
    caption: Value = None  # filters, buckets and dates that the title leaves out
    span: Span | None = None  # what a time axis covers; with None, whatever data there is
    tile: Tile | None = None
    states: Sequence[str] | None = None  # set if the values are states; their names, if any
    error: str | None = None  # what the database said, if it is the one that failed
