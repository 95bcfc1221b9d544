"""One request being carried out: what it names, how to read it, and how to cite a figure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from tagtalk.analysis import conversions, lookup, phrases
from tagtalk.domain import units
from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.query import Filter, Key, Reader, Selection, Test
from tagtalk.domain.request import Condition, LabelFilter, Period, Request
from tagtalk.domain.result import MOST_ROWS, CannotAnswer, Fact, Message, Moment, Value
from tagtalk.domain.times import HOUR, MINUTE, Span, to_datetime, to_instant, zone_named

if TYPE_CHECKING:
    import numpy as np
    import pyarrow
    from numpy.typing import NDArray

T = TypeVar("T")
ALL_TIME = Period()
_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")


@dataclass(frozen=True)
class Series:
    """A tag of a table, narrowed to some label values. With no tag, the table's rows."""

    table: Table
    tag: Tag | None
    labels: tuple[tuple[str, str], ...] = ()  # column and value

    def __hash__(self) -> int:  # the default would hash each of the tag's fields, for every bucket
        return hash((self.table.name, self.tag and self.tag.name, self.labels))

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

    @property
    def splitting_labels(self) -> tuple[tuple[str, str], ...]:
        known = self.table.labels_by_name
        return tuple(pair for pair in self.labels if known[pair[0]].splits_series)


@dataclass(frozen=True)
class Pool(Series):
    """Several series taken together. The table and tag are the first one's."""

    name: Value = field(default=None, compare=False)
    covers: Span = field(kw_only=True)

    @property
    def extent(self) -> Span:
        return self.covers


class Job:
    """With `illustrate`, an operation adds a chart even where none was asked for."""

    def __init__(
        self,
        request: Request,
        catalog: Catalog,
        reader: Reader,
        zone: ZoneInfo,
        illustrate: bool = False,
        most_rows: int = MOST_ROWS,
    ) -> None:
        self.request = request
        self.catalog = catalog
        self.reader = reader
        self.zone = zone_named(request.zone) if request.zone else zone
        self.illustrate = illustrate
        self.most_rows = most_rows  # of a table; an export takes more than an answer
        self.periods = request.periods or (ALL_TIME,)
        self.period = self.periods[0]

    def amended(self, **changes: Any) -> "Job":
        request = self.request.model_copy(update=changes)
        return Job(request, self.catalog, self.reader, self.zone, self.illustrate, self.most_rows)

    # What the request names

    @cached_property
    def tags(self) -> dict[Table, tuple[Tag, ...]]:
        return lookup.tags_of(self.request, self.catalog)

    @property
    def first_series(self) -> Series:
        table, tags = next(iter(self.tags.items()))
        is_named = tags and (self.request.tags or len(tags) == 1)
        return Series(table, tags[0] if is_named else None)

    def compared_labels(self, table: Table) -> list[Label]:
        """The label columns that get a figure per value."""
        request = self.request
        names = [request.by_label] if "label" in request.by and request.by_label else []
        if "label" in request.by and not names and len(self.tags) == 1:
            names = [label.name for label in splitting(table) or table.labels[:1]]
        for wanted in () if request.pooled else request.labels:
            if len(wanted.values) > 1 and not wanted.exclude:
                names.append(wanted.column)
        return [table.labels_by_name[name] for name in dict.fromkeys(names)]

    def series(self, compared: bool = False) -> list[Series]:
        """Each stream of samples asked about: one per tag and per station, machine or the like.

        With `compared`, also one per value of any other label that is being compared.
        """
        found = []
        for table, tags in self.tags.items():
            labels = [*splitting(table), *(self.compared_labels(table) if compared else ())]
            found += self.split(table, tags, list(dict.fromkeys(labels)))
        if not found:
            raise self.no_data(self.first_series)
        return found

    def split(self, table: Table, tags: tuple[Tag, ...], labels: list[Label]) -> list[Series]:
        """A series for each tag and each of the labels' values that it has, in the order named."""
        if not labels:
            return [Series(table, tag) for tag in tags or (None,)]
        names = [label.name for label in labels]
        wanted = tuple(f for f in self.request.labels if f.column in names)
        whole = Selection(table, tags, Series(table, None).extent, self.zone, Filter(wanted))
        found = []
        for row in self.reader.aggregate(whole, (), tuple(labels)).to_pylist():
            values = [row[f"key{i}"] for i in range(len(labels))]
            if None not in values:
                pairs = tuple(zip(names, values, strict=True))
                found.append(Series(table, table.tags_by_name.get(row["tag"]), pairs))
        return sorted(found, key=self.place)

    def place(self, series: Series) -> tuple[Any, ...]:
        """Sorts series as the request names them, and else by name."""
        labels = [(self._label_places.get(pair, 0), pair[1]) for pair in series.labels]
        tag = series.tag.name if series.tag else None
        return self._tag_places[series.table.name, tag], labels

    @cached_property
    def _tag_places(self) -> dict[tuple[str, str | None], int]:
        every = (
            (table.name, name)
            for table, tags in self.tags.items()
            for name in (None, *(tag.name for tag in tags))
        )
        return {key: place for place, key in enumerate(every)}

    @cached_property
    def _label_places(self) -> dict[tuple[str, str], int]:
        return {(f.column, v): i for f in self.request.labels for i, v in enumerate(f.values)}

    def whole_span(self, period: Period) -> Span:
        """The period's span in all the tables, so that they are cut into the same buckets."""
        spans = [self.span(Series(table, None), period) for table in self.tags]
        spans = [span for span in spans if span.start < span.end] or spans[:1]
        return Span(min(span.start for span in spans), max(span.end for span in spans))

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
        return rows_of(found)

    def test(self, condition: Condition, series: Series) -> Test:
        table, tag = series.table, series.tag
        if condition.tag:
            table, tag = lookup.condition_tag(condition.tag, series.table, self.catalog)
        stored = self._stored_unit(tag)
        scale, offset = conversions.of_limit(Series(table, tag).tag_name, condition.unit, stored)

        def stored_value(value: float) -> float:
            # Rounded, so that 30 °C is exactly 86 °F and a reading of 86 is not "above" it.
            is_converted = (scale, offset) != (1, 0)
            return conversions.rounded(value * scale + offset) if is_converted else value

        upper = None if condition.upper is None else stored_value(condition.upper)
        test = Test(condition.op, stored_value(condition.value), upper)
        return replace(test, tag=tag, table=table) if condition.tag else test

    # Units

    def unit(self, series: Series) -> str | None:
        """The unit in which this series' values are read."""
        if self._conversion(series) != (1, 0) and (target := units.unit_named(self.request.unit)):
            return target.symbol
        return self._stored_unit(series.tag)

    @cached_property
    def total_units(self) -> dict[str, units.Unit]:
        """By dimension: the one asked for, else the first rate's own, so that totals compare."""
        stored = (self._stored_unit(tag) for tags in self.tags.values() for tag in tags)
        asked = units.unit_named(self.request.unit)
        own = [asked, *(units.total_of(units.unit_named(x)) for x in (self.request.unit, *stored))]
        return {unit.dimension: unit for unit in reversed(own) if unit}

    def _stored_unit(self, tag: Tag | None) -> str | None:
        return (units.unit_of(tag) or self.request.stored_unit) if tag else None

    def _conversion(self, series: Series) -> tuple[float, float]:
        if not (self.request.unit and series.tag):
            return 1.0, 0.0
        stored = self._stored_unit(series.tag)
        return conversions.of_values(series.tag_name, stored, self.request.unit)

    # Saying

    def name(self, series: Series) -> Value:
        """The tag, with whatever else tells this series from its neighbours."""
        return self.owned(series, series.tag_name)

    def subject(self, series: Series) -> Value:
        """Its name without the unit in brackets, for a sentence whose figure carries the unit."""
        bracketed = _BRACKETED.fullmatch(series.tag_name)
        is_unit = bracketed and series.tag and bracketed[2].strip() == series.tag.unit
        return self.owned(series, bracketed[1] if bracketed and is_unit else series.tag_name)

    def owned(self, series: Series, phrase: Value) -> Value:
        """The phrase, followed by the series' table and labels where they tell it apart."""
        owner: list[Value] = [value for _, value in series.labels]
        if isinstance(series, Pool):
            phrase = series.name
        elif series.tag and series.tag_name != series.table.name and self._is_shared(series.tag):
            owner.insert(0, series.table.name)
        return Message("scope.series", tag=phrase, owner=owner) if owner else phrase

    def _is_shared(self, tag: Tag) -> bool:
        return sum(tag.name in table.tags_by_name for table in self.catalog.tables) > 1

    def conditions(
        self, series: Series, wanted: Sequence[Condition] | None = None, subject: Value = None
    ) -> list[Value]:
        found: list[Value] = []
        for condition in self.request.conditions if wanted is None else wanted:
            tag = self.test(condition, series).tag or series.tag
            states = tag.states if tag else ()
            found.append(phrases.condition(condition, subject or series.tag_name, states))
        return found

    def period_name(self, series: Series, period: Period) -> list[Value]:
        when = self.conditions(series, [period.when]) if period.when else None
        return phrases.period(period, self.zone, when)

    def scope(self, series: Series, period: Period | None = None) -> list[Value]:
        """The period and every filter that the series' name does not already show."""
        parts = self.period_name(series, period or self.period)
        pinned = dict(series.labels)
        parts += [phrases.label(f) for f in self.request.labels if f.column not in pinned]
        if self.request.conditions:
            parts.append(Message("scope.when", tests=self.conditions(series)))
        return parts or [Message("scope.all")]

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
            tag=series.tag.name if series.tag and not isinstance(series, Pool) else None,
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


def rows_of(found: "pyarrow.Table") -> list[dict[str, Any]]:
    """As `to_pylist`, which makes an Arrow object of each cell on the way."""
    columns = [
        column.to_pylist() if column.null_count else column.to_numpy().tolist()
        for column in found.columns
    ]
    names = found.column_names
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def each_once(items: Iterable[T]) -> list[T]:
    """In order. Thousands of figures share a few objects, so each object is hashed just once."""
    return list(dict.fromkeys({id(item): item for item in items}.values()))


def splitting(table: Table) -> list[Label]:
    return [label for label in table.labels if label.splits_series]
