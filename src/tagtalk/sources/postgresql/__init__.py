"""PostgreSQL, and so TimescaleDB."""

from pathlib import Path
from zoneinfo import ZoneInfo

from tagtalk.domain.connection import Connection
from tagtalk.sources.postgresql.engine import PostgresEngine
from tagtalk.sources.server.source import ServerSource


def open_source(connection: Connection, zone: ZoneInfo, cache: Path | None) -> ServerSource:
    return ServerSource(PostgresEngine(connection), connection, zone, cache)
