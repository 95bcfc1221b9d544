"""PostgreSQL's SQL."""

from collections.abc import Sequence
from datetime import UTC
from zoneinfo import ZoneInfo

from tagtalk.domain.layout import Column, Layout
from tagtalk.domain.raw_sql import Grammar
from tagtalk.domain.times import DAY, SECOND, to_datetime
from tagtalk.sources.duckdb_sql import identifier
from tagtalk.sources.server.dialect import Dialect, Rows

_PRESENT = "FILTER (WHERE {v} IS NOT NULL)"
_A_NUMBER = r"^\s*[-+]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?\s*$"


def _kurtosis() -> str:
    """From sums of powers, which cancel so nearly that they have to be exact decimals."""
    n, a, b, c, d = (
        "count({v})::numeric",
        *(f"sum({' * '.join(['({v})::numeric'] * power)})" for power in (1, 2, 3, 4)),
    )
    spread = f"({n} * {b} - {a} * {a})"
    fourth = (
        f"{n} * {n} * ({n} * {d} - 4 * {a} * {c}) + 3 * {a} * {a} * (2 * {n} * {b} - {a} * {a})"
    )
    return f"(({fourth}) / nullif({spread} * {spread}, 0))::float8"


class PostgresDialect(Dialect):
    grammar = Grammar(
        "PostgreSQL",
        "postgres",
        "age|tochar|totimestamp|todate|make(date|interval|timestamptz)|timezone|widthbucket|"
        "boolor|booland|every|div|mod|justify(days|hours|interval)|jsonb?extract(scalar)?|"
        "localtimestamp|timebucketgapfill|locf|interpolate",
    )
    divided_by = "/"
    measures = {  # noqa: RUF012
        "count": "count({v})",
        "sum": "sum({v})",
        "mean": "avg({v})",
        "min": "min({v})",
        "max": "max({v})",
        "std": "stddev_samp({v})",
        "var": "var_samp({v})",
        "rms": "sqrt(avg({v} * {v}))",
        "kurtosis": _kurtosis(),
        "p": "percentile_cont({share}) WITHIN GROUP (ORDER BY {v})",
        # There is no arg_max, but arrays are compared by their first elements first.
        "first": f"(min(ARRAY[{{when}}, {{v}}]) {_PRESENT})[{{last}}]",
        "last": f"(max(ARRAY[{{when}}, {{v}}]) {_PRESENT})[{{last}}]",
        "min_time": f"(min(ARRAY[{{v}}, {{when}}]) {_PRESENT})",
        "max_time": f"(min(ARRAY[-({{v}}), {{when}}]) {_PRESENT})",
        "first_time": f"min({{t}}) {_PRESENT}",
        "last_time": f"max({{t}}) {_PRESENT}",
        "marked": "count({v}) FILTER (WHERE {marked})",
        "corr": "corr({v}, {against})",
        "pairs": "regr_count({v}, {against})",
    }

    def measure(self, name: str, time: Column, **parts: str) -> str:
        # In an array of doubles, a count of nanoseconds needs two elements to stay exact.
        stored = parts["t"]
        if time.is_time:
            parts |= {"when": f"date_part('epoch', {stored})", "last": "2"}
        else:
            parts |= {"when": f"{stored} / {SECOND}, {stored} % {SECOND}", "last": "3"}
        if name not in ("min_time", "max_time"):
            return super().measure(name, time, **parts)
        row = self.measures[name].format(**parts)
        if time.is_time:
            return _from_seconds(f"{row}[2]")
        return self.stored_time(time, f"{row}[2]::bigint * {SECOND} + {row}[3]::bigint")

    def identifier(self, name: str) -> str:
        return identifier(name)

    def text(self, value: str) -> str:
        # The E form means the same whatever standard_conforming_strings is.
        quoted = value.replace("\\", "\\\\").replace("'", "''")
        return f"E'{quoted}'" if "\\" in value else f"'{quoted}'"

    def time(self, column: Column, nanoseconds: int) -> str:
        moment = to_datetime(nanoseconds, UTC)
        if column.kind == "instant":
            return f"TIMESTAMPTZ '{moment}'"
        return f"DATE '{moment:%F}'" if column.tick == DAY else f"TIMESTAMP '{moment:%F %T.%f}'"

    def nanoseconds(self, column: Column, sql: str) -> str:
        return _from_seconds(f"date_part('epoch', {sql})")

    def number(self, column: Column, sql: str) -> str:
        if column.kind == "text":
            return f"CASE WHEN {sql}::text ~ {self.text(_A_NUMBER)} THEN {sql}::text::float8 END"
        if column.type == "double precision":
            return sql
        return f"{sql}::int::float8" if column.kind == "boolean" else f"{sql}::float8"

    def is_finite(self, sql: str) -> str:
        # NaN counts as greater than infinity.
        return f"{sql} > '-Infinity' AND {sql} < 'Infinity'"

    def as_text(self, sql: str) -> str:
        return f"{sql}::text"

    def on_the_clock(self, column: Column, sql: str, stored: ZoneInfo, zone: ZoneInfo) -> str:
        if not column.is_time:
            return f"to_timestamp({sql}::float8 / {SECOND // column.tick})"
        if column.kind == "wall" and column.tick != DAY and stored.key != zone.key:
            return f"({sql} AT TIME ZONE {self.text(stored.key)})"
        return sql  # the transaction is given the user's zone

    def latest_sample(self, alias: str, ours: Rows, theirs: Rows, passes: str) -> tuple[str, str]:
        """There is no ASOF JOIN, and a lookup for each row would need an index. This sorts once."""
        our_series, their_series = (f"ARRAY[{', '.join(r.series)}]::text[]" for r in (ours, theirs))
        both = (
            f"SELECT {theirs.epoch} AS at, {their_series} AS series, {passes} AS passes "
            f"FROM {theirs.source} UNION ALL SELECT {ours.epoch}, {our_series}, NULL "
            f"FROM {ours.source}"
        )
        latest = (
            "SELECT at, series, max(at) FILTER (WHERE passes IS NOT NULL) OVER w AS since, "
            f"max(at) FILTER (WHERE passes) OVER w AS passed FROM ({both}) u "
            "WINDOW w AS (PARTITION BY series ORDER BY at)"
        )
        join = (
            f"LEFT JOIN (SELECT DISTINCT at, series, since FROM ({latest}) v WHERE since = passed) "
            f"{alias} ON {alias}.at = {ours.epoch} AND {alias}.series = {our_series}"
        )
        return join, f"{alias}.since IS NOT NULL"

    def index_help(
        self, layout: Layout, indexes: Sequence[Sequence[str]]
    ) -> tuple[str | None, str | None]:
        time = layout.time.name
        if any(index[0] == time for index in indexes):
            return None, None
        # Before version 18, an index on (name, time) is no use unless the names are given.
        names = [column.name for column in layout.having("name")]
        table = self.table(layout)
        for name in (index[0] for index in indexes if index[0] in names and time in index[1:2]):
            column = f"t.{identifier(name)}"
            first, later = (
                f"(SELECT {column} FROM {table} WHERE {column} {test} ORDER BY 1 LIMIT 1)"
                for test in ("IS NOT NULL", "> n.name")
            )
            every = (
                f"WITH RECURSIVE n(name) AS ({first} UNION ALL "
                f"SELECT {later} FROM n WHERE n.name IS NOT NULL) SELECT name FROM n"
            )
            return f"{column} = ANY (ARRAY({every}))", None
        target = f"{identifier(layout.schema)}.{identifier(layout.name)}"
        return None, (
            "No index starts with its time, so each question reads the whole table. "
            f"Its owner can add one: CREATE INDEX CONCURRENTLY ON {target} ({identifier(time)})"
        )


def _from_seconds(sql: str) -> str:
    # A double holds the microseconds until 2106, and is much quicker than extract's decimal.
    return f"(({sql} * 1000000)::bigint * 1000)"
