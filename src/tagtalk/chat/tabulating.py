"""A result's table as JSON: exact values, their types, and how they read."""

import math

from tagtalk.chat.answer import Json
from tagtalk.domain.result import Cell, DataTable, Duration, Message, Moment
from tagtalk.domain.times import to_datetime
from tagtalk.wording import Voice, figures
from tagtalk.wording.voice import templates

_TYPES: dict[type, str] = {Moment: "time", Duration: "duration", Message: "text", str: "text"}


def table_json(table: DataTable, voice: Voice) -> Json:
    return {
        "kind": table.kind,
        "columns": list(table.columns),
        "rows": raw_rows(table, voice),
        "truncated": table.truncated,
        "headers": [
            column if table.kind == "sql" else _header(column, voice) for column in table.columns
        ],
        "display": [[_display(cell, voice) for cell in row] for row in table.rows],
        "types": [_type(table, column) for column in range(len(table.columns))],
        "zone": voice.zone.key,
    }


def raw_rows(table: DataTable, voice: Voice) -> list[list[str | float | None]]:
    return [[raw_cell(cell, voice) for cell in row] for row in table.rows]


def iso_time(instant: int | None, voice: Voice) -> str | None:
    return None if instant is None else to_datetime(instant, voice.zone).isoformat()


def raw_cell(cell: Cell, voice: Voice) -> str | float | None:
    match cell:
        case float():
            return float(cell) if math.isfinite(cell) else None
        case int():
            return cell
        case Moment():
            return iso_time(cell.instant, voice)
        case Duration(length):
            return length / 1e9
        case Message():
            return voice.plain(cell)
    return cell


def _display(cell: Cell, voice: Voice) -> str:
    """As `voice.plain`, by a shorter way for what thousands of cells are."""
    if isinstance(cell, (float, int)):
        return figures.number(cell)
    return figures.moment(cell, voice.zone) if isinstance(cell, Moment) else voice.plain(cell)


def _header(column: str, voice: Voice) -> str:
    for key in (f"column.{column}", f"statistic.{column}", f"group.{column}.other"):
        if key in templates("en") and column != "pct":
            word = voice.plain(Message(key.removesuffix(".other"), count=2))
            return word[:1].upper() + word[1:]
    return column


def _type(table: DataTable, column: int) -> str:
    cells = [row[column] for row in table.rows if row[column] is not None]
    found = {_TYPES.get(type(cell), "number") for cell in cells}
    return found.pop() if len(found) == 1 else "mixed"
