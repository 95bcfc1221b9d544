"""Runs a checked script in Neo, to see its rows."""

import json
import math
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tagtalk.domain.result import MOST_ROWS, Cell, DataTable, Moment
from tagtalk.render.tql import Checked
from tagtalk.sources.machbase.client import Refused, Rows

if TYPE_CHECKING:
    from tagtalk.sources.machbase.source import MachbaseSource

_LONGEST_CELL = 500


def first_rows(script: Checked, neo: "MachbaseSource", most: int, stop: threading.Event) -> Rows:
    """Raises Refused if the server cannot run it, even with nothing added but the sink."""
    with suppress(Refused):
        return neo.client.tql(script.for_rows(most), stop)
    return neo.client.tql(script.for_rows(), stop)


def rows_of(script: Checked, neo: "MachbaseSource", stop: threading.Event) -> DataTable:
    found = first_rows(script, neo, MOST_ROWS + 1, stop)
    width = max(map(len, found.rows), default=len(found.columns))
    columns = [*found.columns, *(f"column{i}" for i in range(len(found.columns), width))][:width]
    types = [*found.types, *[""] * width]
    rows = [
        [
            _cell(cell, kind)
            for cell, kind in zip([*row, *[None] * (width - len(row))], types, strict=False)
        ]
        for row in found.rows[:MOST_ROWS]
    ]
    return DataTable("tql", columns, rows, truncated=len(found.rows) > MOST_ROWS)


def _cell(cell: Any, kind: str) -> Cell:
    if kind == "datetime" and isinstance(cell, int) and 0 <= cell < 2**63:
        return Moment(cell, "second")
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if cell is None or (isinstance(cell, int) and not isinstance(cell, bool)):
        return cell
    return (cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False))[:_LONGEST_CELL]
