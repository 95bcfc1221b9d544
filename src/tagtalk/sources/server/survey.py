"""The queries that find out what a table holds. Every time here is on its stored clock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

import pyarrow as pa

from tagtalk.domain.catalog import MOST_LABEL_VALUES, Label
from tagtalk.domain.layout import Column
from tagtalk.domain.times import DAY, Span
from tagtalk.sources.server.engine import INTEGER, NUMBER, TEXT, Runner
from tagtalk.sources.server.reader import MOST_FIGURES_PER_QUERY
from tagtalk.sources.server.relation import ALL_TIME, Relation
from tagtalk.sources.states import Words

MOST_TAGS = 200_000
_MEASURES = ("count", "first_time", "last_time", "min", "max")
_TYPES = (INTEGER, INTEGER, INTEGER, NUMBER, NUMBER)
_LONGEST_CELL = 300


@dataclass(frozen=True)
class Figures:
    count: int = 0
    first: int = 0
    last: int = 0
    minimum: float = 0
    maximum: float = 0
    unit: str | None = None
    description: str | None = None

    def __add__(self, other: "Figures") -> "Figures":
        if not (self.count and other.count):
            return other if other.count else self
        return Figures(
            self.count + other.count,
            min(self.first, other.first),
            max(self.last, other.last),
            min(self.minimum, other.minimum),
            max(self.maximum, other.maximum),
            other.unit or self.unit,
            other.description or self.description,
        )


@dataclass(frozen=True)
class Tally:
    """The figures of some span of time."""

    rows: Figures = Figures()
    tags: dict[str, Figures] = field(default_factory=dict)

    def __add__(self, other: "Tally") -> "Tally":
        added = {name: self.tags.get(name, Figures()) + one for name, one in other.tags.items()}
        return Tally(self.rows + other.rows, self.tags | added)


class Surveying(Protocol):
    """What a ledger needs to ask of one table."""

    def any_value(self, column: Column) -> float | None: ...

    def extent(self) -> Figures: ...

    def latest_rows(self, extent: Figures, most: int) -> pa.Table:
        """Up to `most` of them, the latest first, as `sources.sample` wants them."""

    def tally(self, span: Span) -> Tally: ...

    def label(self, label: Label, span: Span) -> Label:
        """With the values that it has in the span added to its own."""

    def advice(self) -> str | None: ...


@runtime_checkable
class LooksCloser(Protocol):
    """What a survey may be able to do besides."""

    def words(self, column: Column, span: Span) -> Words:
        """Of a column of text."""

    def late(self, lasts: Mapping[str, int], latest: Span) -> Tally:
        """The rows of these tags that come after each one's last, but before the latest span."""


@dataclass(frozen=True)
class Survey:
    runner: Runner
    relation: Relation
    indexes: Sequence[Sequence[str]] | None

    def advice(self) -> str | None:
        return self._index_help()[1]

    def any_value(self, column: Column) -> float | None:
        value = self.relation.number(column)
        sql = f"SELECT {value} FROM {self.relation.sql} WHERE {value} > 0 LIMIT 1"
        return next((row[0] for row in self.runner.rows(sql, [NUMBER])), None)

    def extent(self) -> Figures:
        sql = f"SELECT {', '.join(self._of_rows())} {self._from(ALL_TIME)}"
        return _figures(*self.runner.rows(sql, _TYPES[:3])[0])

    def latest_rows(self, extent: Figures, most: int) -> pa.Table:
        relation, layout = self.relation, self.relation.layout
        left = relation.dialect.first_characters
        columns = {layout.time.name: (relation.stored(relation.time), INTEGER)}
        for column in layout.columns:
            if column.kind == "text":
                columns[column.name] = f"{left}({relation.label(column)}, {_LONGEST_CELL})", TEXT
            elif column.name not in columns and (column.is_number or column.kind == "boolean"):
                columns[column.name] = relation.value(column), NUMBER
        select = ", ".join(sql for sql, _ in columns.values())
        # Without an index, sorting a window that should hold enough rows is far quicker.
        window = (extent.last - extent.first) * 2 * most // max(1, extent.count)
        for start in (max(extent.first, extent.last - window), extent.first):
            rows = self._from(Span(start, extent.last + 1))
            sql = f"SELECT {select} {rows} ORDER BY {relation.time} DESC LIMIT {most}"
            found = self.runner.table(sql, [kind for _, kind in columns.values()])
            if len(found) * 4 >= most or start == extent.first:
                break
        return found.rename_columns(list(columns))

    def words(self, column: Column, span: Span) -> Words:
        relation = self.relation
        text, names = relation.label(column), map(relation.label, relation.layout.having("name"))
        tag = next(names, f"left({text}, 0)")  # a wide table has just one group
        word = f"CASE WHEN {relation.number(replace(column, states=()))} IS NULL THEN {text} END"
        rows = f"{self._from(span)} AND {text} IS NOT NULL"
        order = f"1, min({relation.time}), 2"
        sql = f"SELECT {tag}, {word} {rows} GROUP BY 1, 2 ORDER BY {order} LIMIT {MOST_TAGS}"
        found = defaultdict(list)
        for name, one in self.runner.rows(sql, [TEXT, TEXT]):
            found[name or column.name].append(one)
        if sum(map(len, found.values())) == MOST_TAGS:
            found.popitem()  # the limit may have cut off its numbers
        return found

    def late(self, lasts: Mapping[str, int], latest: Span) -> Tally:
        relation, name = self.relation, self.relation.layout.having("name")[0]
        # With no index by name, all tags' rows are read back to the earliest of these.
        is_cheap = self.indexes is None or any(index[0] == name.name for index in self.indexes)
        reach = DAY if is_cheap else min(DAY, 10 * (latest.end - latest.start))
        tests = [
            " AND ".join([relation.one_of(name, [tag], lasts), *relation.stored_in(since)])
            for tag, last in lasts.items()
            if (since := Span(last + 1, latest.start)).start > latest.start - reach
        ]
        span = Span(latest.start - reach, latest.start)
        return self.tally(span, f" AND (({') OR ('.join(tests)}))") if tests else Tally()

    def tally(self, span: Span, narrowing: str = "") -> Tally:
        relation, layout = self.relation, self.relation.layout
        values = layout.having("tag", "value")
        names = [relation.label(column) for column in layout.having("name")]
        about = layout.having("unit", "description")
        start = [*names, *self._of_rows(), *(f"max({relation.label(c)})" for c in about)]
        start_types = [TEXT] * len(names) + [INTEGER] * 3 + [TEXT] * len(about)
        grouping = f" GROUP BY 1 LIMIT {MOST_TAGS + 1}" if names else ""
        size, tags = MOST_FIGURES_PER_QUERY // len(_MEASURES), {}
        for some in (values[at : at + size] for at in range(0, len(values), size)):
            figures = [self._measure(name, column) for column in some for name in _MEASURES]
            sql = f"SELECT {', '.join(start + figures)} {self._from(span)}{narrowing}{grouping}"
            rows = Figures()
            for row in self.runner.rows(sql, [*start_types, *_TYPES * len(some)]):
                cells = iter(row[len(names) :])
                rows += _figures(*(next(cells) for _ in range(3)))
                words: dict[str, str] = {column.role: next(cells) for column in about}
                for column in some:
                    tags[row[0] if names else column.name] = replace(
                        _figures(*(next(cells) for _ in _MEASURES)),
                        unit=words.get("unit") or None,
                        description=words.get("description") or None,
                    )
        return Tally(rows, tags)

    def label(self, label: Label, span: Span) -> Label:
        value = self.relation.label(self.relation.layout.column(label.column))
        sql = (
            f"SELECT {value}, count(*) OVER () {self._from(span)} AND {value} IS NOT NULL "
            f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {MOST_LABEL_VALUES}"
        )
        found = self.runner.rows(sql, [TEXT, INTEGER])
        values = tuple(dict.fromkeys([*label.values, *(row[0] for row in found)]))
        distinct = max(label.distinct, len(values), found[0][1] if found else 0)
        return replace(label, values=values[:MOST_LABEL_VALUES], distinct=distinct)

    def _index_help(self) -> tuple[str | None, str | None]:
        if self.indexes is None:
            return None, None
        return self.relation.dialect.index_help(self.relation.layout, self.indexes)

    def _of_rows(self) -> list[str]:
        relation = self.relation
        return ["count(*)", *(relation.stored(f"{end}({relation.time})") for end in ("min", "max"))]

    def _measure(self, name: str, column: Column) -> str:
        relation = self.relation
        value, time = relation.value(column), relation.layout.time
        return relation.dialect.measure(name, time, v=value, t=relation.time)

    def _from(self, span: Span) -> str:
        tests = [*self.relation.stored_in(span), *self.relation.has_a_name()]
        if span.start > ALL_TIME.start and (test := self._index_help()[0]):
            tests.append(test)
        return f"FROM {self.relation.sql} WHERE {' AND '.join(tests)}"


def _figures(count: int, first: int, last: int, low: float = 0, high: float = 0) -> Figures:
    return Figures(count, first, last, low, high) if count else Figures()
