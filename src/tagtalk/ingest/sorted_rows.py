"""Reads a table's sorted file a batch at a time, and numbers its series."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tagtalk.domain.catalog import Table
from tagtalk.ingest.ahead import ahead
from tagtalk.ingest.cells.text import Floats, Integers, to_numpy
from tagtalk.ingest.series import series_columns

CELLS_IN_A_BATCH = 750_000
FEWEST_ROWS_IN_A_BATCH = 2048


@dataclass(frozen=True)
class SortedRows:
    batch: pa.RecordBatch
    series: Integers  # counts up through the file
    times: Integers
    values: list[Floats]  # one column for a long table, else one for each tag; NaN where missing

    @classmethod
    def of(cls, table: Table, tell: Callable[[float], None]) -> Iterator[Self]:
        done, total = 0, pq.read_metadata(table.files[0]).num_rows
        with closing(cls._read(table)) as batches, ThreadPoolExecutor(1) as pool:
            for rows in ahead(batches, pool):
                yield rows
                done += len(rows.times)
                tell(done / total)

    @classmethod
    def _read(cls, table: Table) -> Generator[Self]:
        keys = series_columns(table)
        values = list(dict.fromkeys(tag.column for tag in table.tags))
        columns = ["time", *keys, *values]
        size = max(CELLS_IN_A_BATCH // len(columns), FEWEST_ROWS_IN_A_BATCH)
        as_words = _stored_as_words(table.files[0], keys)
        coded = [key for key in keys if key not in as_words]
        with pq.ParquetFile(table.files[0], read_dictionary=coded, pre_buffer=False) as file:
            last_key, last_series = None, -1
            for batch in file.iter_batches(size, columns=columns, use_threads=False):
                for key in as_words:
                    batch = batch.set_column(
                        columns.index(key), key, batch[key].dictionary_encode()
                    )
                starts = np.zeros(len(batch), bool)
                starts[0] = last_key != [batch[key][0].as_py() for key in keys]
                for key in keys:
                    starts[1:] |= np.diff(to_numpy(batch[key].indices.fill_null(-1))) != 0
                edges = np.r_[0, np.flatnonzero(starts), len(batch)]
                series = np.arange(last_series, last_series + len(edges) - 1).repeat(np.diff(edges))
                last_key, last_series = [batch[key][-1].as_py() for key in keys], int(series[-1])
                times = to_numpy(batch["time"].cast(pa.int64()))
                yield cls(batch, series, times, [*map(to_numpy, batch.columns[1 + len(keys) :])])


def _stored_as_words(file: Path, columns: list[str]) -> set[str]:
    """Where few values repeat, DuckDB uses an encoding that Arrow cannot read into a dictionary."""
    layout = pq.read_metadata(file)
    places = {column: layout.schema.names.index(column) for column in columns}
    return {
        column
        for group in map(layout.row_group, range(layout.num_row_groups))
        for column, place in places.items()
        if "DELTA_LENGTH_BYTE_ARRAY" in group.column(place).encodings
    }
