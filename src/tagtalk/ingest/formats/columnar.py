"""Parquet files and data frames, whose columns have types already."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tagtalk.domain.errors import UnreadableFile, UsageError
from tagtalk.ingest.formats.raw import Chunk, Header, RawTable, column_names
from tagtalk.ingest.problems import MOST_UNPACKED_BYTES, listed, quoted

_CELLS_IN_A_CHUNK = 1_000_000
_MOST_BYTES_IN_A_ROW_GROUP = 4 * 2**30


def open_parquet(path: Path) -> RawTable:
    def batches(size: int) -> Iterator[pa.RecordBatch]:
        try:
            with pq.ParquetFile(path, pre_buffer=False) as file:
                for batch in file.iter_batches(size):
                    batch.validate(full=True)  # damaged text is otherwise found only when shown
                    yield batch
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise _damaged(error) from error

    try:
        with pq.ParquetFile(path) as file:
            _check_size(file.metadata)
            return _raw_table(file.schema_arrow, file.metadata.num_rows, batches)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(error) from error


def _check_size(layout: pq.FileMetaData) -> None:
    """A few kilobytes can hold billions of equal rows."""
    groups = (layout.row_group(number).total_byte_size for number in range(layout.num_row_groups))
    for what, size, most in (
        ("It", layout.num_rows * layout.num_columns * 8, MOST_UNPACKED_BYTES),
        ("One of its row groups", max(groups, default=0), _MOST_BYTES_IN_A_ROW_GROUP),
    ):
        if size > most:
            raise UnreadableFile(
                f"{what} unpacks to more than {most >> 30} GB, which is the limit. Split it."
            )


def open_frame(frame: Any) -> RawTable:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame | pandas.Series):
        table = _from_pandas(pandas.DataFrame(frame))
    elif hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
    else:
        raise UsageError(
            f"A {type(frame).__name__} cannot be imported. Give a path, or a pandas, polars or "
            "Arrow table."
        )
    return _raw_table(table.schema, len(table), lambda size: iter(table.to_batches(size)))


def _from_pandas(frame: Any) -> pa.Table:
    columns = [
        (" ".join(map(str, name)) if isinstance(name, tuple) else str(name), values)
        for name, values in frame.items()
    ]
    if [name for name, _ in columns] == ["0"]:
        columns = [("value", columns[0][1])]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        if index.name is not None or index.dtype.kind not in "iu":
            columns.insert(
                0, ("time" if index.name is None else str(index.name), index.to_series())
            )
    arrays = []
    for _, values in columns:
        if str(values.dtype).startswith("period"):
            values = values.dt.start_time
        try:
            arrays.append(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError):  # numbers and words in one column
            arrays.append(pa.array(values.map(str, na_action="ignore"), from_pandas=True))
    return pa.Table.from_arrays(arrays, [name for name, _ in columns])


def _raw_table(
    schema: pa.Schema, rows: int, batches: Callable[[int], Iterator[pa.RecordBatch]]
) -> RawTable:
    fields = list(_flat(schema.empty_table()).schema)
    kept = [n for n, field in enumerate(fields) if _is_usable(field.type)]
    left_out = [quoted(field.name) for field in fields if not _is_usable(field.type)]
    notes = [f"Ignored columns of lists or bytes: {listed(left_out)}."] if left_out else []

    def chunks() -> Iterator[Chunk]:
        read = 0
        for batch in batches(max(_CELLS_IN_A_CHUNK // max(len(fields), 1), 1)):
            table = _flat(pa.Table.from_batches([batch]))
            columns = [_simple(table.column(n).combine_chunks()) for n in kept]
            lines = np.arange(read + 1, read + len(batch) + 1)
            read += len(batch)
            yield Chunk(columns, lines, read / max(rows, 1))

    units, descriptions = (
        {
            position: text.decode(errors="replace")
            for position, n in enumerate(kept)
            if (text := (fields[n].metadata or {}).get(entry))
        }
        for entry in (b"unit", b"description")
    )
    names = column_names([fields[n].name for n in kept])
    return RawTable(Header(names, units, descriptions, notes=notes), chunks)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _is_usable(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _is_usable(kind.value_type)
    return not (
        pa.types.is_nested(kind)
        or pa.types.is_interval(kind)
        or isinstance(kind, pa.BaseExtensionType)
        or "binary" in str(kind)
    )


def _simple(cells: pa.Array) -> pa.Array:
    """One type for each kind of thing."""
    if pa.types.is_dictionary(cells.type):
        return _simple(_simple(cells.dictionary).take(cells.indices))
    if pa.types.is_duration(cells.type):
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
        return pa.array(cells.cast(pa.int64()).to_numpy(zero_copy_only=False) / per_second)
    if pa.types.is_float16(cells.type):
        return cells.cast(pa.float32())
    if "string" in str(cells.type) or pa.types.is_null(cells.type) or pa.types.is_time(cells.type):
        return cells.cast(pa.string()).fill_null("")
    return cells


def _damaged(error: Exception) -> UnreadableFile:
    return UnreadableFile(f"The Parquet file is damaged ({error}). Copy or export it again.")
