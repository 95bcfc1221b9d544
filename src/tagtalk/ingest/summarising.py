"""Writes a table's summaries, in one pass over its sorted file."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagtalk.domain.catalog import Table
from tagtalk.domain.summaries import WIDTHS, summary_file
from tagtalk.ingest.blocks import Blocks, Neighbours, Samples, of_samples, widened
from tagtalk.ingest.cells.text import to_numpy
from tagtalk.ingest.series import series_columns
from tagtalk.ingest.sorted_rows import SortedRows

FEWEST_VALUES = 200_000  # a smaller table is read as quickly as its summary
FEWEST_STEPS_IN_A_BLOCK = 20
_FEWEST_VALUES_IN_A_BLOCK = 8  # on average, or the summary is not worth keeping
_BLOCKS_IN_A_ROW_GROUP = 60_000


def summarise(table: Table, tell: Callable[[float], None]) -> None:
    """Of a table that has been described."""
    values = sum(tag.count for tag in table.tags)
    if values < FEWEST_VALUES or not table.step:
        return
    length = (table.last or 0) - (table.first or 0)
    widths = [w for w in WIDTHS if FEWEST_STEPS_IN_A_BLOCK * table.step <= w <= length]
    for file, blocks in write_summaries(table, widths, tell).items():
        if blocks * _FEWEST_VALUES_IN_A_BLOCK > values:
            file.unlink()


def write_summaries(
    table: Table, widths: list[int], tell: Callable[[float], None]
) -> dict[Path, int]:
    """Returns each file with its number of blocks. A block that two batches share has two rows."""
    if not widths:
        return {}
    steps = np.array([tag.step or table.step or 1 for tag in table.tags])
    names = pa.array([tag.name for tag in table.tags], pa.string())
    labels = [column for column in series_columns(table) if column != table.name_column]
    neighbours = Neighbours(steps)
    with ExitStack() as stack:
        writers = {width: _Writer(summary_file(table.files[0], width), stack) for width in widths}
        for rows in SortedRows.of(table, tell):
            samples = _samples(table, rows, names)
            if not len(samples.times):
                continue
            blocks: Blocks | None = None
            for width, writer in writers.items():
                blocks = (
                    widened(blocks, width) if blocks else of_samples(samples, neighbours, width)
                )
                owners = {"name": names.take(blocks.tags)}
                places = np.searchsorted(rows.series, blocks.series)
                owners |= {
                    label: rows.batch[label].take(places).dictionary_decode() for label in labels
                }
                writer.add(owners | blocks.figures)
        for writer in writers.values():
            writer.flush()
    return {writer.file: writer.blocks for writer in writers.values() if writer.blocks}


def _samples(table: Table, rows: SortedRows, names: pa.Array) -> Samples:
    """The values that are not missing, by tag, series and time."""
    series, times = rows.series, rows.times
    if table.name_column:
        named = rows.batch[table.name_column]
        places = to_numpy(pc.index_in(named.dictionary, names))
        tags = places[to_numpy(named.indices)]
    else:
        tags = np.arange(len(table.tags), dtype=np.int32).repeat(len(times))
        series, times = np.tile(series, len(table.tags)), np.tile(times, len(table.tags))
    values = np.concatenate(rows.values)
    if (is_missing := np.isnan(values)).any():
        kept = np.flatnonzero(~is_missing)
        return Samples(tags[kept], series[kept], times[kept], values[kept])
    return Samples(tags, series, times, values)


class _Writer:
    def __init__(self, file: Path, stack: ExitStack) -> None:
        self.file, self.blocks = file, 0
        self._stack = stack
        self._waiting: list[pa.RecordBatch] = []
        self._writer: pq.ParquetWriter | None = None

    def add(self, columns: dict[str, Any]) -> None:
        columns["time"] = columns["time"].view("datetime64[ns]")
        self._waiting.append(pa.record_batch(columns))
        if sum(map(len, self._waiting)) >= _BLOCKS_IN_A_ROW_GROUP:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        blocks, self._waiting = pa.Table.from_batches(self._waiting), []
        if self._writer is None:
            words = [field.name for field in blocks.schema if pa.types.is_string(field.type)]
            whole = [
                f.name for f in blocks.schema if f.name not in words and f.type != pa.float64()
            ]
            self._writer = self._stack.enter_context(
                pq.ParquetWriter(
                    self.file,
                    blocks.schema,
                    compression="lz4",
                    use_dictionary=words,
                    column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
                    write_statistics=[*words, "time"],
                    write_page_index=True,
                    max_rows_per_page=4096,
                    store_schema=False,
                )
            )
        self._writer.write_table(blocks)
        self.blocks += len(blocks)
