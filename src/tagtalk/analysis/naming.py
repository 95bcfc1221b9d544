"""Names figures by what tells them apart, and their heading by what they share."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Protocol

from tagtalk.analysis import groups, phrases
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.domain.request import Period
from tagtalk.domain.result import Cell, Message, Value


class Named(Protocol):
    @property
    def series(self) -> Series: ...
    @property
    def period(self) -> Period: ...
    @property
    def slots(self) -> tuple[Slot, ...]: ...


class Naming:
    def __init__(self, job: Job, items: Sequence[Named]) -> None:
        self.job = job
        self._first = items[0]
        every = list(dict.fromkeys(item.series for item in items))
        self._tag_names = list(dict.fromkeys(series.tag_name for series in every))
        self.tags_differ = len(self._tag_names) > 1
        owners = {(series.table.name, series.tag_name) for series in every}
        self.tables_differ = len(owners) > len(self._tag_names)
        pairs = {pair for series in every for pair in series.labels}
        columns = dict.fromkeys(column for series in every for column, _ in series.labels)
        self.columns = [
            column
            for column in columns
            if column == job.request.by_label or sum(c == column for c, _ in pairs) > 1
        ]
        self.periods_differ = len({item.period for item in items}) > 1

    @property
    def subject(self) -> Value:
        series = self._first.series
        shared = tuple(pair for pair in series.labels if pair[0] not in self.columns)
        if not (self.tags_differ or self.tables_differ):
            return self.job.name(replace(series, labels=shared))
        names: Value = self._tag_names
        if len(self._tag_names) > 3:
            names = Message("scope.tags", count=len(self._tag_names))
        owner = [value for _, value in shared]
        return Message("scope.series", tag=names, owner=owner) if owner else names

    @property
    def scope(self) -> list[Value]:
        period = ALL_TIME if self.periods_differ else self._first.period
        scope = self.job.scope(self._first.series, period)
        if self.periods_differ and scope == [Message("scope.all")]:
            return [Message("scope.each_period")]
        return scope

    def headers(self) -> list[str]:
        return [
            *["table"] * self.tables_differ,
            *["tag"] * self.tags_differ,
            *self.columns,
            *["period"] * self.periods_differ,
            *(groups.column_of(slot.key) for slot in self._first.slots),
        ]

    def owner(self, item: Named) -> list[Cell]:
        """What sets the item apart, other than its time group."""
        labels = dict(item.series.labels)
        parts: list[Cell] = [
            *[item.series.table.name] * self.tables_differ,
            *[item.series.tag_name] * self.tags_differ,
            *(labels.get(column) for column in self.columns),
        ]
        if self.periods_differ:
            period = phrases.period(item.period, self.job.zone) or Message("scope.all")
            parts.append(Message("verbatim", text=period))
        return parts

    def cells(self, item: Named) -> list[Cell]:
        return [*self.owner(item), *(slot.cell for slot in item.slots)]

    def name(self, item: Named) -> Value:
        return [*self.owner(item), *(slot.name for slot in item.slots)] or self.subject


def contest(job: Job, item: Named) -> Hashable:
    """Items with the same contest are ranked, counted or averaged together.

    "The hottest day of A and B" is a contest for each; "the hottest of A and B" is one.
    """
    request, series = job.request, item.series
    if not (request.by or request.every):
        return None
    by_table = "label" in request.by and not request.by_label
    tag = (
        None
        if "tag" in request.by or (by_table and series.table.has_unnamed_tag)
        else series.tag_name
    )
    table = None if "tag" in request.by or by_table else series.table.name
    labels = tuple(pair for pair in series.labels if not by_table and pair[0] != request.by_label)
    return table, tag, labels, item.period
