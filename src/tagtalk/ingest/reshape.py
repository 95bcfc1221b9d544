"""Unfolds tables that hold several times in one row."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest.cells.kinds import is_compact_date, kind_of
from tagtalk.ingest.cells.shapes import month_named
from tagtalk.ingest.cells.text import as_text, to_numpy
from tagtalk.ingest.formats.raw import Chunk, RawTable, column_names
from tagtalk.ingest.problems import listed, quoted
from tagtalk.ingest.sample import Evidence, first_rows
from tagtalk.ingest.vocabulary import TIME_PARTS, TOTAL, key, names_identifier, names_time

_HOUR_HEADER = re.compile(r"(?:he?|hr|hour)?[ _]?(\d\d?)", re.IGNORECASE)


def one_time_per_row(raw: RawTable, options: ImportOptions) -> RawTable:
    names = raw.header.names
    times = _times_in_header(names) or _months_in_header(names)
    maybe_pairs = len(names) >= 4 and len(names) % 2 == 0 and all(map(names_time, names[::2]))
    if not times and not maybe_pairs:
        return raw
    columns = first_rows(raw).columns
    unfolded = _unfold_header(raw, columns, times) if times else _unfold_pairs(raw, columns)
    # Giving a role to one of the file's own columns asks for the table as it is.
    return unfolded if unfolded and set(options.roles) <= set(unfolded.header.names) else raw


def _times_in_header(names: Sequence[str]) -> dict[int, str]:
    """The columns that are headed by a date, a time of day, or one of the 24 hours."""
    if sum(any(map(str.isdigit, name)) for name in names) < 3:
        return {}
    for kind in ("date", "clock"):
        found = {n: name for n, name in enumerate(names) if kind_of(name) == kind}
        if len(found) >= 3:
            return found
    if len(found := {n: name for n, name in enumerate(names) if is_compact_date(name)}) >= 3:
        return found
    hours = {n: int(m[1]) for n, name in enumerate(names) if (m := _HOUR_HEADER.fullmatch(name))}
    if list(hours.values()) in (list(range(24)), list(range(1, 25))):
        return {n: f"{hour:02}:00" for n, hour in hours.items()}
    return {}


def _months_in_header(names: Sequence[str]) -> dict[int, str]:
    if len(names) < 13 or not any(key(name) in TIME_PARTS["year"] for name in names):
        return {}
    months = {n: month for n, name in enumerate(names) if (month := month_named(name))}
    return (
        {n: str(m) for n, m in months.items()} if list(months.values()) == [*range(1, 13)] else {}
    )


def _unfold_header(
    raw: RawTable, columns: list[Evidence], times: dict[int, str]
) -> RawTable | None:
    others = [column for column in columns if column.index not in times]
    dates = [cell for column in others if column.kind == "date" for cell in column.counts]
    of_day = kind_of(next(iter(times.values()))) == "clock"
    if any(re.search(r":(?!00)\d|(?<!\d)(?!0?0:)\d\d?:", cell) for cell in dates) and of_day:
        return None  # the rows have times of their own, so these are channels 1 to 24
    # A figure for the whole row, such as the day's total, would be counted once for every hour.
    kept = [column for column in others if not _is_row_figure(column)]
    notes = [f"The {len(times):,} columns that are headed by a time were read as one series."]
    if dropped := [quoted(column.name) for column in others if column not in kept]:
        notes.append(f"Figures for a whole row were ignored: {listed(dropped)}.")
    headers = pa.array(list(times.values()))

    def unfold(chunk: Chunk) -> Chunk:
        count = len(chunk.lines)
        rows = np.repeat(np.arange(count), len(times))
        repeated = [chunk.columns[column.index].take(rows) for column in kept]
        when = headers.take(np.tile(np.arange(len(times)), count))
        values = _interleaved([chunk.columns[n] for n in times])
        return Chunk([*repeated, when, values], chunk.lines[rows], chunk.done, chunk.short_lines)

    part = "month" if list(times.values())[-1] == "12" else "time"
    return _reshaped(raw, [*(column.name for column in kept), part, "value"], unfold, notes)


def _is_row_figure(column: Evidence) -> bool:
    is_time = names_time(column.name) or any(key(column.name) in p for p in TIME_PARTS.values())
    is_key = is_time or names_identifier(column.name) or all(map(is_compact_date, column.counts))
    return bool(TOTAL.search(column.name)) or (column.kind == "number" and not is_key)


def _unfold_pairs(raw: RawTable, columns: list[Evidence]) -> RawTable | None:
    """Trend tools save each tag as a column of times followed by a column of values."""
    times, values = columns[::2], columns[1::2]
    if any(c.kind not in ("date", "empty") for c in times) or any(
        c.kind in ("date", "clock") for c in values
    ):
        return None
    names = pa.array([re.sub(r"(?<=\w)[ _]Value ?Y?$", "", column.name) for column in values])

    def unfold(chunk: Chunk) -> Chunk:
        count = len(chunk.lines)
        when, what = _interleaved(chunk.columns[::2]), _interleaved(chunk.columns[1::2])
        which = names.take(np.tile(np.arange(len(names)), count))
        unfolded = Chunk([when, which, what], np.repeat(chunk.lines, len(names)), chunk.done)
        filled = pc.or_(pc.not_equal(when, ""), pc.not_equal(what, ""))  # series end unevenly
        return unfolded.take(np.flatnonzero(to_numpy(filled)))

    notes = [f"Each of the {len(values)} tags was read with the column of times before it."]
    return _reshaped(raw, ["time", "tag", "value"], unfold, notes)


def _interleaved(columns: list[pa.Array]) -> pa.Array:
    """The cells row by row."""
    order = np.arange(len(columns) * len(columns[0])).reshape(len(columns), -1).T.ravel()
    return pa.concat_arrays([as_text(cells) for cells in columns]).take(order)


def _reshaped(
    raw: RawTable, names: list[str], unfold: Callable[[Chunk], Chunk], notes: list[str]
) -> RawTable:
    def chunks() -> Iterator[Chunk]:
        return map(unfold, raw.chunks())

    header = replace(
        raw.header,
        names=column_names(names),
        units={},
        descriptions={},
        unnamed=frozenset(),
        notes=[*raw.header.notes, *notes],
    )
    return replace(raw, header=header, chunks=chunks)
