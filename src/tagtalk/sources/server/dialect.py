"""The parts of SQL in which servers differ."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tagtalk.domain.layout import Column, Layout
from tagtalk.domain.raw_sql import Grammar


@dataclass(frozen=True)
class Rows:
    """SQL for some rows of a table, which is always called t."""

    source: str  # what follows FROM, up to the end of the WHERE clause
    epoch: str
    series: Sequence[str]  # the labels that say whose row it is, as text


class Dialect(ABC):
    """In each method, `sql` is an expression of the column's type."""

    grammar: Grammar
    divided_by: str  # the operator that divides whole numbers
    first_characters = "left"
    # By name. {v} is the value or NULL, {t} the stored time, {marked} a test and {against} the
    # other value. Those that end in _time give a time as it is stored, and "p" takes a {share}.
    measures: dict[str, str]

    @abstractmethod
    def identifier(self, name: str) -> str: ...

    @abstractmethod
    def text(self, value: str) -> str: ...

    @abstractmethod
    def time(self, column: Column, nanoseconds: int) -> str:
        """A constant to compare a column of dates or timestamps with."""

    @abstractmethod
    def nanoseconds(self, column: Column, sql: str) -> str:
        """A date or timestamp as nanoseconds since 1970, on the clock that it is stored in."""

    @abstractmethod
    def number(self, column: Column, sql: str) -> str:
        """As a double. Text that is no number gives NULL."""

    @abstractmethod
    def is_finite(self, sql: str) -> str: ...

    @abstractmethod
    def as_text(self, sql: str) -> str: ...

    @abstractmethod
    def on_the_clock(self, column: Column, sql: str, stored: ZoneInfo, zone: ZoneInfo) -> str:
        """For raw SQL: the time column as a timestamp that is read on the user's clock."""

    @abstractmethod
    def latest_sample(self, alias: str, ours: Rows, theirs: Rows, passes: str) -> tuple[str, str]:
        """A join that finds, for each of our rows, their latest row in the same series.

        Also gives a test for whether that row `passes`. Its epoch is then `alias`.since.
        """

    def measure(self, name: str, time: Column, **parts: str) -> str:
        """One of `Reader.aggregate`'s. A time comes as nanoseconds on the stored clock."""
        sql = self.measures[name].format(**parts)
        return self.stored_time(time, sql) if name.endswith("_time") else sql

    def stored_time(self, column: Column, sql: str) -> str:
        if column.is_time:
            return self.nanoseconds(column, sql)
        return f"(CAST({sql} AS BIGINT) * {column.tick})"

    def index_help(
        self, layout: Layout, indexes: Sequence[Sequence[str]]
    ) -> tuple[str | None, str | None]:
        """A test that all rows pass but that lets an index find the latest; or else advice."""
        return None, None

    def table(self, layout: Layout) -> str:
        name = f"{self.identifier(layout.schema)}.{self.identifier(layout.name)}"
        name = f"({layout.query})" if layout.query else name
        return f"{name} AS t {layout.modifier}".rstrip()
