"""Writes a server's SQL for a selection.

Each statement is one flat SELECT. Over a subquery, a distributed table would send its rows to one
node instead of being aggregated where they are.
"""

from collections.abc import Callable
from zoneinfo import ZoneInfo

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.query import Bins, Filter, Key, Selection, Test
from tagtalk.domain.request import LabelFilter, Length
from tagtalk.domain.times import Span
from tagtalk.sources.clock_sql import Clock
from tagtalk.sources.duckdb_sql import bin_of, number
from tagtalk.sources.server.dialect import Dialect, Rows
from tagtalk.sources.server.relation import Relation


class Statement:
    def __init__(self, selection: Selection, dialect: Dialect, stored_zone: ZoneInfo) -> None:
        self.selection = selection
        self.decoders: dict[int, Callable[[int], int]] = {}  # by the key's place
        self._dialect, self._stored_zone, self._table = dialect, stored_zone, selection.table
        self._ours = self._relation(self._table)
        self._epoch = self._ours.epoch(self._ours.stored(self._ours.time), selection.span)
        self._clock = Clock(self._epoch, selection.span, selection.zone, dialect.divided_by)
        self._joins: dict[Test, tuple[str, str]] = {}

    @property
    def subjects(self) -> tuple[Tag | None, ...]:
        """Those that get measures of their own in `aggregate`."""
        tags = self.selection.tags
        return (tags[:1] if self._table.is_long else tags) or (None,)

    def aggregate(
        self, measures: tuple[str, ...], keys: tuple[Key, ...], against: Tag | None
    ) -> str:
        """Columns: the keys, the name if the table is long, then each subject's measures."""
        groups = [self._key(key, place) for place, key in enumerate(keys)]
        if self._table.is_long and self.selection.tags:
            groups.append(self._ours.label(self._ours.layout.having("name")[0]))
        only = self.subjects[0] if len(self.subjects) == 1 else None
        own = Filter(tests=tuple(test for test in self.selection.where.tests if not test.tag))
        figures = []
        for tag in self.subjects:
            value = self._value(tag)
            if tag and not only:  # each column is filtered by its own values
                tests = " AND ".join([self._is_present(tag), *self._tests(own, tag)])
                value = f"CASE WHEN {tests} THEN {value} END"
            figures += [self._measure(name, tag, value, against) for name in measures]
        where = self._where(only, (only,) if only else ())
        places = ", ".join(str(place + 1) for place in range(len(groups)))
        grouping = f"\nGROUP BY {places}" if groups else ""
        return f"SELECT {', '.join(groups + figures)}\n{self._from()}\nWHERE {where}{grouping}"

    def scan(self, labels: tuple[Label, ...]) -> str:
        tags = self.selection.tags
        first = tags[0] if tags else None
        columns = [self._epoch, *map(self._value, tags)]
        columns += [_label(self._ours, label) for label in labels]
        if self.selection.marked:
            columns.append(f"coalesce({self._passes(self.selection.marked, first)}, false)")
        where = self._where(first, tags)
        # A time in the hour that a clock skips is out of order on the wall.
        order = "1" if "CASE" in self._epoch else self._ours.time
        return f"SELECT {', '.join(columns)}\n{self._from()}\nWHERE {where}\nORDER BY {order}"

    def _relation(self, table: Table) -> Relation:
        assert isinstance(table, DatabaseTable)
        return Relation(self._dialect, table.layout, self._stored_zone)

    def _is_present(self, tag: Tag) -> str:
        return self._ours.is_present(self._ours.layout.column(tag.column))

    def _value(self, tag: Tag | None) -> str:
        if tag is None:
            return self._ours.time
        value = self._ours.number(self._ours.layout.column(tag.column))
        scale, offset = self.selection.scale, self.selection.offset
        if (scale, offset) == (1, 0):
            return value
        return f"({value} * {number(scale)} + {number(offset)})"

    def _measure(self, name: str, tag: Tag | None, value: str, against: Tag | None) -> str:
        ours, parts = self._ours, {"v": value, "t": self._ours.time}
        if name not in self._dialect.measures:
            name, parts["share"] = "p", f"{float(name.removeprefix('p')) / 100:.12g}"
        if name == "marked":
            parts["marked"] = self._passes(self.selection.marked or Filter(), tag)
        if against:
            parts["against"] = ours.value(ours.layout.column(against.column))
        sql = self._dialect.measure(name, ours.layout.time, **parts)
        return ours.epoch(sql, self.selection.span) if name.endswith("_time") else sql

    def _key(self, key: Key, place: int) -> str:
        match key:
            case Label():
                return _label(self._ours, key)
            case Length():
                sql, decoder = self._clock.bucket(key)
                if decoder:
                    self.decoders[place] = decoder
                return sql
            case Bins():
                return bin_of(self._value(self.selection.tags[0]), key)
        return self._clock.cycle(key)

    def _from(self) -> str:
        return "\n".join([f"FROM {self._ours.sql}", *(join for join, _ in self._joins.values())])

    def _selected(self) -> list[str]:
        tests, tags = self._ours.during(self.selection.span), self.selection.tags
        # Even when all tags are wanted: an index may start with the name, and new tags may appear.
        return tests + (_named(self._ours, self._table, tags) if tags else self._ours.has_a_name())

    def _where(self, tag: Tag | None, needed: tuple[Tag, ...]) -> str:
        tests = [*self._selected(), *map(self._is_present, needed)]
        return " AND ".join(tests + self._tests(self.selection.where, tag))

    def _passes(self, rules: Filter, tag: Tag | None) -> str:
        return " AND ".join(self._tests(rules, tag)) or "true"

    def _tests(self, rules: Filter, tag: Tag | None) -> list[str]:
        found = list(map(self._label_test, rules.labels))
        for test in rules.tests:
            if test.tag:
                found.append(self._other_tag_test(test, test.table or self._table, test.tag))
            elif tag:
                found.append(_compared(self._ours, tag, test))
        return found + (self._clock.tests(rules.calendar) if rules.calendar else [])

    def _label_test(self, wanted: LabelFilter) -> str:
        label = self._table.labels_by_name[wanted.column]
        test = self._ours.one_of(
            self._ours.layout.column(label.column), wanted.values, label.values
        )
        return f"NOT coalesce({test}, false)" if wanted.exclude else test

    def _other_tag_test(self, test: Test, table: Table, tag: Tag) -> str:
        is_selected = self.selection.tags == (tag,)
        if table.name == self._table.name and (is_selected or table.is_filled_by(tag)):
            return f"{self._is_present(tag)} AND {_compared(self._ours, tag, test)}"
        if test not in self._joins:
            self._joins[test] = self._latest_sample(test, table, tag)
        return self._joins[test][1]

    def _latest_sample(self, test: Test, table: Table, tag: Tag) -> tuple[str, str]:
        alias, other, span = f"g{len(self._joins)}", self._relation(table), self.selection.span
        lasts = tag.stale_after
        span = Span(span.start - lasts if lasts else min(tag.first or 0, span.start), span.end)
        known = self._table.labels_by_name
        shared = [label for label in table.labels if label.splits_series and label.name in known]
        tests = [*other.during(span), *_named(other, table, (tag,))]
        tests.append(other.is_present(other.layout.column(tag.column)))
        theirs = Rows(
            f"{other.sql} WHERE {' AND '.join(tests)}",
            other.epoch(other.stored(other.time), span),
            [_label(other, label) for label in shared],
        )
        ours = Rows(
            f"{self._ours.sql} WHERE {' AND '.join(self._selected())}",
            self._epoch,
            [_label(self._ours, known[label.name]) for label in shared],
        )
        join, passes = self._dialect.latest_sample(alias, ours, theirs, _compared(other, tag, test))
        return join, f"{passes} AND {self._epoch} - {alias}.since < {lasts}" if lasts else passes


def _label(relation: Relation, label: Label) -> str:
    return relation.label(relation.layout.column(label.column))


def _named(relation: Relation, table: Table, tags: tuple[Tag, ...]) -> list[str]:
    names = [tag.name for tag in tags]
    return [relation.one_of(c, names, table.tags_by_name) for c in relation.layout.having("name")]


def _compared(relation: Relation, tag: Tag, test: Test) -> str:
    column = relation.layout.column(tag.column)
    low, high = (number(relation.limit(column, end)) for end in (test.value, test.upper or 0))
    if test.op in ("between", "outside"):
        inside = f"({relation.number(column)} BETWEEN {low} AND {high})"
        return inside if test.op == "between" else f"NOT {inside}"
    return f"{relation.number(column)} {test.op} {low}"
