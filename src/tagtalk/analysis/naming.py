"""Names figures by what tells them apart, and their heading by what they share."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Protocol

from tagtalk.analysis import groups
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series, each_once
from tagtalk.domain.request import Period
from tagtalk.domain.result import Cell, Message, Value
from tagtalk.domain.times import Span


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
        self._first, self.series = items[0], items[0].series
        every = each_once(item.series for item in items)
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
        periods = each_once(item.period for item in items)
        self.periods_differ = len(periods) > 1
        self._periods = {period: job.period_name(every[0], period) for period in periods}

    @property
    def subject(self) -> Value:
        series = self.series
        shared = tuple(pair for pair in series.labels if pair[0] not in self.columns)
        if not (self.tags_differ or self.tables_differ):
            return self.job.subject(replace(series, labels=shared))
        owner = [value for _, value in shared]
        return Message("scope.series", tag=self.tags, owner=owner) if owner else self.tags

    @property
    def tags(self) -> Value:
        names = self._tag_names
        return names if len(names) <= 3 else Message("scope.tags", count=len(names))

    @property
    def scope(self) -> list[Value]:
        first = self._first
        own = self._own_parts(first.period)
        return [part for part in self.job.scope(first.series, first.period) if part not in own]

    def _own_parts(self, period: Period) -> list[Value]:
        """What the period's name does not share with all the others."""
        every = self._periods.values()
        return [part for part in self._periods[period] if any(part not in name for name in every)]

    def figure(self, what: Value) -> Value:
        """Such as "average pressure". Where each item names its own tag, just "average"."""
        if not self.tags_differ:
            return Message("list.of", what=what, subject=self.subject)
        owner = [value for column, value in self.series.labels if column not in self.columns]
        return Message("scope.series", tag=what, owner=owner) if owner else what

    def noun(self, count: int = 1) -> Value:
        """What the items are: days, stations, tags."""
        if self._first.slots:
            return groups.noun(self._first.slots[-1].key, count)
        if self.columns and not self.tags_differ:
            return Message("group.label", column=self.columns, count=count)
        if self.periods_differ and not self.tags_differ:
            is_by_state = len({period.when for period in self._periods}) > 1
            return Message("group.state" if is_by_state else "group.period", count=count)
        are_tags = self.tags_differ and not self.series.table.has_unnamed_tag
        return Message("group.tag" if are_tags else "group.table", count=count)

    def counted(self, count: Value) -> Value:
        if self._first.slots:
            return groups.counted(self._first.slots[-1].key, count)
        return Message("group.counted", count=count, noun=self.noun(1 if count == 1 else 2))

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
        parts: list[Cell] = [item.series.table.name] if self.tables_differ else []
        if self.tags_differ:
            parts.append(item.series.tag_name)
        if self.columns:
            parts += map(dict(item.series.labels).get, self.columns)
        if self.periods_differ:
            period = self._own_parts(item.period) or Message("scope.all")
            parts.append(Message("verbatim", text=period))
        return parts

    def cells(self, item: Named) -> list[Cell]:
        return [*self.owner(item), *[slot.cell for slot in item.slots]]

    def name(self, item: Named) -> Value:
        owner = self.owner(item)
        if self.periods_differ and self._is_dated_by_slot(item):
            owner.pop()
        return [*owner, *(slot.name for slot in item.slots)] or self.subject

    def _is_dated_by_slot(self, item: Named) -> bool:
        """Whether its day or month already tells which period it is of."""
        own = self._own_parts(item.period)
        slot = item.slots[0].span(self.job.zone) if item.slots else None
        if slot and len(own) == 1 and isinstance(own[0], Span):
            return own[0].start <= slot.start and slot.end <= own[0].end
        return False


def contest(job: Job, item: Named) -> Hashable:
    """Items with the same contest are ranked, counted or averaged together.

    "The hottest day of A and B" is a contest for each; "the hottest of A and B" is one.
    """
    request, series = job.request, item.series
    if not (request.by or request.every):
        return None
    if request.by == ("label",) and not request.every and len(job.tags) == 1 and not series.labels:
        return None  # there is no label to go by, so the tags are the rivals
    by_table = "label" in request.by and not request.by_label
    tag = (
        None
        if "tag" in request.by or (by_table and series.table.has_unnamed_tag)
        else series.tag_name
    )
    table = None if "tag" in request.by or by_table else series.table.name
    labels = tuple(pair for pair in series.labels if not by_table and pair[0] != request.by_label)
    return table, tag, labels, item.period
