"""Writes converted rows: first in the file's order, then sorted for keeping."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tagtalk.domain.catalog import Table
from tagtalk.ingest.ahead import ahead
from tagtalk.ingest.convert import Converter
from tagtalk.ingest.engine import Connection, literal, parquet_rows, run
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.merge import stored_columns
from tagtalk.ingest.series import series_columns

_CELLS_IN_A_ROW_GROUP = 8_000_000
_FEWEST_ROWS_IN_A_GROUP = 2048
# With small pages and their index, a query reads the ends of a period and skips what lies between.
_BYTES_IN_A_PAGE = 32_768


def stage(raw: RawTable, converter: Converter, path: Path, tell: Callable[[float], None]) -> None:
    """Read, convert and write at the same time."""
    with ExitStack() as stack:
        # Two workers, one for each step that runs ahead of the writing.
        pool = stack.enter_context(ThreadPoolExecutor(2))
        converted = ((converter.convert(c)[0], c.done) for c in ahead(raw.chunks(), pool))
        writer = None
        for batch, done in ahead(converted, pool):
            batch = batch.set_column(0, "time", batch["time"].cast(pa.timestamp("ns")))
            writer = writer or stack.enter_context(_staging_writer(path, batch.schema))
            writer.write_batch(batch)
            tell(done)


def _staging_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Rows of numbers alone are written for keeping, and others as cheaply as Parquet allows."""
    words = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    return pq.ParquetWriter(
        path,
        schema,
        compression="lz4" if words else "zstd",
        use_dictionary=words,
        column_encoding=dict.fromkeys(("time", "repeat_after"), "DELTA_BINARY_PACKED"),
        write_statistics=["repeat_after"] if words else True,
        write_page_index=not words,
        max_rows_per_page=None if words else _BYTES_IN_A_PAGE // 8,
        store_schema=False,
    )


def staged_rows(path: Path) -> str:
    return f"SELECT * REPLACE (epoch_ns(time) AS time) FROM ({parquet_rows(path)})"


def can_be_kept(staged: Path, table: Table) -> bool:
    """Whether staged rows that are in time order are in their stored form already."""
    if table.is_long or table.labels:
        return False
    return table.rows >= _FEWEST_ROWS_IN_A_GROUP * int(pq.read_metadata(staged).num_row_groups)


def create_incoming(connection: Connection, table: Table, *, has_repeats: bool) -> None:
    """A view of the staged rows in their stored form."""
    shift = " + if(position IN (FROM second_pass), repeat_after, 0)" if has_repeats else ""
    columns = {column: column for column in stored_columns(table)}
    types = {row[0]: row[1] for row in connection.execute("DESCRIBE staged").fetchall()}
    for label in table.labels:
        if types[label.column] == "DOUBLE":
            spelled = f"regexp_replace({label.column}::VARCHAR, '\\.0$', '')"
            columns[label.column] = f"{spelled} AS {label.column}"
    if table.is_long and (worded := [tag.name for tag in table.tags if tag.states]):
        connection.register("worded", pa.table({"name": worded}))
        columns["value"] = "if(name IN (FROM worded), state, value) AS value"
    connection.execute(
        f"CREATE TEMP VIEW incoming AS SELECT make_timestamp_ns(time{shift}) AS time, "
        f"{', '.join(columns.values())}, position FROM staged"
    )


def write_sorted(
    connection: Connection,
    table: Table,
    query: str,
    path: Path,
    tell: Callable[[float], None],
    *,
    in_time_order: bool,
) -> None:
    keys = series_columns(table)
    for key in keys:
        # Sorting by the rank of a name takes half the time of sorting by the name.
        connection.execute(
            f"CREATE TYPE {key}_rank AS ENUM "
            f"(SELECT DISTINCT {key} FROM ({query}) WHERE {key} IS NOT NULL ORDER BY {key})"
        )
    columns = ["time", *stored_columns(table)]
    ranked = ", ".join(f"{c}::{c}_rank AS {c}" if c in keys else c for c in columns)
    plain = ", ".join(f"{c}::VARCHAR AS {c}" if c in keys else c for c in columns)
    order = (
        f"ORDER BY {', '.join([*keys, 'time', 'position'])}" if keys or not in_time_order else ""
    )
    rows_in_a_group = min(
        max(_CELLS_IN_A_ROW_GROUP // len(columns), _FEWEST_ROWS_IN_A_GROUP), 122_880
    )
    run(
        connection,
        f"COPY (SELECT {plain} FROM (SELECT {ranked} FROM ({query}) {order})) TO {literal(path)} "
        f"(FORMAT parquet, PARQUET_VERSION v2, COMPRESSION zstd, COMPRESSION_LEVEL 1, "
        f"ROW_GROUP_SIZE {rows_in_a_group}, "
        f"WRITE_PAGE_INDEX true, DATA_PAGE_SIZE_LIMIT {_BYTES_IN_A_PAGE})",
        tell,
    )
