"""Traces each column of a query back to the data, so that a constant cannot pass for a figure."""

import re
from collections.abc import Callable, Iterable

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope

from tagtalk.domain.catalog import Table
from tagtalk.domain.raw_sql import Origin, sql_columns
from tagtalk.sources.raw_check import function_name

_STATISTICS = {
    "avg": "mean", "mean": "mean", "sum": "sum", "fsum": "sum", "min": "min", "max": "max",
    "median": "median", "stddev": "std", "stddevsamp": "std", "stddevpop": "std",
    "varsamp": "var", "varpop": "var", "variance": "var", "variancepop": "var",
    "percentilecont": "pct", "percentiledisc": "pct", "quantile": "pct", "approxquantile": "pct",
    "corr": "correlation", "kurtosis": "kurtosis",
}  # fmt: skip
_CLICKHOUSE_VARIANT = re.compile(r"(?<=.)(exact(inclusive|exclusive)?|kahan)?(stable)?(if)?$")
_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct)
# These give one of their first argument's values, whatever their other arguments are.
_TRANSPARENT = (
    exp.Alias, exp.Paren, exp.Cast, exp.Round, exp.Filter, exp.Window, exp.Order, exp.IgnoreNulls,
    exp.ArgMax, exp.ArgMin, exp.First, exp.Last, exp.FirstValue, exp.LastValue, exp.AnyValue,
    exp.Nullif, exp.TimestampTrunc, exp.DateTrunc, exp.TimeToStr, exp.Date,
)  # fmt: skip
# A percentage or another unit of time is still the data's figure. Any other factor could be
# chosen to give whatever number is wanted.
_SCALES = {1, 24, 60, 100, 1000, 1440, 3600, 86400, 1e6}


def origins(
    query: exp.Query, tables: list[Table], columns: Callable[[Table], Iterable[str]] = sql_columns
) -> list[Origin | None]:
    """One for each column, or none at all if the query cannot be followed."""
    schema: dict[str, object] = {
        _quoted(table.name): dict.fromkeys(map(_quoted, columns(table)), "DOUBLE")
        for table in tables
    }
    try:
        whole = qualify(query.copy(), "duckdb", schema=schema, validate_qualify_columns=False)
        scope = build_scope(whole)
        return [_output(scope, place) for place in range(len(_query_of(scope).selects))]
    except (SqlglotError, LookupError, RecursionError):
        return []


def _query_of(scope: Scope | None) -> exp.Query:
    if scope is None or not isinstance(scope.expression, exp.Query):
        raise LookupError("not a query")
    return scope.expression


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def _output(scope: Scope | None, place: int) -> Origin | None:
    query = _query_of(scope)
    assert scope
    if isinstance(query, exp.SetOperation):
        return _joined(
            (_output(branch, place) for branch in scope.set_operation_scopes), keeps=True
        )
    return _trace(query.selects[place], scope)


def _joined(parts: Iterable[Origin | None], keeps: bool = False) -> Origin | None:
    every = list(parts)
    found = [part for part in every if part]
    if not found or len(found) < len(every):
        return None
    is_same = keeps and len({part.statistic for part in found}) == 1
    columns = frozenset().union(*(part.columns for part in found))
    return Origin(found[0].statistic if is_same else "computed", columns)


def _trace(node: exp.Expr, scope: Scope) -> Origin | None:
    name = _CLICKHOUSE_VARIANT.sub("", function_name(node))
    if isinstance(node, exp.Column):
        return _column(node, scope)
    if isinstance(node, exp.Subquery):
        inner = (s for s in scope.subquery_scopes if s.expression is node.unnest())
        return _output(next(inner), 0) if node.unnest() in scope.subqueries else None
    if isinstance(node, exp.WithinGroup):
        ordered = _trace(node.expression.expressions[0].this, scope)
        return Origin("pct", ordered.columns) if ordered else None
    if isinstance(node, _TRANSPARENT):
        return _trace(node.this, scope)
    if isinstance(node, _COUNTS) or name in ("count", "uniq"):
        counted = (_column(column, scope) for column in node.find_all(exp.Column))
        columns = frozenset().union(*(one.columns for one in counted if one))
        return Origin("count", columns) if _counts_data(scope) else None
    if name in _STATISTICS:
        return _aggregate(_STATISTICS[name], node, scope)
    if isinstance(node, exp.Case | exp.If):
        return _choice(node, scope)
    parts = [part for part in node.iter_expressions() if not _is_setting(part, node)]
    return _joined((_trace(part, scope) for part in parts), keeps=isinstance(node, exp.DateBin))


def _column(node: exp.Column, scope: Scope) -> Origin | None:
    source = scope.sources.get(node.table)
    if isinstance(source, exp.Table):
        return Origin("value", frozenset({(source.name.lower(), node.name.lower())}))
    if isinstance(source, Scope) and isinstance(source.expression, exp.Query):
        names = source.expression.named_selects
        return _output(source, names.index(node.name)) if node.name in names else None
    return None


def _counts_data(scope: Scope) -> bool:
    """Counting the rows under a LIMIT gives the limit, and counting VALUES gives the list."""
    sources = [source for _, source in scope.selected_sources.values()]
    return bool(sources or scope.set_operation_scopes) and all(
        isinstance(source, exp.Table)
        or (not source.expression.args.get("limit") and _counts_data(source))
        for source in (*sources, *scope.set_operation_scopes)
    )


def _aggregate(statistic: str, node: exp.Expr, scope: Scope) -> Origin | None:
    arguments = node.args.get("params") or list(node.iter_expressions())  # quantile(0.9)(x)
    arguments = arguments[: 2 if statistic == "correlation" else 1]
    inner = _joined((_trace(argument, scope) for argument in arguments), keeps=True)
    if inner is None:
        return None
    if inner.statistic == "flag":
        statistic = "count" if statistic == "sum" else "computed"
    elif inner.statistic != "value":
        statistic = f"{statistic} of {inner.statistic}"
    return Origin(statistic, inner.columns)


def _choice(node: exp.Case | exp.If, scope: Scope) -> Origin | None:
    tests = node.args["ifs"] if isinstance(node, exp.Case) else [node]
    branches = [*(test.args["true"] for test in tests), *map(node.args.get, ("default", "false"))]
    values = [one for one in branches if one and not isinstance(one, exp.Null)]
    if all(_number(value) in (0, 1) for value in values):
        tested = _joined(_column(column, scope) for column in node.find_all(exp.Column))
        return Origin("flag", tested.columns) if tested else None
    return _joined((_trace(value, scope) for value in values if _number(value) != 0), keeps=True)


def _is_setting(part: exp.Expr, whole: exp.Expr) -> bool:
    """A constant that shapes how the data is read, and adds no value of its own."""
    number = _number(part)
    if number is None:
        is_text = isinstance(part, exp.Literal) and not any(map(str.isdigit, part.name))
        is_bucket = isinstance(part, exp.Interval) and isinstance(whole, exp.DateBin)
        return is_text or is_bucket or isinstance(part, exp.Var)
    if isinstance(whole, exp.Mul | exp.Div):
        return number in _SCALES
    if isinstance(whole, exp.Pow):
        return number == 2 and part is whole.expression
    if isinstance(whole, exp.Lag | exp.Lead):
        return part is whole.args.get("offset")
    return isinstance(whole, exp.Coalesce) and number == 0


def _number(node: exp.Expr) -> float | None:
    return float(node.name) if isinstance(node, exp.Literal) and node.is_number else None
