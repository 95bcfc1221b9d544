"""Machbase Neo, over its HTTP API. This file is light, since the TQL checker loads it."""

from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tagtalk.domain.connection import Connection

if TYPE_CHECKING:
    from tagtalk.sources.machbase.source import MachbaseSource


def open_source(connection: Connection, zone: ZoneInfo, cache: Path | None) -> "MachbaseSource":
    from tagtalk.sources.machbase.source import MachbaseSource

    return MachbaseSource(connection, zone, cache)
