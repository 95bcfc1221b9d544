"""Imported tables: sorted Parquet files, read through an in-memory DuckDB."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tagtalk.domain.catalog import Catalog, Label, Tag
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.query import Key, Selection
from tagtalk.domain.summaries import Flaws
from tagtalk.sources.duckdb_sql import Statement
from tagtalk.sources.summary_cover import cover_for, piece_around
from tagtalk.sources.summary_sql import MEASURES, SummaryStatement

if TYPE_CHECKING:
    import duckdb
    import pyarrow

BATCH_ROWS = 500_000
COLUMNS_PER_QUERY = 200
FROM_SUMMARIES = "-- Worked out from the summaries kept at import. On the rows, the query is:"
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


class ParquetSource:
    def __init__(self, catalog: Callable[[], Catalog]) -> None:
        self._catalog = catalog
        self._database: duckdb.DuckDBPyConnection | None = None
        self._lock = threading.Lock()

    def catalog(self) -> Catalog:
        return self._catalog()

    def reader(self) -> "ParquetReader":
        return ParquetReader(self._cursor)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _cursor(self) -> "duckdb.DuckDBPyConnection":
        import duckdb

        with self._lock:
            if self._database is None:
                self._database = duckdb.connect(config=_SETTINGS | {"temp_directory": ""})
                self._database.execute("SET GLOBAL parquet_metadata_cache = true")
                self._database.execute("SET GLOBAL disable_parquet_prefetching = true")
                # It scans once for each range of names: ten times slower for a short period.
                with suppress(duckdb.Error):  # another version may not know it
                    self._database.execute("SET disabled_optimizers = 'partitioned_execution'")
            cursor = self._database.cursor()
        cursor.execute("SET enable_progress_bar = false")
        return cursor


class ParquetReader:
    def __init__(self, open_cursor: "Callable[[], duckdb.DuckDBPyConnection]") -> None:
        self.queries: list[str] = []
        self._open_cursor = open_cursor
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._stopped = False
        self._lock = threading.Lock()

    def aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...] = (),
        against: Tag | None = None,
    ) -> "pyarrow.Table":
        import pyarrow

        measures = tuple(dict.fromkeys(("count", *measures)))
        tags = selection.tags
        size = len(tags) if selection.table.is_long else COLUMNS_PER_QUERY
        parts = [
            part
            for start in range(0, len(tags) or 1, size or 1)
            for part in self._aggregate(
                replace(selection, tags=tags[start : start + size]), measures, keys, against
            )
        ]
        found = pyarrow.concat_tables(parts, promote_options="default")
        return found.filter(found["count"].to_numpy() > 0)

    def _aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...],
        against: Tag | None,
    ) -> "Iterator[pyarrow.Table]":
        import pyarrow

        plain = Statement(selection)
        shown, figures = plain.aggregate(measures, keys, against), list(measures)
        statement, sql = plain, shown
        if set(measures) <= set(MEASURES) and (cover := cover_for(selection, keys)):
            statement = SummaryStatement(selection)
            sql, figures = statement.merged(cover, measures, keys)
            shown = f"{FROM_SUMMARIES}\n{shown}"
        with self._run(statement, sql, shown) as query:
            found: pyarrow.Table = query.to_arrow_table()
        columns = iter(found.columns)
        groups = {f"key{i}": next(columns) for i in range(len(keys))}
        for name, decode in statement.decoders.items():
            indexes = groups[name].to_pylist()
            starts = {index: decode(index) for index in set(indexes)}
            groups[name] = pyarrow.array([starts[index] for index in indexes], pyarrow.int64())
        if statement is not plain or (selection.table.is_long and selection.tags):
            names = [next(columns)]
        else:
            owners = [tag.name for tag in selection.tags] or [""]
            names = [pyarrow.repeat(owner, len(found)) for owner in owners]
        for name in names:
            yield pyarrow.table({"tag": name, **groups, **{m: next(columns) for m in figures}})

    def flaws(self, selection: Selection) -> Flaws | None:
        piece = piece_around(selection)
        if piece is None:
            return None
        statement = SummaryStatement(selection)
        with self._run(statement, statement.flaws(piece), shown=None) as query:
            [figures] = query.fetchall()
        return None if None in figures else Flaws(*figures)

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> "Iterator[pyarrow.RecordBatch]":
        statement = Statement(selection)
        sql = statement.scan(labels)
        with self._run(statement, sql, sql) as query:
            batches: pyarrow.RecordBatchReader = query.to_arrow_reader(BATCH_ROWS)
            for batch in batches:
                if self._stopped:
                    raise Stopped("Stopped.")
                yield batch.rename_columns(["time", *batch.schema.names[1:]])

    def interrupt(self) -> None:
        with self._lock:
            self._stopped = True
            for cursor in self._running:
                cursor.interrupt()

    @contextmanager
    def _run(
        self, statement: Statement, sql: str, shown: str | None
    ) -> "Iterator[duckdb.DuckDBPyRelation]":
        import duckdb

        # A cursor of its own keeps this query's temporary views apart from every other's.
        with self._open_cursor() as cursor:
            with self._lock:
                self._running.add(cursor)
            try:
                for view in statement.views():
                    cursor.execute(view)
                if self._stopped:
                    raise Stopped("Stopped.")
                self.queries += [shown] if shown else []
                yield cursor.sql(sql)
            except (duckdb.Error, OSError) as error:
                if self._stopped:
                    raise Stopped("Stopped.") from None
                name = statement.selection.table.name
                raise SourceError(f"The table {name!r} could not be read: {error}") from error
            finally:
                with self._lock:
                    self._running.discard(cursor)
