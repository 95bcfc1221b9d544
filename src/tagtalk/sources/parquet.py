"""Imported tables: sorted Parquet files, read through an in-memory DuckDB."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from tagtalk.domain.catalog import Catalog, Label, Tag
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.query import Key, Selection
from tagtalk.domain.summaries import Flaws
from tagtalk.sources import percentiles
from tagtalk.sources.duckdb_engine import Engine
from tagtalk.sources.duckdb_sql import Statement, share_of
from tagtalk.sources.summary_cover import cover_for, piece_around
from tagtalk.sources.summary_sql import MEASURES, SummaryStatement

if TYPE_CHECKING:
    import duckdb
    import pyarrow

BATCH_ROWS = 500_000
COLUMNS_PER_QUERY = 200
JOIN_WEIGHT = 3  # a row that is sorted for a join takes the room of this many values
FROM_SUMMARIES = "-- Worked out from the summaries kept at import. On the rows, the query is:"


class ParquetSource:
    def __init__(self, catalog: Callable[[], Catalog]) -> None:
        self._catalog = catalog
        self._engine = Engine()

    def catalog(self) -> Catalog:
        return self._catalog()

    def reader(self) -> "ParquetReader":
        return ParquetReader(self._engine)

    def close(self) -> None:
        self._engine.close()


class ParquetReader:
    def __init__(self, engine: Engine) -> None:
        self.queries: list[str] = []
        self._engine = engine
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
        return _with_samples(found)

    def _aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...],
        against: Tag | None,
    ) -> "Iterator[pyarrow.Table]":
        statement = Statement(selection)
        sql = statement.aggregate(measures, keys, against)
        if set(measures) <= set(MEASURES) and (cover := cover_for(selection, keys)):
            self.queries.append(f"{FROM_SUMMARIES}\n{sql}")
            blocks = SummaryStatement(selection)
            yield from self._by_tag(blocks, *blocks.merged(cover, measures, keys), keys)
            return
        self.queries.append(sql)
        ranked = sum(share_of(name) is not None for name in measures)
        weight = ranked + _sorted_share(selection) * JOIN_WEIGHT * statement.has_joins
        if weight * sum(tag.count for tag in selection.tags) <= percentiles.MOST_HELD // 8:
            yield from self._by_tag(statement, sql, measures, keys)
            return
        # A few tags at a time fit in memory.
        for tags in percentiles.tags_that_fit(selection.tags, weight):
            statement = Statement(replace(selection, tags=tags))
            if ranked * tags[0].count > percentiles.MOST_HELD:
                yield self._with_percentiles_by_sorting(statement, measures, keys, against)
                continue
            with self._engine.large_queries:
                sql = statement.aggregate(measures, keys, against)
                found = list(self._by_tag(statement, sql, measures, keys))
            yield from found

    def _with_percentiles_by_sorting(
        self,
        statement: Statement,
        measures: tuple[str, ...],
        keys: tuple[Key, ...],
        against: Tag | None,
    ) -> "pyarrow.Table":
        shares = {name: share for name in measures if (share := share_of(name)) is not None}
        others = tuple(name for name in measures if name not in shares)
        sql = f"{statement.aggregate(others, keys, against)}\nORDER BY ALL"
        [found] = self._by_tag(statement, sql, others, keys)
        found = _with_samples(found)
        batches = self._batches(statement, statement.sorted_values(keys))
        values = (batch.columns[-1].to_numpy() for batch in batches)
        figures = percentiles.of_sorted(values, found["count"].to_numpy(), [*shares.values()])
        for name, column in zip(shares, figures, strict=True):
            found = found.append_column(name, [column])
        return found

    def _by_tag(
        self,
        statement: Statement,
        sql: str,
        measures: Sequence[str],
        keys: tuple[Key, ...],
    ) -> "Iterator[pyarrow.Table]":
        """Runs a query whose columns are those of `Statement.aggregate`."""
        import pyarrow

        selection, is_summary = statement.selection, isinstance(statement, SummaryStatement)
        with self._cursor(statement) as cursor:
            # DuckDB binds a query twice to give Arrow, which shows where it has so little to do.
            if is_summary and not keys and (rows := cursor.execute(sql).fetchall()):
                found = [pyarrow.array(column) for column in zip(*rows, strict=True)]
            else:
                found = self._engine.table(cursor, sql).columns
        columns = iter(found)
        groups = {f"key{i}": next(columns) for i in range(len(keys))}
        for name, decode in statement.decoders.items():
            indexes = groups[name].to_numpy().tolist()
            groups[name] = pyarrow.array(list(map(cache(decode), indexes)), pyarrow.int64())
        if is_summary or (selection.table.is_long and selection.tags):
            names = [next(columns)]
        else:
            owners = [tag.name for tag in selection.tags] or [""]
            names = [pyarrow.repeat(owner, len(found[0])) for owner in owners]
        for name in names:
            yield pyarrow.table({"tag": name, **groups, **{m: next(columns) for m in measures}})

    def flaws(self, selection: Selection) -> Flaws | None:
        piece = piece_around(selection)
        if piece is None:
            return None
        statement = SummaryStatement(selection)
        with self._cursor(statement) as cursor:
            [figures] = cursor.execute(statement.flaws(piece)).fetchall()
        return None if None in figures else Flaws(*figures)

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> "Iterator[pyarrow.RecordBatch]":
        statement = Statement(selection)
        sql = statement.scan(labels)
        self.queries.append(sql)
        for batch in self._batches(statement, sql):
            yield batch.rename_columns(["time", *batch.schema.names[1:]])

    def _batches(self, statement: Statement, sql: str) -> "Iterator[pyarrow.RecordBatch]":
        with self._cursor(statement) as cursor:
            batches: pyarrow.RecordBatchReader = cursor.sql(sql).to_arrow_reader(BATCH_ROWS)
            for batch in batches:
                if self._stopped:
                    raise Stopped("Stopped.")
                yield batch

    def interrupt(self) -> None:
        with self._lock:
            self._stopped = True
            for cursor in self._running:
                cursor.interrupt()

    @contextmanager
    def _cursor(self, statement: Statement) -> "Iterator[duckdb.DuckDBPyConnection]":
        import duckdb

        # A cursor of its own keeps this query's temporary views apart from every other's.
        with self._engine.cursor() as cursor:
            with self._lock:
                self._running.add(cursor)
            try:
                for view in statement.views():
                    cursor.execute(view)
                if self._stopped:
                    raise Stopped("Stopped.")
                yield cursor
            except (duckdb.Error, OSError) as error:
                if self._stopped:
                    raise Stopped("Stopped.") from None
                name = statement.selection.table.name
                raise SourceError(f"The table {name!r} could not be read: {error}") from error
            finally:
                with self._lock:
                    self._running.discard(cursor)


def _sorted_share(selection: Selection) -> float:
    """About how many of its tags' samples a join sorts. In a wide table, the tags share a row."""
    table, span = selection.table, selection.span
    extent = (table.last or 0) + 1 - (table.first or 0)
    return min(1, (span.end - span.start) / extent) * table.is_long


def _with_samples(groups: "pyarrow.Table") -> "pyarrow.Table":
    has_samples = groups["count"].to_numpy() > 0
    return groups if has_samples.all() else groups.filter(has_samples)  # which loads more of Arrow
