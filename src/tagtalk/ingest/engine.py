"""The DuckDB connection that sorts and merges an import."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import duckdb

from tagtalk.domain.errors import SourceError

Connection = duckdb.DuckDBPyConnection


@contextmanager
def open_engine(work: Path | None) -> Iterator[Connection]:
    """What does not fit in memory is sorted on disk, in `work`."""
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": "1800MB",
        "temp_directory": str(work / "spill") if work else "",
    }
    # In a notebook without ipywidgets, only a cursor may track its progress.
    with duckdb.connect(config=settings) as database, database.cursor() as connection:
        # Every thread needs room of its own within the memory limit.
        connection.execute("SET threads = least(current_setting('threads'), 8)")
        connection.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true")
        try:
            yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise SourceError(
                f"The import could not be saved: {str(error).splitlines()[0]}. Check the free "
                "disk space and memory. Earlier data is unchanged."
            ) from error


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def parquet_rows(path: Path) -> str:
    """A query for a file's rows, with their `position` in it."""
    return (
        "SELECT * EXCLUDE (file_row_number), file_row_number AS position "
        f"FROM read_parquet({literal(path)}, file_row_number = true, hive_partitioning = false)"
    )


def run(connection: Connection, statement: str, tell: Callable[[float], None]) -> None:
    """Run a long statement, reporting its progress, and interrupt it if `tell` raises."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(connection.execute, statement)
        try:
            while not wait([running], timeout=0.1).done:
                tell(max(connection.query_progress(), 0) / 100)
        finally:
            while not running.done():
                connection.interrupt()
                wait([running], timeout=0.05)
        running.result()


def numbers(connection: Connection, query: str) -> list[int]:
    """The one row of a query, with 0 for NULL."""
    return [int(value or 0) for value in connection.execute(query).fetchall()[0]]
