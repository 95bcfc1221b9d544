"""The in-memory DuckDB that all readers of one source share, and that spills to disk."""

import tempfile
import threading
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb
    import pyarrow

MEMORY_LIMIT = "450MB"  # which leaves more than half of a gigabyte for Python and the answer
LAST_RESORT = "4GB"
MOST_THREADS = 8  # each needs room of its own within the limit


class Engine:
    def __init__(self) -> None:
        self.large_queries = threading.Lock()  # those that fill much of the memory take turns
        self._database: duckdb.DuckDBPyConnection | None = None
        self._closing = ExitStack()
        self._roomy = threading.Lock()
        self._lock = threading.Lock()

    def cursor(self) -> "duckdb.DuckDBPyConnection":
        with self._lock:
            self._database = self._database or self._open()
            return self._database.cursor()  # which, unlike the database, draws no progress bar

    def table(self, cursor: "duckdb.DuckDBPyConnection", sql: str) -> "pyarrow.Table":
        """What can neither fit nor spill is run again with more room: that beats failing.

        It happens to many queries at once, and to many threads on a wide file with large pages.
        """
        import duckdb

        with suppress(duckdb.OutOfMemoryException):
            return cursor.sql(sql).to_arrow_table()
        with self._roomy, self.cursor() as settings:
            settings.execute(f"SET memory_limit = '{LAST_RESORT}'")
            try:
                return cursor.sql(sql).to_arrow_table()
            finally:
                with suppress(duckdb.OutOfMemoryException):  # others hold more than that just now
                    settings.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")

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
