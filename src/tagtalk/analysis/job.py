"""One request being carried out: what it names, how to read it, and how to cite a figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from tagtalk.analysis import lookup, phrases
from tagtalk.domain import units
from tagtalk.domain.catalog import Catalog, Table, Tag
from tagtalk.domain.query import Filter, Key, Reader, Selection, Test
from tagtalk.domain.request import Condition, LabelFilter, Period, Request
from tagtalk.domain.result import CannotAnswer, Fact, Message, Moment, Value
from tagtalk.domain.times import HOUR, MINUTE, Span, to_datetime, to_instant, zone_named

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ALL_TIME = Period()


@dataclass(frozen=True)
class Series:
    """A tag of a table, narrowed to some label values. With no tag, the table's rows."""

    table: Table
    tag: Tag | None
    labels: tuple[tuple[str, str], ...] = ()  # column and value

    @property
    def step(self) -> int | None:
        return (self.tag.step if self.tag else None) or self.table.step

    @property
    def tag_name(self) -> str:
        return self.tag.name if self.tag and not self.table.has_unnamed_tag else self.table.name

    @property
    def extent(self) -> Span:
        """From its first sample to just past its last."""
        owner = self.tag if self.tag and self.tag.first is not None else self.table
        return Span(owner.first or 0, (owner.last or 0) + 1)


class Job:
    """With `illustrate`, an operation adds a chart even where none was asked for."""

    def __init__(
        self,
        request: Request,
        catalog: Catalog,
        reader: Reader,
        zone: ZoneInfo,
        illustrate: bool = False,
    ) -> None:
        self.request = request
        self.catalog = catalog
        self.reader = reader
        self.zone = zone_named(request.zone) if request.zone else zone
        self.illustrate = illustrate
        self.periods = request.periods or (ALL_TIME,)
        self.period = self.periods[0]

    def amended(self, **changes: Any) -> "Job":
        request = self.request.model_copy(update=changes)
        return Job(request, self.catalog, self.reader, self.zone, self.illustrate)

    # What the request names

    @cached_property
    def tags(self) -> dict[Table, tuple[Tag, ...]]:
        return lookup.tags_of(self.request, self.catalog)

    def series(self) -> list[Series]:
        """Each stream of samples asked about: one per tag and per station, machine or the like."""
        found = []
        for table, tags in self.tags.items():
            splitting = tuple(label for label in table.labels if label.splits_series)
            if not splitting:
                found += [Series(table, tag) for tag in tags]
                continue
            names = {label.name for label in splitting}
            wanted = tuple(f for f in self.request.labels if f.column in names)
            whole = Selection(table, tags, Series(table, None).extent, self.zone, Filter(wanted))
            rows = self.reader.aggregate(whole, (), splitting).to_pylist()
            owned = [
                Series(
                    table,
                    table.tags_by_name[row["tag"]],
                    tuple((x.name, row[f"key{i}"]) for i, x in enumerate(splitting)),
                )
                for row in rows
                if all(row[f"key{i}"] is not None for i in range(len(splitting)))
            ]
            order = {tag.name: place for place, tag in enumerate(tags)}
            found += sorted(owned, key=lambda s: (order[s.tag.name if s.tag else ""], s.labels))
        return found

    def span(self, series: Series, period: Period | None = None) -> Span:
        """The part of the period in which the series has data. It may be empty."""
        period, extent = period or self.period, series.extent
        start = max(to_instant(period.start, self.zone), extent.start) if period.start else None
        end = min(to_instant(period.end, self.zone), extent.end) if period.end else extent.end
        start = min(extent.start if start is None else start, extent.end)
        return Span(start, max(start, end))

    # Reading

    def selection(
        self, series: Series, period: Period | None = None, span: Span | None = None
    ) -> Selection:
        """The series under all of the request's filters and in its unit. `span` overrides dates."""
        period = period or self.period
        pinned = tuple(LabelFilter(column=c, values=(v,)) for c, v in series.labels)
        labels = [f for f in self.request.labels if f.column not in dict(series.labels)]
        conditions = filter(None, (*self.request.conditions, period.when))
        tests = tuple(self.test(condition, series) for condition in conditions)
        scale, offset = self._conversion(series)
        return Selection(
            series.table,
            (series.tag,) if series.tag else (),
            span or self.span(series, period),
            self.zone,
            Filter((*pinned, *labels), tests, period),
            scale=scale,
            offset=offset,
        )

    def samples(
        self, series: Series, period: Period | None = None, span: Span | None = None
    ) -> "Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]":
        """Times and values in time order, a bounded batch at a time."""
        for batch in self.reader.scan(self.selection(series, period, span)):
            if len(batch):
                yield batch["time"].to_numpy(), batch["value0"].to_numpy()

    def aggregate(
        self, selection: Selection, measures: tuple[str, ...], keys: tuple[Key, ...] = ()
    ) -> list[dict[str, Any]]:
        """`Reader.aggregate` as plain rows, in the order of their keys."""
        found = self.reader.aggregate(selection, measures, keys)
        if keys:
            found = found.sort_by([(f"key{i}", "ascending") for i in range(len(keys))])
        rows: list[dict[str, Any]] = found.to_pylist()
        return rows

    def test(self, condition: Condition, series: Series) -> Test:
        table, tag = series.table, series.tag
        if condition.tag:
            table, tag = lookup.condition_tag(condition.tag, series.table, self.catalog)
        scale, offset = 1.0, 0.0
        stored = units.unit_named(self._stored_unit(tag))
        if stored and (given := units.unit_named(condition.unit)) and given != stored:
            if given.dimension != stored.dimension:
                raise _inconvertible(Series(table, tag), given.symbol, stored.symbol)
            scale, offset = units.conversion(given, stored)

        def stored_value(value: float) -> float:
            # Rounded, so that 30 °C is exactly 86 °F and a reading of 86 is not "above" it.
            return value if (scale, offset) == (1, 0) else float(f"{value * scale + offset:.12g}")

        upper = None if condition.upper is None else stored_value(condition.upper)
        test = Test(condition.op, stored_value(condition.value), upper)
        return replace(test, tag=tag, table=table) if condition.tag else test

    # Units

    def unit(self, series: Series) -> str | None:
        """The unit in which this series' values are read."""
        if self._conversion(series) != (1, 0) and (target := units.unit_named(self.request.unit)):
            return target.symbol
        return self._stored_unit(series.tag)

    def _stored_unit(self, tag: Tag | None) -> str | None:
        return (units.unit_of(tag) or self.request.stored_unit) if tag else None

    def _conversion(self, series: Series) -> tuple[float, float]:
        wanted, stored = self.request.unit, self._stored_unit(series.tag)
        if not wanted or not series.tag or wanted == stored:
            return 1.0, 0.0
        source, target = units.unit_named(stored), units.unit_named(wanted)
        if not stored:
            kind = target.dimension if target else None
            choices = [
                *dict.fromkeys(u.symbol for u in units.UNITS.values() if u.dimension == kind)
            ]
            question = Message("clarify.stored_unit", tag=series.tag_name, unit=wanted)
            raise CannotAnswer("clarify", question, choices=choices[: lookup.MOST_CHOICES])
        if source and target and source.dimension == target.dimension:
            return units.conversion(source, target)
        total = units.total_of(source)
        if target and total and total.dimension == target.dimension:
            return 1.0, 0.0  # it is the total over time that is converted
        raise _inconvertible(series, stored, wanted)

    # Saying

    def name(self, series: Series) -> Value:
        """The tag, with whatever else tells this series from its neighbours."""
        owner = [value for _, value in series.labels]
        if series.tag and series.tag_name != series.table.name and self._is_shared(series.tag):
            owner.insert(0, series.table.name)
        if not owner:
            return series.tag_name
        return Message("scope.series", tag=series.tag_name, owner=owner)

    def _is_shared(self, tag: Tag) -> bool:
        return sum(tag.name in table.tags_by_name for table in self.catalog.tables) > 1

    def conditions(self, series: Series, wanted: Sequence[Condition] | None = None) -> list[Value]:
        found: list[Value] = []
        for condition in self.request.conditions if wanted is None else wanted:
            tag = self.test(condition, series).tag or series.tag
            found.append(phrases.condition(condition, series.tag_name, tag.states if tag else ()))
        return found

    def scope(self, series: Series, period: Period | None = None) -> list[Value]:
        """The period and every filter that the series' name does not already show."""
        parts = phrases.period(period or self.period, self.zone)
        pinned = dict(series.labels)
        parts += [phrases.label(f) for f in self.request.labels if f.column not in pinned]
        return [*parts, *self.conditions(series)] or [Message("scope.all")]

    def moment(self, instant: int, series: Series) -> Moment:
        """A sample's time, as precisely as the series records it."""
        step, local = series.step or MINUTE, to_datetime(instant, self.zone)
        if step >= 23 * HOUR and not (local.hour or local.minute):
            return Moment(instant, "day")
        return Moment(instant, "second" if step < MINUTE else "minute")

    def fact(self, series: Series, statistic: str, value: float, **details: Any) -> Fact:
        """A figure about the series. Unit, period and query default to the request's."""
        defaults: dict[str, Any] = {
            "unit": self.unit(series),
            "period": self.span(series),
            "query": self.reader.queries[-1] if self.reader.queries else None,
        }
        return Fact(
            value,
            statistic,
            tag=series.tag.name if series.tag else None,
            table=series.table.name,
            labels=tuple(value for _, value in series.labels),
            **(defaults | details),
        )

    def no_data(self, series: Series, period: Period | None = None) -> CannotAnswer:
        """Says why there is nothing to report, and where there is data."""
        span, extent = self.span(series, period), series.extent
        if series.table.rows == 0 or (series.tag and series.tag.count == 0):
            key = "empty"
        elif span.start == span.end:
            key = "period"
        else:
            unfiltered = self.amended(conditions=(), labels=()).selection(series, ALL_TIME, span)
            key = "filtered" if self.aggregate(unfiltered, ()) else "inside"
        message = Message(
            f"no_data.{key}",
            subject=self.name(series),
            scope=self.scope(series, period),
            first=self.moment(extent.start, series),
            last=self.moment(extent.end - 1, series),
        )
        return CannotAnswer("no_data", message)


def _inconvertible(series: Series, source: str, target: str) -> CannotAnswer:
    message = Message("clarify.inconvertible", tag=series.tag_name, source=source, target=target)
    return CannotAnswer("clarify", message)
