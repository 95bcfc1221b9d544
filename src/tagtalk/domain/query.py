"""The few things that a source is asked for. Anything else is worked out from these."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol
from zoneinfo import ZoneInfo

from tagtalk.domain.calendar import Cycle
from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.layout import Layout
from tagtalk.domain.raw_sql import SqlRows
from tagtalk.domain.request import Comparator, LabelFilter, Length, Period
from tagtalk.domain.times import Span

if TYPE_CHECKING:
    import pyarrow


@dataclass(frozen=True)
class Test:
    """A comparison with stored values: the selected tag's own, unless `tag` is set.

    Another tag is read from the same row if it fills half of a wide table's rows. Else it is read
    at its latest sample in the same series: a state for ever, a periodic tag for two steps.
    """

    op: Comparator
    value: float
    upper: float | None = None
    tag: Tag | None = None
    table: Table | None = None

    def passes(self, value: float) -> bool:
        if self.op in ("between", "outside"):
            return (self.value <= value <= (self.upper or 0)) == (self.op == "between")
        order = "<" if value < self.value else ">" if value > self.value else "="
        return order != "=" if self.op == "!=" else order in self.op


@dataclass(frozen=True)
class Filter:
    labels: tuple[LabelFilter, ...] = ()
    tests: tuple[Test, ...] = ()
    calendar: Period | None = None  # only its weekdays, months and clock times apply


@dataclass(frozen=True)
class Selection:
    """Samples of some tags of one table; with no tags, its rows. Missing values are left out."""

    table: Table
    tags: tuple[Tag, ...]
    span: Span
    zone: ZoneInfo
    where: Filter = Filter()
    marked: Filter | None = None  # not a filter: samples that pass are counted or flagged
    scale: float = 1.0  # values are returned as value * scale + offset
    offset: float = 0.0


@dataclass(frozen=True)
class Bins:
    """Equal ranges of value, numbered from 0. The top value falls in the last."""

    low: float
    width: float
    count: int


# A Length gives `calendar.Buckets` over the selection's span, keyed by the instant each starts at.
Key = Label | Length | Bins | Cycle


class Reader(Protocol):
    """One question's access to a source."""

    queries: list[str]  # everything that was run, for showing to the user

    def aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...] = (),
        against: Tag | None = None,
    ) -> "pyarrow.Table":
        """A row per tag and group that has samples: `tag`, `key0`..., `count` and the measures.

        The measures are sum, mean, min, max, std, var, rms, kurtosis, p<percent>, first, last,
        first_time, last_time, min_time, max_time, marked, and corr and pairs with `against`.
        Where samples tie for first, last, lowest or highest, any one of them may be taken.
        """

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> "Iterator[pyarrow.RecordBatch]":
        """Rows in time order: `time`, `value0`..., `label0`..., and `marked` if asked for.

        Several tags can be scanned together only in a wide table; a row needs all of them.
        """

    def interrupt(self) -> None:
        """Called from another thread: the running query, and any later one, raises Stopped."""


class Source(Protocol):
    def catalog(self) -> Catalog: ...

    def reader(self) -> Reader: ...

    def close(self) -> None: ...


class Database(Source, Protocol):
    """A source on a server. Making one does not connect, and all its methods are thread-safe.

    `catalog` gives `DatabaseTable`s as they are now. It is called before each question, so it has
    to be cheap after the first time.
    """

    def version(self) -> str:
        """Logs in, and gives the product and its version."""

    def layouts(self) -> list[Layout]:
        """Each table that the last `catalog` looked at, also those that it had to leave out."""

    def run_sql(self, sql: str, catalog: Catalog, zone: ZoneInfo, stop: threading.Event) -> SqlRows:
        """One SELECT in this database's dialect, over `catalog`, which has only its own tables."""
