"""One question's access to Neo: from a rollup, else from the samples, else from a local copy."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.errors import Stopped
from tagtalk.domain.query import Key, Reader, Selection
from tagtalk.sources.machbase import copying, scanning
from tagtalk.sources.machbase.aggregating import Aggregation, Row, Run
from tagtalk.sources.machbase.client import Client, Refused
from tagtalk.sources.machbase.rollups import Rollup, rolled_up
from tagtalk.sources.machbase.spelling import with_placeholders
from tagtalk.sources.machbase.terms import Inexpressible
from tagtalk.sources.parquet import ParquetSource

if TYPE_CHECKING:
    import pyarrow

MOST_QUERIES_SHOWN = 50  # of one request
_WHOLE_NUMBERS = ("count", "marked", "pairs", "first_time", "last_time", "min_time", "max_time")


class MachbaseReader:
    def __init__(self, client: Client, rollups_of: Callable[[Table], tuple[Rollup, ...]]) -> None:
        self.queries: list[str] = []
        self._client, self._rollups_of = client, rollups_of
        self._stop = threading.Event()
        self._local: list[Reader] = []

    def aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...] = (),
        against: Tag | None = None,
    ) -> "pyarrow.Table":
        measures = tuple(dict.fromkeys(("count", *measures)))
        if rollups := self._rollups_of(selection.table):
            with suppress(Refused, Inexpressible):
                wanted = Aggregation(self._runner(), selection, measures, keys, against)
                if (rows := rolled_up(wanted, rollups)) is not None:
                    return _table(rows, measures, keys)
        with suppress(Refused, Inexpressible):  # if the fault is the table's, the copy will meet it
            wanted = Aggregation(self._runner(), selection, measures, keys, against)
            return _table(list(wanted.rows()), measures, keys)
        labels = tuple(key for key in keys if isinstance(key, Label))
        with self._copy_of(selection, labels, against) as (reader, copy):
            return reader.aggregate(copy, measures, keys, against)

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> "Iterator[pyarrow.RecordBatch]":
        batches = scanning.scan(self._runner(most=1), selection, labels)  # pages are all alike
        try:
            first = list(islice(batches, 1))
        except (Refused, Inexpressible):
            with self._copy_of(selection, labels, None) as (reader, copy):
                yield from reader.scan(copy, labels)
        else:
            yield from chain(first, batches)

    def interrupt(self) -> None:
        self._stop.set()
        for reader in self._local:
            reader.interrupt()

    def _runner(self, most: int = MOST_QUERIES_SHOWN) -> Run:
        """Its queries are shown as one, since a figure cites the last entry as its source."""
        shown: list[str] = []
        place = len(self.queries)

        def run(spelt: str) -> list[list[Any]]:
            if self._stop.is_set():
                raise Stopped("Stopped.")
            sql, parameters = with_placeholders(spelt)
            rows = self._client.query(sql, parameters, self._stop).rows
            nonlocal place
            if len(shown) < most:
                place = place if shown else len(self.queries)
                shown.append(sql + (f"\n-- with {parameters!r}" if parameters else ""))
                self.queries[place : place + 1] = ["\n;\n".join(shown)]
            return rows

        return run

    @contextmanager
    def _copy_of(
        self, selection: Selection, labels: tuple[Label, ...], against: Tag | None
    ) -> Iterator[tuple[Reader, Selection]]:
        with (
            tempfile.TemporaryDirectory(prefix="tagtalk-") as folder,
            closing(ParquetSource(lambda: Catalog(()))) as source,
        ):
            reader = source.reader()
            self._local.append(reader)
            copy = copying.copied(self._runner(), Path(folder), selection, labels, against)
            place = len(self.queries) - 1
            yield reader, copy
            for query in reader.queries:
                self.queries[place] += f"\n;\n-- then in DuckDB, on those rows\n{query}"


def _table(rows: list[Row], measures: tuple[str, ...], keys: tuple[Key, ...]) -> "pyarrow.Table":
    import pyarrow

    text, whole, real = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
    types = {"tag": text}
    types |= {f"key{i}": text if isinstance(key, Label) else whole for i, key in enumerate(keys)}
    types |= {measure: whole if measure in _WHOLE_NUMBERS else real for measure in measures}

    def cell(row: Row, name: str) -> Any:
        if row[name] is None or types[name] == text:
            return row[name]
        return round(row[name]) if types[name] == whole else float(row[name])

    return pyarrow.table(
        {
            name: pyarrow.array([cell(row, name) for row in rows], kind)
            for name, kind in types.items()
        }
    )
