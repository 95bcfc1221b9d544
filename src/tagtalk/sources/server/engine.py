"""What a database's module provides, and how its queries are run, tried again and cancelled."""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol
from zoneinfo import ZoneInfo

import pyarrow as pa

from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.layout import Layout
from tagtalk.sources.failures import retrying
from tagtalk.sources.server.dialect import Dialect

Batches = Generator[pa.RecordBatch]
INTEGER, NUMBER, TEXT = pa.int64(), pa.float64(), pa.string()
_POLL_SECONDS = 0.05
_MOST_CANCELS = 20


@dataclass(frozen=True)
class Mark:
    """What the database's own books say of a table, which costs nothing to ask."""

    version: str | None = None  # while this stays the same, nothing has changed
    rows: int | None = None  # moves with the number of rows, though it may lag
    edits: str = ""  # changes when rows are updated, or the table is made anew


@dataclass(frozen=True)
class Listed:
    layout: Layout  # with no roles yet
    mark: Mark
    indexes: tuple[tuple[str, ...], ...] | None = None  # the columns of each, if that is known


class Engine(Protocol):
    """Every error is one of `sources.failures`. Setting `stop` cancels the query in the server."""

    dialect: Dialect

    def version(self) -> str: ...

    def tables(self, stop: threading.Event) -> list[Listed]: ...

    def stream(self, sql: str, schema: pa.Schema, stop: threading.Event) -> Batches: ...

    def guarded(
        self, sql: str, zone: ZoneInfo, seconds: float, stop: threading.Event
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        """Someone else's SQL, behind every guard that the server has: column names and rows."""

    def close(self) -> None: ...


class TimeLimit(threading.Event):
    """Counts as set once `stop` is, or once the time is up."""

    def __init__(self, stop: threading.Event, seconds: float) -> None:
        super().__init__()
        self._stop, self._end = stop, time.monotonic() + seconds

    def is_set(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._end

    def wait(self, timeout: float | None = None) -> bool:
        left = max(0, self._end - time.monotonic())
        self._stop.wait(left if timeout is None else min(left, timeout))
        return self.is_set()


@contextmanager
def cancelling(stop: threading.Event, cancel: Callable[[], object]) -> Iterator[None]:
    """Calls `cancel` once `stop` is set, and again in case it has overtaken the query."""
    if stop.is_set():
        raise Stopped("Stopped.")
    done = threading.Event()

    def watch() -> None:
        cancels = 0
        while cancels < _MOST_CANCELS and not done.wait(_POLL_SECONDS * (5 if cancels else 1)):
            is_exiting = not threading.main_thread().is_alive()
            if stop.is_set():
                cancels += 1
                with suppress(Exception):  # the query itself will report a lost connection
                    cancel()
            if is_exiting:
                return

    # No daemon: after Ctrl-C, the process has to live until the server has been told.
    threading.Thread(target=watch, name="tagtalk-cancel", daemon=False).start()
    try:
        yield
    finally:
        done.set()


@dataclass(frozen=True)
class Runner:
    engine: Engine
    stop: threading.Event

    def table(self, sql: str, types: Sequence[pa.DataType]) -> pa.Table:
        schema = pa.schema((f"c{place}", kind) for place, kind in enumerate(types))
        with self._stopping():
            batches = retrying(lambda: list(self.engine.stream(sql, schema, self.stop)), self.stop)
        return pa.Table.from_batches(batches, schema)

    def rows(self, sql: str, types: Sequence[pa.DataType]) -> list[tuple[Any, ...]]:
        return list(zip(*(cells.to_pylist() for cells in self.table(sql, types)), strict=True))

    def batches(self, sql: str, schema: pa.Schema) -> Batches:
        """Once rows have been handed on, starting again would repeat them."""

        def start() -> tuple[Batches, pa.RecordBatch | None]:
            rest = self.engine.stream(sql, schema, self.stop)
            return rest, next(rest, None)

        with self._stopping():
            rest, batch = retrying(start, self.stop)
            with closing(rest):
                while batch is not None and not self.stop.is_set():
                    yield batch
                    batch = next(rest, None)

    @contextmanager
    def _stopping(self) -> Iterator[None]:
        try:
            yield
        except SourceError:
            if not self.stop.is_set():
                raise
        if self.stop.is_set():
            raise Stopped("Stopped.")
