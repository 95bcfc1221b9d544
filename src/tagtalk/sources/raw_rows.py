"""What a raw statement gave, in the same form whichever database ran it."""

from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp

from tagtalk.domain.catalog import Table
from tagtalk.domain.raw_sql import SqlRefused, SqlRows, sql_columns
from tagtalk.domain.result import MOST_ROWS, Cell, Duration, Moment
from tagtalk.domain.times import to_instant
from tagtalk.sources import raw_lineage


@dataclass(frozen=True)
class Caps:
    rows: int = MOST_ROWS
    columns: int = 100
    seconds: float = 30
    memory: int = 1_500_000_000

    def check_columns(self, columns: Sized) -> None:
        if len(columns) > self.columns:
            raise SqlRefused(f"The result has over {self.columns} columns. Name the ones you want.")


def assembled(
    sql: str,
    query: exp.Query,
    tables: list[Table],
    zone: ZoneInfo,
    found: Mapping[str, Any],
    columns: Callable[[Table], Iterable[str]] = sql_columns,
) -> SqlRows:
    """`found` has "columns", "rows" of `raw_child.plain` cells, and the "total" if it is known.

    `query` calls each table by its name in the catalog, and `columns` gives those that it may use.
    """
    rows = [[_cell(value, zone) for value in row] for row in found["rows"]]
    origins = raw_lineage.origins(query, tables, columns)
    if len(origins) != len(found["columns"]):
        origins = [None] * len(found["columns"])
    total = found.get("total")
    if str(total) in {limit.expression.name for limit in query.find_all(exp.Limit)}:
        total = None
    texts = [literal.name for literal in query.find_all(exp.Literal) if literal.is_string]
    named = {column.name.lower() for column in query.find_all(exp.Column)}
    named |= {column for origin in origins if origin for _, column in origin.columns}
    tags = [
        tag
        for table in tables
        for tag in table.tags
        if (tag.name in texts if table.is_long else tag.name.lower() in named)
    ]
    return SqlRows(sql, found["columns"], origins, rows, total, tables, tags, texts)


def _cell(value: Any, zone: ZoneInfo) -> Cell:
    match value:
        case {"microseconds": int(length)}:
            return Duration(length * 1000)
        case {"time": str(text)}:
            moment = datetime.fromisoformat(text)
            if not 1678 <= moment.year < 2262:  # beyond what an instant can hold
                return text
            return Moment(to_instant(moment, zone), "minute" if "T" in text else "day")
    cell: Cell = value
    return cell
