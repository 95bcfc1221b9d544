"""ClickHouse, through its HTTP interface."""

from pathlib import Path
from zoneinfo import ZoneInfo

from tagtalk.domain.connection import Connection
from tagtalk.sources.clickhouse.engine import ClickHouseEngine
from tagtalk.sources.server.source import ServerSource


def open_source(connection: Connection, zone: ZoneInfo, cache: Path | None) -> ServerSource:
    return ServerSource(ClickHouseEngine(connection), connection, zone, cache)
