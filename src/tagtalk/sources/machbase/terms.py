"""The parts of a SELECT over a selection. The reader and the TQL compiler both build on them."""

import re
from array import array
from collections.abc import Sequence

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.layout import Column, DatabaseTable, Layout
from tagtalk.domain.query import Bins, Filter, Key, Selection, Test
from tagtalk.domain.request import LabelFilter, Length
from tagtalk.sources.machbase.clock import Clock
from tagtalk.sources.machbase.spelling import case, identifier, instant, number, one_of, text

_AGGREGATES = {
    "count": "COUNT({v})",
    "sum": "SUM({v})",
    "mean": "AVG({v})",
    "min": "MIN({v})",
    "max": "MAX({v})",
    "std": "STDDEV({v})",
    "var": "VARIANCE({v})",
    "squares": "SUMSQ({v})",
}
# These are right only where WHERE has left out the rows that have no value.
BY_ROW = {
    "first": "FIRST({t}, {v})",
    "last": "LAST({t}, {v})",
    "first_time": "MIN({t})",
    "last_time": "MAX({t})",
    "min_time": "FIRST({v}, {t})",
    "max_time": "LAST({v}, {t})",
}
_LARGEST = "1e308"
_BAD = ("bad", "Bad", "BAD", "불량")


class Inexpressible(Exception):
    """Machbase's SQL cannot say this, or not exactly."""


def layout_of(table: Table) -> Layout:
    assert isinstance(table, DatabaseTable)
    return table.layout


def source_of(layout: Layout) -> str:
    """Always with its owner: a query without a token runs as SYS, whoever has logged in."""
    return ".".join(map(identifier, filter(None, [*layout.schema.split("."), layout.name])))


def time_of(layout: Layout) -> str:
    column = identifier(layout.time.name)
    return column if layout.time.is_time else f"FROM_TIMESTAMP({column} * {layout.time.tick})"


def is_in_the_row(test: Test, selection: Selection) -> bool:
    """As against in the latest sample of another tag, which no join of Machbase's can find."""
    table = selection.table
    if test.tag is None or (test.table or table).name != table.name:
        return test.tag is None
    return table.is_filled_by(test.tag) or selection.tags == (test.tag,)


def select(
    columns: Sequence[str], source: str, where: Sequence[str], groups: Sequence[str] = ()
) -> str:
    lines = [f"SELECT {', '.join(columns)}", f"FROM {source}"]
    lines += ["WHERE " + "\n  AND ".join(where)] if where else []
    lines += [f"GROUP BY {', '.join(groups)}"] if groups else []
    return "\n".join(lines)


class Terms:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.table = selection.table
        self.layout = layout_of(selection.table)
        self.source = source_of(self.layout)
        self.time = time_of(self.layout)
        self.name = identifier(self.table.name_column or "")
        self.clock = Clock(self.time, selection.span, selection.zone)

    def value(self, tag: Tag) -> str:
        scale, offset = self.selection.scale, self.selection.offset
        if (scale, offset) == (1, 0):
            return identifier(tag.column)
        return f"({identifier(tag.column)} * {number(scale)} + {number(offset)})"

    def aggregate(self, measure: str, value: str) -> str:
        if form := _AGGREGATES.get(measure) or BY_ROW.get(measure):
            return form.format(v=value, t=self.time)
        if percent := re.fullmatch(r"p([\d.e-]+)", measure):
            return f"PERCENTILE_CONT({value}, {float(percent[1]) / 100:.12g})"
        raise Inexpressible(measure)

    def key(self, key: Key) -> str:
        match key:
            case Label():
                return identifier(key.column)
            case Length():
                return self.clock.bucket(key)
            case Bins(low, width, count):  # FLOOR is only in recent engines
                value = self.value(self.selection.tags[0])
                edges = (number(low + (i - 1e-9) * width) for i in range(1, count))
                return case(
                    ((f"{value} < {e}", str(i)) for i, e in enumerate(edges)), str(count - 1)
                )
        return self.clock.cycle(key)

    def extent(self) -> list[str]:
        """The selection's tags and span: what Machbase finds by its indexes."""
        tags, span = self.selection.tags, self.selection.span
        is_some = self.table.is_long and tags and (len(tags) == 1 or tags != self.table.tags)
        names = [self.named(tags)] if is_some else []
        return [
            *names,
            f"{self.time} >= {instant(span.start)}",
            f"{self.time} < {instant(span.end)}",
        ]

    def is_present(self, tag: Tag, only_finite: bool = False) -> list[str]:
        column = identifier(tag.column)
        has_value = f"BETWEEN -{_LARGEST} AND {_LARGEST}" if only_finite else "IS NOT NULL"
        return [f"{column} {has_value}", *self.is_good()]

    def is_good(self) -> list[str]:
        """A value of bad quality counts as missing. OPC's codes for that are below 64."""
        found = []
        for judge in self.layout.having("quality"):
            column = identifier(judge.name)
            words = " OR ".join(f"{column} LIKE '{word}%'" for word in _BAD)
            is_bad = f"{column} BETWEEN 0 AND 63" if judge.is_number else words
            found.append(f"({column} IS NULL OR NOT ({is_bad}))")
        return found

    def named(self, tags: Sequence[Tag]) -> str:
        return self._holds(self.table.name_column or "", [tag.name for tag in tags])

    def tests(self, rules: Filter, tag: Tag | None) -> list[str]:
        """Without `tag`, the tests on the selected tag's own values are left out."""
        found = [self._label_test(wanted) for wanted in rules.labels]
        own = {one.column for one in self.selection.tags}
        for test in rules.tests:
            if not is_in_the_row(test, self.selection):
                raise Inexpressible("a condition on another tag's latest sample")
            if tested := test.tag or tag:
                found.append(compared(self.layout.column(tested.column), test))
            if tested and tested.column not in own:  # infinity is missing, and not above a limit
                found += self.is_present(tested, only_finite=True)
        return found + (self.clock.tests(rules.calendar) if rules.calendar else [])

    def marked(self, tag: Tag | None) -> str:
        """1 for a sample that passes, and else 0."""
        tests = self.tests(self.selection.marked or Filter(), tag)
        return case([(" AND ".join(tests), "1")] if tests else [], "0" if tests else "1")

    def _label_test(self, wanted: LabelFilter) -> str:
        column = self.table.labels_by_name[wanted.column].column
        test = self._holds(column, wanted.values)
        return f"({identifier(column)} IS NULL OR NOT ({test}))" if wanted.exclude else test

    def _holds(self, column: str, values: Sequence[str]) -> str:
        if self.layout.column(column).is_number:
            return one_of(identifier(column), (v for v in values if re.fullmatch(r"-?[0-9.]+", v)))
        return one_of(identifier(column), (text(value) for value in values if "\0" not in value))


def compared(stored: Column, test: Test) -> str:
    column, limits = identifier(stored.name), [test.value, test.upper or 0]
    if stored.type == "float":  # which holds 20.1 as 20.1000004, and that is not above 20.1
        limits = list(array("f", (max(-3e38, min(3e38, limit)) for limit in limits)))
    low, high = map(number, limits)
    if test.op == "between":
        return f"{column} BETWEEN {low} AND {high}"
    if test.op == "outside":
        return f"({column} < {low} OR {column} > {high})"
    return f"{column} {'<>' if test.op == '!=' else test.op} {low}"
