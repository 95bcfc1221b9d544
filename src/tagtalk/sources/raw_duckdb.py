"""Raw SQL on imported tables: checked, then run in a child process that can be killed."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.raw_sql import SqlRefused, SqlRows, TooSlow, sql_columns
from tagtalk.domain.times import Span
from tagtalk.sources import raw_check, raw_rows
from tagtalk.sources.duckdb_sql import identifier
from tagtalk.sources.raw_rows import Caps


def run(sql: str, catalog: Catalog, zone: ZoneInfo, stop: threading.Event) -> SqlRows:
    query, tables = raw_check.checked(sql, catalog)
    found = execute(raw_check.without_ending(sql), tables, zone, stop, Caps())
    return raw_rows.assembled(sql, query, tables, zone, found)


def execute(
    sql: str, tables: list[Table], zone: ZoneInfo, stop: threading.Event, caps: Caps
) -> dict[str, Any]:
    """The layers below the allow-list, which have to hold without it."""
    stored = {f"stored table {place}": table for place, table in enumerate(tables)}
    order = vars(caps) | {
        "sql": sql,
        "zone": zone.key,
        "files": {name: list(map(str, table.files)) for name, table in stored.items()},
        "views": [_view(table, name, zone) for name, table in stored.items()],
    }
    output, is_late = _in_child(json.dumps(order).encode(), stop, caps.seconds)
    found: dict[str, Any] = {}
    for line in output.split(b"\n")[:-1]:  # a killed child may leave half a line
        found |= json.loads(line)
    caps.check_columns(found.get("columns", ()))
    if "rows" in found:  # even if counting the rest failed
        return found
    if is_late:
        raise TooSlow(caps.seconds)
    if found.get("is_source"):
        raise SourceError(f"The table could not be read: {found['error']}")
    if found.get("error", "memory") == "memory":  # or it died with no word, as it does at the cap
        most = f"{caps.memory / 1e9:g} GB"
        raise SqlRefused(
            f"The query could not finish within {most} of memory. Filter by time, or aggregate."
        )
    raise SqlRefused(found["error"])


def _in_child(order: bytes, stop: threading.Event, seconds: float) -> tuple[bytes, bool]:
    """What the child wrote, and whether it ran out of time."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("raw_child.py"))]
    # No keys go to the child. Arrow's own allocator and BLAS would reserve most of its memory.
    kept = ("PATH", "PYTHONPATH", "PYTHONHOME", "SYSTEMROOT", "LD_LIBRARY_PATH", "HOME", "APPDATA")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    environment |= {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    pipe, deadline = subprocess.PIPE, time.monotonic() + seconds
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
    ) as child:
        # On a thread, since the child may be slow to take a long order.
        output: list[bytes] = []
        talk = threading.Thread(target=lambda: output.append(child.communicate(order)[0]))
        talk.start()
        try:
            while talk.is_alive() and not stop.is_set() and time.monotonic() < deadline:
                talk.join(0.05)
            is_late = talk.is_alive()
        finally:
            child.kill()
            talk.join()
    if stop.is_set():
        raise Stopped("Stopped.")
    return b"".join(output), is_late


def _view(table: Table, stored: str, zone: ZoneInfo) -> str:
    """The table under its users' names, with its times on the zone's wall clock."""
    span = Span(table.first or 0, (table.last or 0) + 1)
    instant = f"epoch_ns({identifier(table.time_column)})"
    offset = str(calendar.offset_at(span.end, zone))
    if changes := calendar.clock_changes(span, zone):  # far faster than DuckDB's own conversion
        cases = (f"WHEN {instant} < {at} THEN {calendar.offset_at(at - 1, zone)}" for at in changes)
        offset = f"CASE {' '.join(cases)} ELSE {offset} END"
    columns = [f"make_timestamp(({instant} + {offset}) // 1000) AS time"]
    columns += [
        f"{identifier(column)} AS {identifier(name)}"
        for name, column in list(sql_columns(table).items())[1:]
    ]
    name = identifier(table.name)
    return f"CREATE VIEW {name} AS SELECT {', '.join(columns)} FROM {identifier(stored)}"
