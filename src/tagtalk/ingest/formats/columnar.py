"""Parquet files and data frames, whose columns have types already."""

import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagtalk.domain.errors import UnreadableFile, UsageError
from tagtalk.ingest.formats.raw import Chunk, Header, RawTable, column_names
from tagtalk.ingest.problems import MOST_UNPACKED_BYTES, listed, quoted

_CELLS_IN_A_CHUNK = 1_000_000
_MOST_TEXT_IN_A_CHUNK = 2**30
_MOST_BYTES_IN_A_ROW_GROUP = 4 * 2**30


def open_parquet(path: Path) -> RawTable:
    def batches(size: int) -> Iterator[pa.RecordBatch]:
        try:
            with pq.ParquetFile(path, pre_buffer=False) as file:
                unpacked = 0
                for batch in file.iter_batches(size):
                    unpacked += batch.nbytes
                    _refuse_beyond("It", unpacked, MOST_UNPACKED_BYTES)
                    batch.validate(full=True)  # damaged text is otherwise found only when shown
                    yield batch
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise _damaged(error) from error

    try:
        with pq.ParquetFile(path) as file:
            _check_size(file.metadata)
            _check_repeated_text(path, file.metadata)
            return _raw_table(file.schema_arrow, file.metadata.num_rows, batches)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(error) from error


def _check_size(layout: pq.FileMetaData) -> None:
    """A few kilobytes can hold billions of equal rows."""
    _refuse_beyond("It", layout.num_rows * layout.num_columns * 8, MOST_UNPACKED_BYTES)
    lists = [n for n in range(layout.num_columns) if layout.schema.column(n).max_repetition_level]
    for group in map(layout.row_group, range(layout.num_row_groups)):
        size = group.total_byte_size + 8 * sum(group.column(n).num_values for n in lists)
        _refuse_beyond("One of its row groups", size, _MOST_BYTES_IN_A_ROW_GROUP)


def _check_repeated_text(path: Path, layout: pq.FileMetaData) -> None:
    """A repeated text is stored once, and the file's own sizes count it once."""
    columns = map(layout.schema.column, range(layout.num_columns))
    texts = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
    rows = _rows_in_a_chunk(layout.num_columns)
    with pq.ParquetFile(path, read_dictionary=texts, pre_buffer=False) as file:
        for group, name in product(range(layout.num_row_groups), texts):
            for batch in file.iter_batches(rows, [group], [name]):
                longest, size = _text_lengths(batch.column(0))
                _refuse_beyond(
                    "The text of a million cells", size * len(texts), _MOST_TEXT_IN_A_CHUNK
                )
                if longest * rows * len(texts) <= _MOST_TEXT_IN_A_CHUNK:
                    break  # the rest of the group has the same dictionary


def _text_lengths(cells: pa.Array) -> tuple[int, int]:
    """The bytes of the longest text in a column's dictionary, and those of all its cells."""
    while pa.types.is_nested(cells.type):
        cells = cells.field(0) if pa.types.is_struct(cells.type) else cells.values
    if not pa.types.is_dictionary(cells.type):
        return 0, 0
    lengths = pc.binary_length(cells.dictionary)
    return pc.max(lengths).as_py() or 0, pc.sum(lengths.take(cells.indices)).as_py() or 0


def _refuse_beyond(what: str, size: int, most: int) -> None:
    if size > most:
        raise UnreadableFile(
            f"{what} unpacks to more than {most >> 30} GB, which is the limit. Split the file, or "
            "leave out its longest columns."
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
        for batch in batches(_rows_in_a_chunk(len(fields))):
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


def _rows_in_a_chunk(columns: int) -> int:
    return max(_CELLS_IN_A_CHUNK // max(columns, 1), 1)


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
