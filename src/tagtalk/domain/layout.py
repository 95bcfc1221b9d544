"""How a table in a database is laid out: its columns, and what each one is taken for."""

from dataclasses import dataclass, field
from typing import Literal

from tagtalk.domain.catalog import Table
from tagtalk.domain.imports import ColumnRole

# An instant knows its offset. A wall time, such as a date, is read on the connection's clock.
ColumnKind = Literal["instant", "wall", "float", "integer", "decimal", "boolean", "text", "other"]
# In their codes' order, each with every way in which it is stored: "RUN", "Run".
States = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    type: str = ""  # as the database spells it
    tick: int = 1  # of a time: nanoseconds to its smallest step, so a whole day for a date
    comment: str | None = None
    role: ColumnRole = "ignored"
    splits_series: bool = False
    states: tuple[tuple[str, States], ...] = ()  # of text that is measured, by tag

    @property
    def is_time(self) -> bool:
        return self.kind in ("instant", "wall")

    @property
    def is_number(self) -> bool:
        return self.kind in ("float", "integer", "decimal")


@dataclass(frozen=True)
class Layout:
    schema: str  # or the database or owner: whatever stands before the table's name in SQL
    name: str
    columns: tuple[Column, ...] = ()
    problem: str | None = None  # why it cannot be asked about, and the remedy
    advice: str | None = None  # what would make it quicker
    query: str = ""  # a SELECT to read in its place, which adds the names that it refers to
    modifier: str = ""  # what has to follow it in FROM, such as ClickHouse's FINAL

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def time(self) -> Column:
        return self.having("time")[0]

    def having(self, *roles: ColumnRole) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)


@dataclass(frozen=True)
class DatabaseTable(Table):
    """A table that lives in a database. Its `name` may differ from the layout's, to be unique."""

    layout: Layout = field(kw_only=True)
    source: str = field(default="", kw_only=True)  # the `str` of its connection

    __hash__ = Table.__hash__
