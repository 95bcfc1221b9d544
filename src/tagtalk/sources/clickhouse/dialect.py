"""ClickHouse's SQL. It needs no setting, since a read-only user may not change any."""

from datetime import UTC
from zoneinfo import ZoneInfo

from tagtalk.domain.layout import Column
from tagtalk.domain.raw_sql import Grammar
from tagtalk.domain.times import DAY, SECOND, to_datetime
from tagtalk.sources.server.dialect import Dialect, Rows

_LAST_SECOND = 2**32 - 1  # of a DateTime, as 65,535 is the last day of a Date


class ClickHouseDialect(Dialect):
    grammar = Grammar(
        "ClickHouse",
        "clickhouse",
        r"(count|sum|sumkahan|avg|avgweighted|min|max|any|anylast|arg(min|max)|uniq(exact)?|corr|"
        r"(median|quantiles?)(exact(inclusive|exclusive|low|high)?|tdigest)?|"
        r"(stddev|var|covar|skew|kurt)(pop|samp))(stable)?(ornull)?(if)?|"
        r"to(startof\w+|date(time)?(32|64)?|time(zone)?|monday|year|quarter|month|week|isoweek|"
        r"dayof\w+|hour|minute|second|yyyymm(dd)?|unixtimestamp\w*|interval\w+|string|"
        r"(u?int|float|decimal)\d+(ornull)?)|fromunixtimestamp\w*|formatdatetime|now64|yesterday|"
        r"(add|subtract)(year|month|week|day|hour|minute|second)s|(lag|lead)inframe|multiif|"
        r"intdiv|modulo|ifnull|isnull|isnotnull|match|has|tuple|parsedatetimebesteffort",
    )
    divided_by = "DIV"
    first_characters = "leftUTF8"
    # The plain forms of std, var, corr and kurtosis lose every digit when values are far from 0.
    measures = {  # noqa: RUF012
        "count": "count({v})",
        "sum": "sumKahan({v})",
        "mean": "avg({v})",
        "min": "min({v})",
        "max": "max({v})",
        "std": "stddevSampStable({v})",
        "var": "varSampStable({v})",
        "rms": "sqrt(avg({v} * {v}))",
        "kurtosis": "arrayReduce('kurtPop', arrayMap((x, mean) -> x - mean, groupArray({v}), "
        "arrayWithConstant(count({v}), ifNull(avg({v}), 0))))",
        "p": "quantileExactInclusive({share})({v})",
        "first": "argMin({v}, {t})",
        "last": "argMax({v}, {t})",
        "first_time": "minIf({t}, {v} IS NOT NULL)",
        "last_time": "maxIf({t}, {v} IS NOT NULL)",
        # Of equal values the earliest, whichever shard answers first.
        "min_time": "argMinIf({t}, (assumeNotNull({v}), {t}), {v} IS NOT NULL)",
        "max_time": "argMinIf({t}, (-assumeNotNull({v}), {t}), {v} IS NOT NULL)",
        "marked": "countIf({v} IS NOT NULL AND ifNull({marked}, false))",
        "corr": "corrStable({v}, {against})",
        "pairs": "countIf({v} IS NOT NULL AND {against} IS NOT NULL)",
    }

    def identifier(self, name: str) -> str:
        return _quoted(name, "`")

    def text(self, value: str) -> str:
        return _quoted(value, "'")

    def time(self, column: Column, nanoseconds: int) -> str:
        moment = to_datetime(nanoseconds, UTC)
        if column.tick == DAY:
            fits = column.type == "Date" and 0 <= nanoseconds // DAY < 2**16
            return f"{'toDate' if fits else 'toDate32'}('{moment:%F}')"
        if not column.type.startswith("DateTime64") and 0 <= nanoseconds // SECOND <= _LAST_SECOND:
            return f"toDateTime('{moment:%F %T}', 'UTC')"
        digits = 10 - len(str(column.tick))
        fraction = f".{nanoseconds % SECOND // column.tick:0{digits}d}" if digits else ""
        return f"toDateTime64('{moment:%F %T}{fraction}', {digits}, 'UTC')"

    def nanoseconds(self, column: Column, sql: str) -> str:
        if column.type.startswith("DateTime64"):
            return f"toUnixTimestamp64Nano({sql})"
        if column.tick == DAY:
            sql = f"toInt32({sql})"  # days since 1970
        return f"(toInt64({sql}) * {column.tick})"

    def stored_time(self, column: Column, sql: str) -> str:
        if column.is_time:
            return self.nanoseconds(column, sql)
        return f"(toInt64({sql}) * {column.tick})"  # a CAST would fail on NULL

    def number(self, column: Column, sql: str) -> str:
        if column.kind == "text":
            return f"toFloat64OrNull(trimBoth(toString({sql})))"
        return sql if column.type == "Float64" else f"toFloat64({sql})"

    def is_finite(self, sql: str) -> str:
        return f"isFinite({sql})"

    def as_text(self, sql: str) -> str:
        return f"toString({sql})"

    def on_the_clock(self, column: Column, sql: str, stored: ZoneInfo, zone: ZoneInfo) -> str:
        if not column.is_time:
            sql = f"fromUnixTimestamp64Nano({self.stored_time(column, sql)})"
        return sql if column.kind == "wall" else f"toTimeZone({sql}, {self.text(zone.key)})"

    def latest_sample(self, alias: str, ours: Rows, theirs: Rows, passes: str) -> tuple[str, str]:
        """GLOBAL, since the two tags may lie on different shards."""
        our_series, their_series = (
            # It needs a key that is no constant, and in which NULL equals NULL.
            f"toString(tuple({', '.join(rows.series)}))"
            if rows.series
            else f"ifNull({rows.epoch} % 1, 0)"
            for rows in (ours, theirs)
        )
        rows = (
            f"SELECT assumeNotNull({theirs.epoch}) AS since, {their_series} AS series, "
            f"toUInt8(ifNull({passes}, false)) AS passes FROM {theirs.source}"
        )
        join = (
            f"GLOBAL ASOF LEFT JOIN ({rows}) AS {alias} "
            f"ON {our_series} = {alias}.series AND assumeNotNull({ours.epoch}) >= {alias}.since"
        )
        return join, f"{alias}.passes = 1"


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark
