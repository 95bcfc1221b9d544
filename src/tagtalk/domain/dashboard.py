"""A dashboard as it is stored: requests, never data."""

import secrets
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from tagtalk.domain.errors import UsageError
from tagtalk.domain.request import Request
from tagtalk.domain.timeframe import Timeframe

MOST_PANELS = 60
MOST_TITLE_CHARACTERS = 120
FASTEST_REFRESH, SLOWEST_REFRESH = 5, 86_400  # seconds


def _spelt_one_way(period: str) -> str:
    try:
        return str(Timeframe.parse(period))
    except UsageError as error:
        raise ValueError(str(error)) from None


def _off_or_in_range(seconds: int) -> int:
    if seconds and not FASTEST_REFRESH <= seconds <= SLOWEST_REFRESH:
        raise ValueError(f"refresh is 0, or from {FASTEST_REFRESH} to {SLOWEST_REFRESH} seconds")
    return seconds


Title = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_TITLE_CHARACTERS)
]
PeriodText = Annotated[str, AfterValidator(_spelt_one_way)]
Refresh = Annotated[int, AfterValidator(_off_or_in_range)]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def changed(self, **changes: Any) -> Self:
        """A copy, checked as a new one would be."""
        return self.model_validate(dict(self) | changes)


class Panel(_Stored):
    """A chart, or a tile with the request's first statistic.

    One with dates in its request, or with a period, keeps them. Any other is run over
    the dashboard's period.
    """

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    kind: Literal["chart", "tile"] = "chart"
    request: Request
    title: Title | None = None  # else it is named after its request, in the viewer's language
    wide: bool = False
    period: PeriodText | None = None  # its own, if that moves with the clock

    @property
    def has_own_dates(self) -> bool:
        return bool(self.period) or any(one.start or one.end for one in self.request.periods)

    @property
    def follows_the_period(self) -> bool:
        """A forecast learns from all the history, whatever part of it is being looked at."""
        return not self.has_own_dates and self.request.op != "forecast"


class Dashboard(_Stored):
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    owner: str = ""
    title: Title
    period: PeriodText = "all"
    refresh: Refresh = 0  # seconds; 0 is never
    panels: tuple[Panel, ...] = Field(default=(), max_length=MOST_PANELS)
    shared: bool = False  # other users may look at it
    snapshot: str | None = None  # the artifact that shows it as the chat last left it
    revision: int = 0  # how often it has been saved
    updated: int = 0  # when it last was

    @property
    def timeframe(self) -> Timeframe:
        return Timeframe.parse(self.period)

    @property
    def numbered(self) -> list[Panel]:
        """The panels as they are counted, from 1: the charts, then the tiles above them."""
        return sorted(self.panels, key=lambda panel: panel.kind == "tile")

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(name for panel in self.panels for name in panel.request.tables))

    @property
    def address(self) -> str:
        return f"/dashboards/{self.id}"
