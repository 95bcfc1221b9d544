"""Opens the source that a connection names. A driver is imported only when it is needed."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from zoneinfo import ZoneInfo

from tagtalk.domain.connection import Connection
from tagtalk.domain.query import Database
from tagtalk.domain.times import zone_named

# Each has `open_source`, with the arguments of the one below.
_MODULES = {
    "postgresql": "postgresql",
    "clickhouse": "clickhouse",
    "clickhouses": "clickhouse",
    "machbase": "machbase",
    "machbases": "machbase",
}


def open_source(connection: Connection, zone: ZoneInfo, cache: Path | None = None) -> Database:
    """`zone` is that of times stored with no offset. `cache` is a folder to keep catalogs in."""
    module = import_module(f"tagtalk.sources.{_MODULES[connection.scheme]}")
    opener: Callable[[Connection, ZoneInfo, Path | None], Database] = module.open_source
    return opener(connection, zone_named(connection.zone) if connection.zone else zone, cache)
