"""Talks to ClickHouse. Every query is sent with readonly=1, unless the user has that already."""

import logging
import re
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from zoneinfo import ZoneInfo

import clickhouse_connect
import pyarrow as pa
import urllib3
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError, UsageError
from tagtalk.domain.raw_sql import SqlRefused, TooSlow
from tagtalk.sources import failures
from tagtalk.sources.clickhouse import listing
from tagtalk.sources.clickhouse.dialect import ClickHouseDialect
from tagtalk.sources.server.dialect import Dialect
from tagtalk.sources.server.engine import Batches, Listed, Runner, cancelling

_OPTIONS = ("ca_cert", "client_cert", "client_cert_key", "server_host_name", "verify", "secure")
_NATIVE_PORTS = (9000, 9440)
# A profile may choose to give part of an answer rather than none.
_WHOLE_ANSWERS = {
    "skip_unavailable_shards": 0,
    "empty_result_for_aggregation_by_empty_set": 0,
    **{f"{limit}_overflow_mode": "throw" for limit in ("read", "group_by", "result", "timeout")},
    "max_query_size": 10_000_000,
}
_RAW_MEMORY = 2_000_000_000
_LOGIN_CODES = (192, 193, 194, 516)
_BUSY_CODE = 202  # too many queries at once
_TIMEOUT_CODE = 159
_LONGEST_SILENCE_SECONDS = 600

# These log each failure, which is reported anyway.
for _name in ("clickhouse_connect", "urllib3"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class ClickHouseEngine:
    def __init__(self, connection: Connection) -> None:
        failures.check_options(connection, _OPTIONS)
        if connection.port in _NATIVE_PORTS:
            raise UsageError(
                f"Port {connection.port} is ClickHouse's native one. Give its HTTP port: usually "
                "8123, or 8443 with clickhouses://."
            )
        self.dialect: Dialect = ClickHouseDialect()
        self._connection = connection
        self._client: Client | None = None
        self._lock = threading.Lock()

    def version(self) -> str:
        with self._query(threading.Event()) as (client, settings):
            return f"ClickHouse {client.command('SELECT version()', settings=settings)}"

    def tables(self, stop: threading.Event) -> list[Listed]:
        return listing.tables(Runner(self, stop), self._connection)

    def stream(self, sql: str, schema: pa.Schema, stop: threading.Event) -> Batches:
        with (
            self._query(stop) as (client, settings),
            closing(client.raw_stream(sql, settings=settings, fmt="ArrowStream")) as reply,
        ):
            for batch in pa.ipc.open_stream(reply):
                if len(batch):
                    yield self._as_text(batch.rename_columns(schema.names).cast(schema))
            # A query that fails after its first rows can only say so at the end of the reply.
            if rest := reply.read():
                raise failures.failed(self._connection, rest.decode(errors="replace"))

    def guarded(
        self, sql: str, zone: ZoneInfo, seconds: float, stop: threading.Event
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        limits = {"max_execution_time": seconds, "max_memory_usage": _RAW_MEMORY}
        with self._query(stop, session_timezone=zone.key, **limits) as (client, settings):
            try:
                result = client.query(sql, settings=settings, tz_mode="aware")
                return list(result.column_names), result.result_rows
            except ClickHouseError as error:
                code = _code(error)
                if code == _TIMEOUT_CODE:
                    raise TooSlow(seconds) from None
                if code is None or code in (*_LOGIN_CODES, _BUSY_CODE):
                    raise
                raise SqlRefused(_words(error)[:400]) from None

    def close(self) -> None:
        if self._client:
            self._client.close()

    @contextmanager
    def _query(self, stop: threading.Event, **more: Any) -> Iterator[tuple[Client, dict[str, Any]]]:
        name = f"tagtalk-{uuid.uuid4()}"
        try:
            client = self._connected()
            known, wanted = client.server_settings, {**_WHOLE_ANSWERS, **more, "readonly": 1}
            settings = {k: v for k, v in wanted.items() if k in known and not known[k].readonly}
            with cancelling(stop, lambda: client.command(f"KILL QUERY WHERE query_id = '{name}'")):
                yield client, {"query_id": name, **settings}
        except (ClickHouseError, urllib3.exceptions.HTTPError, OSError, pa.ArrowException) as error:
            raise self._translated(error) from None

    def _as_text(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        try:
            batch.validate(full=True)  # a String may hold any bytes
        except pa.ArrowInvalid:
            remedy = "some text is not UTF-8. Make a view that uses convertCharset"
            raise failures.failed(self._connection, remedy) from None
        return batch

    def _connected(self) -> Client:
        given = self._connection
        options: dict[str, Any] = dict(given.options)
        is_secure = options.pop("secure", "").lower() in ("1", "true") or given.scheme[-1] == "s"
        with self._lock:
            self._client = self._client or clickhouse_connect.get_client(
                host=given.host or "localhost",
                port=given.port or (8443 if is_secure else 8123),
                interface="https" if is_secure else "http",
                username=given.user or "default",
                password=given.password,
                database=given.database or None,
                client_name="tagtalk",
                autogenerate_session_id=False,  # a session takes one query at a time
                query_retries=0,
                connect_timeout=failures.CONNECT_SECONDS,
                send_receive_timeout=_LONGEST_SILENCE_SECONDS,
                **options,
            )
            return self._client

    def _translated(self, error: Exception) -> SourceError:
        code, words = _code(error), _words(error)
        if code in _LOGIN_CODES or re.search(r"HTTP status 40[13]", words):
            return failures.login_refused(self._connection)
        is_answer = isinstance(error, ClickHouseError) and not isinstance(error, OperationalError)
        is_cut_off = code is None and (not is_answer or re.search(r"HTTP status 50[234]", words))
        if code == _BUSY_CODE:
            return failures.lost(self._connection, "it is running too many queries")
        if is_cut_off:
            return failures.lost(self._connection, _cause(error))
        return failures.failed(self._connection, words)


def _cause(error: Exception) -> str:
    """The driver's own text is a chain of Python objects, so only the system's words are kept."""
    said = f"{error} {error.__cause__}"
    if found := re.search(r"\[(?:Errno|WinError) -?\d+\] ([^'\")]+)|(HTTP status \d+)", said):
        return found[1] or found[2]
    if "CERTIFICATE_VERIFY_FAILED" in said:
        return "its certificate is not trusted"
    if "SSLError" in said:
        return "it does not answer in TLS"
    return "timed out" if "timed out" in said else "its reply broke off"


def _code(error: Exception) -> int | None:
    found = re.search(r"(?i)\bcode: (\d+)", str(error))
    return int(found[1]) if found else None


def _words(error: Exception) -> str:
    words = str(error).rpartition("DB::Exception: ")[2]
    return re.split(r" \(version | \(for url |\.? In scope |: While ", words)[0]
