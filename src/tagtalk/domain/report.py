"""A report as data: what is wanted, and what was found. It holds no prose and no HTML."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tagtalk.domain.chart import Chart
from tagtalk.domain.request import Bearing, Condition, LabelFilter, Length, Period, Request
from tagtalk.domain.result import Fact, Message, Moment, Result, Value
from tagtalk.domain.times import Span

ReportKind = Literal["general", "vibration", "finance", "driving"]
Level = Literal["alert", "watch", "note"]
LEVELS: tuple[Level, ...] = ("alert", "watch", "note")


class ReportRequest(BaseModel):
    """All that is needed to make a report, now or again."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: ReportKind | None = None  # by default, the one that suits the data
    tables: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    labels: tuple[LabelFilter, ...] = ()
    # With two, the report is on the last, and the first takes the previous period's place.
    periods: tuple[Period, ...] = Field(default=(), max_length=2)
    against_year_before: bool = False  # instead of the previous period
    conditions: tuple[Condition, ...] = ()  # only the samples that pass are reported on
    limits: tuple[Condition, ...] = ()  # passing one of these is a finding
    amounts: tuple[str, ...] = ()  # tags whose samples add up, such as kWh or visitors
    counters: tuple[str, ...] = ()  # tags that are running totals
    every: Length | None = None  # of the table by time; by default one that suits the period
    forecast: bool = False
    horizon: Length | None = None
    template: str | None = None  # one of the user's own, by name
    language: Literal["en", "ko"] | None = None  # if not that of the conversation
    unit: str | None = None
    stored_unit: str | None = None
    zone: str | None = None
    bearing: Bearing | None = None

    def scope(self) -> Request:
        """The data that it is about."""
        shared = self.model_fields_set & Request.model_fields.keys() - {"every", "horizon"}
        return Request(**{name: getattr(self, name) for name in shared})


@dataclass(frozen=True)
class Point:
    """A finding. Advice is only ever given on one, which is its evidence."""

    level: Level
    text: Message
    advice: Message | None = None


@dataclass(frozen=True)
class Tile:
    """A headline figure."""

    name: Value
    value: Value
    note: Value = None


@dataclass(frozen=True)
class Listing:
    """A table whose figures keep their provenance."""

    title: Value
    headers: Sequence[Value]
    rows: Sequence[Sequence[Value]]
    note: Value = None


@dataclass
class Report:
    kind: ReportKind
    subject: Value
    scope: Value  # the period and the filters, as asked for
    span: Span  # from the first sample in it to just past the last
    ends: tuple[Moment, Moment]  # those two samples' times, as they are shown
    samples: Fact
    tiles: list[Tile] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    statistics: list[Listing] = field(default_factory=list)
    forecast: list[Message] = field(default_factory=list)  # empty unless one was backtested
    forecast_charts: list[Chart] = field(default_factory=list)
    quality: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)  # what the reader must know first
    method: list[Message] = field(default_factory=list)
    asides: list[Message] = field(default_factory=list)  # for whoever asked, not for the reader

    @property
    def title(self) -> Message:
        return Message(f"report.title.{'forecast' if self.forecast else self.kind}")

    @property
    def findings(self) -> list[Point]:
        """The gravest first."""
        return sorted(self.points, key=lambda point: LEVELS.index(point.level))

    @property
    def facts(self) -> list[Fact]:
        """Every figure that is printed."""
        printed: list[Value] = [
            self.samples,
            [[tile.value, tile.note] for tile in self.tiles],
            [[point.text, point.advice] for point in self.findings],
            [[listing.rows, listing.note] for listing in self.statistics],
            [*self.forecast, *self.quality, *self.warnings, *self.method],
        ]
        return Result([Message("verbatim", text=printed)]).facts
