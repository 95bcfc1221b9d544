"""Writes the SQL that merges a summary's blocks, and the rows where a period cuts a block."""

import re
from collections.abc import Iterable

from tagtalk.domain.catalog import Label, Table
from tagtalk.domain.query import Filter, Key
from tagtalk.sources.duckdb_sql import Statement, identifier, number, read_parquet, text
from tagtalk.sources.summary_cover import Piece

# Within the extremes, so that a constant has a variance of exactly zero.
_MEAN = "least(greatest(fsum(t.sum) / sum(t.count), min(t.min)), max(t.max))"
# Squares are taken about the group's mean, so that a large level does not swamp a small spread.
_VARIANCE = "fsum(t.squares + t.count * pow(t.mean - whole.mean, 2)) / nullif(sum(t.count) - 1, 0)"
_SUM_OF_SQUARES = "fsum(t.squares * {a} * {a} + t.count * pow(t.mean * {a} + {b}, 2))"
# From a group's blocks `t` and its `whole` figures. A value is given as value * {a} + {b}.
MEASURES = {
    "count": "sum(t.count)::BIGINT",
    "sum": "fsum(t.sum) * {a} + sum(t.count)::DOUBLE * {b}",
    "mean": _MEAN + " * {a} + {b}",
    "min": "min(t.min) * {a} + {b}",
    "max": "max(t.max) * {a} + {b}",
    "std": f"sqrt({_VARIANCE})" + " * {a}",
    "var": _VARIANCE + " * {a} * {a}",
    "rms": f"sqrt({_SUM_OF_SQUARES} / sum(t.count))",
    "first": "arg_min(t.first, t.time) * {a} + {b}",
    "last": "arg_max(t.last, t.last_time) * {a} + {b}",
    "first_time": "epoch_ns(min(t.time))",
    "last_time": "max(t.last_time)",
    "min_time": "arg_min(t.min_time, t.min)",
    "max_time": "arg_max(t.max_time, t.max)",
    "marked": "coalesce(sum(t.count) FILTER (t.marked), 0)::BIGINT",
}
_WHOLE = {"mean": _MEAN, "min": "min(t.min)", "max": "max(t.max)"}
_SAMPLE_AS_A_BLOCK = {
    "time": "t.time",
    "count": "1",
    "squares": "0",
    **dict.fromkeys(("sum", "mean", "min", "max", "first", "last"), "t.value"),
    **dict.fromkeys(("min_time", "max_time", "last_time"), "epoch_ns(t.time)"),
    **dict.fromkeys(("min_ties", "max_ties"), "1"),
}


class SummaryStatement(Statement):
    """Keys and filters see a block as a row of a long table, at the time of its first sample."""

    def merged(
        self, cover: list[Piece], measures: tuple[str, ...], keys: tuple[Key, ...]
    ) -> tuple[str, list[str]]:
        """The query, and the names of its columns after the keys and the tag's name."""
        scale, offset = number(self.selection.scale), number(self.selection.offset)
        figures = {name: MEASURES[name].format(a=scale, b=offset) for name in measures}
        # An extreme of a whole period is said with its time, which else takes a query for each tag.
        locates = len(self.selection.tags) > 1 and all(isinstance(key, Label) for key in keys)
        for end in (end for end in ("min", "max") if locates and end in measures):
            reaches = f"FILTER (t.{end} = whole.{end})"
            figures[f"{end}_first"] = f"min(t.{end}_time) {reaches}"
            figures[f"{end}_ties"] = f"(sum(t.{end}_ties) {reaches})::BIGINT"
        spelt = ", ".join(figures.values())
        whole = ", ".join(f"{sql} AS {n}" for n, sql in _WHOLE.items() if f"whole.{n}" in spelt)
        parts = self._parts(cover, set(re.findall(r"\bt\.(\w+)", f"{spelt} {whole}")), keys)
        columns = [*(f"key{i}" for i in range(len(keys))), "name"]
        groups, source = ", ".join(f"t.{column}" for column in columns), "parts t"
        if whole:
            same = " AND ".join(f"t.{c} IS NOT DISTINCT FROM whole.{c}" for c in columns)
            source += f" JOIN (SELECT {groups}, {whole} FROM parts t GROUP BY ALL) whole ON {same}"
        query = f"WITH parts AS ({parts}) SELECT {groups}, {spelt} FROM {source} GROUP BY ALL"
        return query, list(figures)

    def flaws(self, piece: Piece) -> str:
        span = self.selection.span
        inside = f"epoch_ns(t.time) >= {span.start} AND t.last_time < {span.end}"
        figures = (
            "sum(t.missing), sum(t.doubled), max(t.frozen), epoch_ns(min(t.time)), "
            f"max(t.last_time), sum(t.count) FILTER ({inside})"
        )
        return self._select([figures], piece)

    def _column(self, table: Table, stored: str, shown: str) -> str:
        return f"t.{identifier(stored)}"  # nobody reads this query, so it needs no view

    def _parts(self, cover: list[Piece], used: set[str], keys: tuple[Key, ...]) -> str:
        shared = [
            "t.name",
            *(f"{self._key(key, f'key{i}')} AS key{i}" for i, key in enumerate(keys)),
        ]
        if "marked" in used:
            shared.append(f"{self._passes(self.selection.marked or Filter(), None)} AS marked")
        figures = {name: sql for name, sql in _SAMPLE_AS_A_BLOCK.items() if name in used}
        stored = [f"t.{name}" for name in figures]
        sampled = [f"{sql} AS {name}" for name, sql in figures.items()]
        return " UNION ALL ".join(
            self._select(shared + (stored if piece.file else sampled), piece) for piece in cover
        )

    def _samples(self) -> str:
        """The table's rows in long form."""
        table, tags = self._table, self.selection.tags
        if table.is_long:
            return read_parquet(table.files)
        kept = ", ".join(["time", *(identifier(x.column) for x in table.labels if x.splits_series)])
        names = ", ".join(text(tag.name) for tag in tags)
        values = ", ".join(identifier(tag.column) for tag in tags)
        return (
            f"(SELECT {kept}, unnest([{names}]) AS name, unnest([{values}]) AS value "
            f"FROM {read_parquet(table.files)})"
        )

    def _select(self, columns: Iterable[str], piece: Piece) -> str:
        within = " OR ".join(" AND ".join(self._within(span)) for span in piece.spans)
        tests = [f"({within})", *self._named("t.name"), *self._tests(self.selection.where, None)]
        tests += [] if piece.file else ["t.value IS NOT NULL"]
        source = read_parquet([piece.file]) if piece.file else self._samples()
        return f"SELECT {', '.join(columns)} FROM {source} t WHERE {' AND '.join(tests)}"
