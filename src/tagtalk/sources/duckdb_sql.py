"""Writes DuckDB's SQL for a selection. Users' names appear only quoted."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC
from pathlib import Path

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.query import Bins, Filter, Key, Selection, Test
from tagtalk.domain.request import LabelFilter, Length
from tagtalk.domain.times import SECOND, Span, to_datetime
from tagtalk.sources.clock_sql import Clock

_MEASURES = {
    "count": "count({v})",
    "sum": "fsum({v})",
    "mean": "avg({v})",
    "min": "min({v})",
    "max": "max({v})",
    "std": "stddev_samp({v})",
    "var": "var_samp({v})",
    "rms": "sqrt(avg(pow({v}, 2)))",
    "kurtosis": "kurtosis_pop({v}) + 3",
    "first": "arg_min({v}, {t})",
    "last": "arg_max({v}, {t})",
    "first_time": "epoch_ns(min({t}) FILTER ({v} IS NOT NULL))",
    "last_time": "epoch_ns(max({t}) FILTER ({v} IS NOT NULL))",
    "min_time": "epoch_ns(arg_min({t}, {v}))",
    "max_time": "epoch_ns(arg_max({t}, {v}))",
    "marked": "count({v}) FILTER ({marked})",
    "corr": "corr({v}, {against})",
    "pairs": "regr_count({v}, {against})",
}


def share_of(measure: str) -> float | None:
    """0.95 for p95, and None for a measure that is no percentile."""
    return None if measure in _MEASURES else float(measure.removeprefix("p")) / 100


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text(value: str) -> str:
    parts = ["'" + part.replace("'", "''") + "'" for part in value.split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})"


def number(value: float) -> str:
    # Without an exponent a literal is a DECIMAL, which does not always round to the same double.
    spelt = repr(float(value))
    return spelt if len(spelt) <= 12 or "e" in spelt else f"{spelt}e0"


def bin_of(value: str, bins: Bins) -> str:
    """The highest value belongs to the last bin. Every SQL database here reads this alike."""
    index = f"floor(({value} - {number(bins.low)}) / {number(bins.width)} + 1e-9)"
    return f"CAST(least({index}, {bins.count - 1}) AS BIGINT)"


def timestamp(instant: int) -> str:
    fraction = f".{instant % SECOND:09d}" if instant % SECOND else ""
    return f"TIMESTAMP_NS '{to_datetime(instant, UTC):%Y-%m-%d %H:%M:%S}{fraction}'"


def read_parquet(files: Sequence[Path]) -> str:
    paths = ", ".join(text(str(file)) for file in files)
    merging = ", union_by_name = true" if len(files) > 1 else ""
    return f"read_parquet([{paths}], hive_partitioning = false{merging})"


class Names:
    """Readable names that are distinct even to a database that ignores case."""

    def __init__(self) -> None:
        self.quoted: dict[str, str] = {}
        self._taken: set[str] = set()

    def of(self, key: str, wanted: str) -> str:
        if key not in self.quoted:
            name = "".join(filter(str.isprintable, wanted))
            while not name or name.lower() in self._taken:
                name += "_"
            self._taken.add(name.lower())
            self.quoted[key] = identifier(name)
        return self.quoted[key]


class Statement:
    """One query, with the views that give the stored columns their users' names."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.decoders: dict[str, Callable[[int], int]] = {}
        self._table = selection.table
        self._views = Names()
        self._columns: dict[str, tuple[Table, Names]] = {}
        self._joins: dict[Test, tuple[str, str]] = {}
        self._time = self._column(self._table, self._table.time_column, "time")
        self._clock = Clock(f"epoch_ns({self._time})", selection.span, selection.zone)

    @property
    def has_joins(self) -> bool:
        """Whether the queries written so far read another tag at its latest sample."""
        return bool(self._joins)

    def views(self) -> Iterable[str]:
        for table, names in self._columns.values():
            columns = ", ".join(f"{identifier(c)} AS {name}" for c, name in names.quoted.items())
            files = read_parquet(table.files)
            yield f"CREATE TEMP VIEW {self._view(table)} AS SELECT {columns} FROM {files}"

    def aggregate(
        self, measures: tuple[str, ...], keys: tuple[Key, ...], against: Tag | None
    ) -> str:
        """Columns: the keys, the name if the table is long, then each tag's measures in turn."""
        tags = self.selection.tags
        groups = [f"{self._key(key, f'key{i}')} AS key{i}" for i, key in enumerate(keys)]
        if self._table.is_long and tags:
            groups.append(self._name(self._table))
        subjects = (tags[:1] if self._table.is_long else tags) or (None,)
        own = [test for test in self.selection.where.tests if test.tag is None]
        figures = []
        for tag in subjects:
            value = self._value(tag)
            if own and len(subjects) > 1:  # each column is filtered by its own values
                value = f"CASE WHEN {self._passes(Filter(tests=tuple(own)), tag)} THEN {value} END"
            figures += [self._measure(name, tag, value, against) for name in measures]
        where = self._where(subjects[0] if len(subjects) == 1 else None)
        grouping = "\nGROUP BY ALL" if groups else ""
        return f"SELECT {', '.join(groups + figures)}\n{self._from()}\nWHERE {where}{grouping}"

    def sorted_values(self, keys: tuple[Key, ...]) -> str:
        """The keys and the value of each sample of its one tag, sorted by those."""
        [tag] = self.selection.tags
        order = [*(self._key(key, f"key{i}") for i, key in enumerate(keys)), self._value(tag)]
        where = f"{self._where(tag)} AND {order[-1]} IS NOT NULL"
        return f"SELECT {', '.join(order)}\n{self._from()}\nWHERE {where}\nORDER BY ALL"

    def scan(self, labels: tuple[Label, ...]) -> str:
        tags = self.selection.tags
        first = tags[0] if tags else None
        columns = [f"epoch_ns({self._time}) AS epoch"]
        columns += [f"{self._value(tag)} AS value{i}" for i, tag in enumerate(tags)]
        columns += [f"{self._label(self._table, x)} AS label{i}" for i, x in enumerate(labels)]
        if self.selection.marked:
            passes = self._passes(self.selection.marked, first)
            columns.append(f"coalesce({passes}, false) AS marked")
        where = self._where(first)
        where += "".join(f" AND {self._stored(self._table, tag)} IS NOT NULL" for tag in tags)
        order = "" if self._stored_in_order() else f"\nORDER BY {self._time}"
        return f"SELECT {', '.join(columns)}\n{self._from()}\nWHERE {where}{order}"

    def _stored_in_order(self) -> bool:
        """One series of one file needs no sort, which also keeps equal times in file order."""
        pinned = {f.column for f in self.selection.where.labels if len(f.values) == 1}
        pinned -= {f.column for f in self.selection.where.labels if f.exclude}
        return (
            len(self._table.files) == 1
            and not self._joins
            and (not self._table.is_long or len(self.selection.tags) == 1)
            and all(x.name in pinned for x in self._table.labels if x.splits_series)
        )

    def _view(self, table: Table) -> str:
        return self._views.of(table.name, table.name)

    def _column(self, table: Table, stored: str, shown: str) -> str:
        _, names = self._columns.setdefault(table.name, (table, Names()))
        return "t." + names.of(stored, shown)

    def _name(self, table: Table) -> str:
        return self._column(table, table.name_column or "", "tag")

    def _label(self, table: Table, label: Label) -> str:
        return self._column(table, label.column, label.name)

    def _stored(self, table: Table, tag: Tag) -> str:
        return self._column(table, tag.column, "value" if table.is_long else tag.name)

    def _value(self, tag: Tag | None) -> str:
        if tag is None:
            return self._time
        value = self._stored(self._table, tag)
        scale, offset = self.selection.scale, self.selection.offset
        if (scale, offset) == (1, 0):
            return value
        return f"({value} * {number(scale)} + {number(offset)})"

    def _measure(self, name: str, tag: Tag | None, value: str, against: Tag | None) -> str:
        if (share := share_of(name)) is not None:
            return f"quantile_cont({value}, {share:.12g})"
        marked = self._passes(self.selection.marked or Filter(), tag) if name == "marked" else ""
        other = self._stored(self._table, against) if against else ""
        return _MEASURES[name].format(v=value, t=self._time, marked=marked, against=other)

    def _key(self, key: Key, column: str) -> str:
        match key:
            case Label():
                return self._label(self._table, key)
            case Length():
                sql, decoder = self._clock.bucket(key)
                if decoder:
                    self.decoders[column] = decoder
                return sql
            case Bins():
                return bin_of(self._value(self.selection.tags[0]), key)
        return self._clock.cycle(key)

    def _from(self) -> str:
        joins = "".join(f"\n{join}" for join, _ in self._joins.values())
        return f"FROM {self._view(self._table)} t{joins}"

    def _where(self, tag: Tag | None) -> str:
        parts = self._within(self.selection.span)
        if self._table.is_long and self.selection.tags:
            parts += self._named(self._name(self._table))
        return " AND ".join(parts + self._tests(self.selection.where, tag))

    def _within(self, span: Span) -> list[str]:
        return [f"{self._time} >= {timestamp(span.start)}", f"{self._time} < {timestamp(span.end)}"]

    def _named(self, column: str) -> list[str]:
        names = [tag.name for tag in self.selection.tags]
        return [_one_of(column, names)] if len(names) < len(self._table.tags) else []

    def _passes(self, rules: Filter, tag: Tag | None) -> str:
        return " AND ".join(self._tests(rules, tag)) or "true"

    def _tests(self, rules: Filter, tag: Tag | None) -> list[str]:
        found = [self._label_test(self._table, wanted) for wanted in rules.labels]
        for test in rules.tests:
            if test.tag:
                found.append(self._other_tag_test(test, test.table or self._table, test.tag))
            elif tag:
                found.append(_compare(self._stored(self._table, tag), test))
        return found + (self._clock.tests(rules.calendar) if rules.calendar else [])

    def _label_test(self, table: Table, wanted: LabelFilter) -> str:
        test = _one_of(self._label(table, table.labels_by_name[wanted.column]), wanted.values)
        return f"({test}) IS NOT TRUE" if wanted.exclude else test

    def _other_tag_test(self, test: Test, table: Table, tag: Tag) -> str:
        same_table = table.name == self._table.name
        is_selected = self.selection.tags == (tag,)
        if same_table and (is_selected or table.is_filled_by(tag)):
            return _compare(self._stored(table, tag), test)
        if test not in self._joins:
            self._joins[test] = self._latest_sample_join(test, table, tag)
        return self._joins[test][1]

    def _latest_sample_join(self, test: Test, table: Table, tag: Tag) -> tuple[str, str]:
        alias, value = f"g{len(self._joins)}", self._stored(table, tag)
        columns = [f"{self._column(table, table.time_column, 'time')} AS since", f"{value} AS held"]
        matches = []
        for i, label in enumerate(table.labels):
            if label.splits_series and (ours := self._table.labels_by_name.get(label.name)):
                columns.append(f"{self._label(table, label)} AS series{i}")
                matches.append(
                    f"{self._label(self._table, ours)} IS NOT DISTINCT FROM {alias}.series{i}"
                )
        where = f"{value} IS NOT NULL"
        if table.is_long:
            where += f" AND {_one_of(self._name(table), [tag.name])}"
        matches.append(f"{self._time} >= {alias}.since")
        join = (
            f"ASOF LEFT JOIN (SELECT {', '.join(columns)} FROM {self._view(table)} t "
            f"WHERE {where}) {alias} ON {' AND '.join(matches)}"
        )
        passes = _compare(f"{alias}.held", test)
        if lasts := tag.stale_after:
            passes += f" AND epoch_ns({self._time}) - epoch_ns({alias}.since) < {lasts}"
        return join, passes


def _one_of(column: str, values: Iterable[str]) -> str:
    spelt = [text(value) for value in values]
    return f"{column} = {spelt[0]}" if len(spelt) == 1 else f"{column} IN ({', '.join(spelt)})"


def _compare(column: str, test: Test) -> str:
    if test.op in ("between", "outside"):
        keyword = "BETWEEN" if test.op == "between" else "NOT BETWEEN"
        return f"{column} {keyword} {number(test.value)} AND {number(test.upper or 0)}"
    return f"{column} {test.op} {number(test.value)}"
