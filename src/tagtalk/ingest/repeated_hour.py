"""Tells the two passes through the hour that repeats when clocks go back."""

import numpy as np
import pyarrow as pa

from tagtalk.domain.catalog import Table
from tagtalk.domain.times import DAY
from tagtalk.ingest.cells.text import Integers, Mask
from tagtalk.ingest.engine import Connection
from tagtalk.ingest.problems import counted
from tagtalk.ingest.series import series_columns


def resolve_repeats(connection: Connection, table: Table, *, newest_first: bool) -> list[str]:
    """Register `second_pass`: the positions in `staged` that mean the later of two instants."""
    series = ", ".join(series_columns(table)) or "1 + 0"
    found = connection.execute(
        f"SELECT dense_rank() OVER (ORDER BY {series}, time // {30 * DAY}) AS run, time, position "
        "FROM staged WHERE repeat_after > 0 "
        f"ORDER BY run, position {'DESC' if newest_first else 'ASC'}"
    ).fetchnumpy()
    runs, times, positions = (np.asarray(found[name]) for name in ("run", "time", "position"))
    later, unresolved = np.zeros(len(times), bool), 0
    for rows in np.split(np.arange(len(times)), np.flatnonzero(np.diff(runs)) + 1):
        second = _second_pass(times[rows])
        if second is None:
            unresolved += len(rows)
            # A file that starts inside the hour and passes it once starts in its second pass.
            later[rows] = times[rows].min() == table.first
        else:
            later[rows] = second
    connection.register("second_pass", pa.table({"position": positions[later]}))
    notes = []
    if resolved := len(times) - unresolved:
        notes.append(
            f"The hour that repeats when clocks go back holds {counted(resolved, 'row')}, "
            "placed in its first or second pass by their order."
        )
    if unresolved:
        notes.append(
            f"The hour that repeats when clocks go back holds {counted(unresolved, 'row')} whose "
            "order does not tell which pass is meant. The first was taken, or the second where "
            "the file starts in that hour."
        )
    return notes


def _second_pass(times: Integers) -> Mask | None:
    """Which of one series' rows, oldest first, came after the clock went back."""
    back = np.flatnonzero(np.diff(times) < 0)
    if len(back) == 1:
        return np.asarray(np.arange(len(times)) > back[0])
    # Hourly readings, or rows that were sorted by the wall clock, show each time twice.
    if not len(back) and len(times) % 2 == 0 and np.array_equal(times[::2], times[1::2]):
        return np.tile([False, True], len(times) // 2)
    return None
