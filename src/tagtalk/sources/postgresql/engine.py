"""Talks to PostgreSQL. Everything runs in a read-only transaction, which is then rolled back."""

import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from zoneinfo import ZoneInfo

import psycopg
import pyarrow as pa
import pyarrow.csv

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError
from tagtalk.domain.raw_sql import SqlRefused, TooSlow
from tagtalk.sources import failures
from tagtalk.sources.postgresql import listing
from tagtalk.sources.postgresql.dialect import PostgresDialect
from tagtalk.sources.server.dialect import Dialect
from tagtalk.sources.server.engine import Batches, Listed, cancelling

Link = psycopg.Connection[tuple[Any, ...]]
_OPTIONS = (
    "sslmode", "sslrootcert", "sslcert", "sslkey", "channel_binding", "gssencmode",
    "connect_timeout", "application_name", "target_session_attrs", "options",
)  # fmt: skip
_DEFAULTS = {
    "application_name": "tagtalk",
    "connect_timeout": failures.CONNECT_SECONDS,
    "client_encoding": "utf8",
    # A cable that is pulled in mid-query is noticed in half a minute.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
# LOCAL, so that nothing outlives the transaction on a connection that PgBouncer shares.
_BEGIN = (
    "BEGIN READ ONLY; SET LOCAL extra_float_digits = 3; SET LOCAL jit = off; "
    "SET LOCAL standard_conforming_strings = on; SET LOCAL work_mem = '32MB'"
)
_MOST_IDLE = 4
_BATCH_BYTES = 4_000_000


class PostgresEngine:
    def __init__(self, connection: Connection) -> None:
        failures.check_options(connection, _OPTIONS)
        self.dialect: Dialect = PostgresDialect()
        self._connection = connection
        self._idle: list[Link] = []
        self._is_closed = False

    def version(self) -> str:
        with self._transaction(threading.Event()) as link:
            return f"PostgreSQL {(link.info.parameter_status('server_version') or '?').split()[0]}"

    def tables(self, stop: threading.Event) -> list[Listed]:
        with self._transaction(stop) as link:
            return listing.tables(
                lambda sql, given: link.execute(sql.encode(), given).fetchall(), self._connection
            )

    def stream(self, sql: str, schema: pa.Schema, stop: threading.Event) -> Batches:
        # As CSV, so that Arrow parses the rows and Python never sees a cell.
        command = f"COPY ({sql}) TO STDOUT (FORMAT csv)".encode()
        with self._transaction(stop) as link:
            if "\nLEFT JOIN" in sql:  # the planner cannot guess its size, and may loop over it
                link.execute("SET LOCAL enable_nestloop = off")
            with link.cursor().copy(command) as copy:
                lines = bytearray()
                for line in copy:
                    lines += line
                    if len(lines) >= _BATCH_BYTES:
                        yield _parsed(lines, schema)
                        lines = bytearray()
        if lines:
            yield _parsed(lines, schema)

    def guarded(
        self, sql: str, zone: ZoneInfo, seconds: float, stop: threading.Event
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        with self._transaction(stop, is_trusted=False) as link:
            settings = {"statement_timeout": f"{seconds * 1000:.0f}", "TimeZone": zone.key}
            is_superuser = link.info.parameter_status("is_superuser") == "on"
            if is_superuser and link.info.server_version >= 140000:
                # A superuser could read the server's files. Rows hidden from this role are an
                # error rather than a wrong count.
                settings |= {"row_security": "off", "role": "pg_read_all_data"}
            for name, value in settings.items():
                link.execute("SELECT set_config(%s, %s, true)", (name, value))
            try:
                cursor = link.execute(sql.encode(), prepare=True)  # so it is a single statement
                return [column.name for column in cursor.description or ()], cursor.fetchall()
            except psycopg.errors.QueryCanceled:
                raise TooSlow(seconds) from None
            except psycopg.Error as error:
                if link.broken:
                    raise
                words = filter(None, (error.diag.message_primary, error.diag.message_hint))
                raise SqlRefused(". ".join(words)[:400] or str(error)[:400]) from None

    def close(self) -> None:
        self._is_closed = True
        self._drop_idle()

    @contextmanager
    def _transaction(self, stop: threading.Event, is_trusted: bool = True) -> Iterator[Link]:
        link, is_reusable = self._link(), False
        link.prepare_threshold = None if is_trusted else 0
        try:
            with cancelling(stop, lambda: link.cancel_safe(timeout=failures.CONNECT_SECONDS)):
                link.execute(_BEGIN, prepare=False)
                yield link
                link.execute("ROLLBACK", prepare=False)
            # A session keeps advisory locks, and a cancel that is on its way would hit the next.
            is_reusable = is_trusted and not stop.is_set()
        except psycopg.Error as error:
            if link.broken or (error.sqlstate or "").startswith(("08", "57P")):
                self._drop_idle()  # they were cut off too
                raise failures.lost(self._connection, error) from None
            raise failures.failed(self._connection, error) from None
        finally:
            if is_reusable and len(self._idle) < _MOST_IDLE and not self._is_closed:
                self._idle.append(link)
            else:
                link.close()

    def _link(self) -> Link:
        with suppress(IndexError):
            return self._idle.pop()
        given = self._connection
        place = {"host": given.host, "port": given.port, "dbname": given.database}
        login = {"user": given.user, "password": given.password}
        settings: dict[str, Any] = {**_DEFAULTS, **given.options, **place, **login}
        try:
            return psycopg.connect(autocommit=True, **{k: v for k, v in settings.items() if v})
        except psycopg.Error as error:
            raise self._not_connected(error) from None

    def _not_connected(self, error: psycopg.Error) -> SourceError:
        """libpq gives no code for a failed login, only the server's words."""
        words = str(error).partition("\n")[0].rpartition("failed: ")[2].replace("FATAL:  ", "")
        if re.search(r"(?i)passw|authentic|인증|role .* does not exist", words):
            return failures.login_refused(self._connection)
        is_refusal = "FATAL" in str(error) or not isinstance(error, psycopg.OperationalError)
        if is_refusal and not re.search(r"system is|too many|slots", words):
            return failures.failed(self._connection, words)
        return failures.lost(self._connection, words)

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


def _parsed(lines: bytearray, schema: pa.Schema) -> pa.RecordBatch:
    table = pyarrow.csv.read_csv(
        io.BytesIO(b"\n" + lines),  # or a first cell that starts with U+FEFF would lose it
        pyarrow.csv.ReadOptions(
            column_names=schema.names, skip_rows=1, block_size=len(lines) + 2, use_threads=False
        ),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            true_values=["t"],
            false_values=["f"],
        ),
    )
    return table.combine_chunks().to_batches()[0]
