"""The in-memory DuckDB that all readers of one source share, and that spills to disk."""

import tempfile
import threading
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb

MEMORY_LIMIT = "450MB"  # which leaves more than half of a gigabyte for Python and the answer
MOST_THREADS = 8  # each needs room of its own within that limit


class Engine:
    def __init__(self) -> None:
        self.large_queries = threading.Lock()  # those that fill much of the memory take turns
        self._database: duckdb.DuckDBPyConnection | None = None
        self._closing = ExitStack()
        self._lock = threading.Lock()

    def cursor(self) -> "duckdb.DuckDBPyConnection":
        with self._lock:
            self._database = self._database or self._open()
            cursor = self._database.cursor()
        cursor.execute("SET enable_progress_bar = false")
        return cursor

    def close(self) -> None:
        with self._lock:
            self._closing.close()
            self._database = None

    def _open(self) -> "duckdb.DuckDBPyConnection":
        import duckdb

        spill = tempfile.TemporaryDirectory(prefix="tagtalk-", ignore_cleanup_errors=True)
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": self._closing.enter_context(spill),
        }
        database = self._closing.enter_context(duckdb.connect(config=settings))
        database.execute(
            f"SET threads = least(current_setting('threads'), {MOST_THREADS}); "
            "SET GLOBAL parquet_metadata_cache = true; "  # a stored file never changes
            "SET GLOBAL disable_parquet_prefetching = true"  # most queries want few of its pages
        )
        # It scans once for each range of names, which is ten times slower for a short period.
        with suppress(duckdb.Error):  # another version may not know it
            database.execute("SET disabled_optimizers = 'partitioned_execution'")
        return database
