"""Works out which columns hold the time."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.imports import ColumnRole, ImportOptions
from tagtalk.domain.times import DAY, SECOND
from tagtalk.ingest.cells.shapes import shape_of_cell
from tagtalk.ingest.cells.stamps import plain, read_offsets
from tagtalk.ingest.cells.zones import zone_of_option
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import Unsettled, listed, quoted
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_reader import ODD_CLOCKS, TimeReader
from tagtalk.ingest.time_spelling import (
    check_format,
    holds_numeric_dates,
    numeric_format,
    refuse_clock_without_noon,
    with_date_order,
    with_spelling,
    with_stated_zone,
)
from tagtalk.ingest.vocabulary import (
    CLOCK,
    SECONDARY_TIME,
    TIME_PARTS,
    ZONE,
    header_words,
    key,
    names_time,
)


def plan_time(
    raw: RawTable, sample: Sample, options: ImportOptions, roles: dict[int, ColumnRole]
) -> tuple[TimeReader, Sample]:
    """How to read the time, and the sample without rows, such as totals, that have no date."""
    check_format(options.time_format)
    chosen = [n for n, role in roles.items() if role == "time"]
    free = sorted(chosen) or [c.index for c in sample.columns if c.index not in roles]
    found = _date_columns(raw, [sample.columns[n] for n in free], options, chosen=bool(chosen))
    reader = TimeReader({part: c.index for part, c in found.items()}, zone_of_option(options.zone))
    if "date" in found and not pa.types.is_temporal(found["date"].cells.type):
        reader = with_spelling(reader, raw, sample, found["date"], options)
    dates = reader.read(sample.rows)
    written_once = dates.valid.mean() <= 0.5  # each date stands above the rows of its hours
    dated = sample if written_once or dates.valid.all() else sample.only(dates.valid)
    others = [dated.columns[n] for n in free if n not in reader.parts.values()]
    times = dates.times[dates.valid]
    if not np.any(times % DAY) and not found.keys().isdisjoint(("date", "day", "day_of_year")):
        repeat = bool(chosen) or written_once or len(np.unique(times)) < len(times)
        found |= _clock_columns(others, dates_repeat=bool(repeat))
    milliseconds = _part("millisecond", others, below=1000)
    if milliseconds and not np.any(times % SECOND) and (chosen or _is_beside(milliseconds, found)):
        found["millisecond"] = milliseconds
    for column in others:
        if key(column.name) in ZONE and column.counts and not dates.absolute.any():
            offsets = read_offsets(pa.array(list(column.counts)), reader.zone)
            # A bare -5 or +12 under 'offset' is more likely a measurement.
            if (offsets.valid & offsets.absolute).all() and column.kind != "number":
                found["zone"] = column
    reader = replace(reader, parts={part: column.index for part, column in found.items()})
    if unused := [n for n in chosen if n not in reader.parts.values()]:
        raise Unsettled(
            f"It is not clear what part of the time {quoted(raw.header.names[unused[0]])} holds. "
            "Give the role time to one column, or to a date and a time of day.",
            "roles",
        )
    if list(found) == ["year"]:
        reader.notes.append("Only a year is given, so each row stands at the start of its year.")
    if len(found) > 1:
        names = listed([quoted(column.name) for column in found.values()], 8)
        reader.notes.append(f"The time was put together from the columns {names}.")
    if reader.order and not options.date_order:
        reader = with_date_order(reader, raw, sample, found["date"])
    if not reader.format:
        refuse_clock_without_noon(reader, raw, sample)
    return (reader if dates.absolute.all() else with_stated_zone(reader, raw)), dated


def _is_beside(column: Evidence, others: dict[str, Evidence]) -> bool:
    """Elsewhere in the table, 'ms' is a measurement."""
    return key(column.name) != "ms" or any(c.index == column.index - 1 for c in others.values())


def _date_columns(
    raw: RawTable, columns: list[Evidence], options: ImportOptions, *, chosen: bool
) -> dict[str, Evidence]:
    named = [column for column in columns if names_time(column.name) and column.counts]
    dated = [column for column in columns if column.kind == "date"]
    numeric = [column for column in named if holds_numeric_dates(column)]
    # Beside real dates, numbers under 'run time' are more likely a counter than serial dates.
    dated += [column for column in numeric if not dated or numeric_format(column) != "excel"]
    dated = [column for column in dated if not _holds_clocks(column)] or dated
    if dated:
        return {"date": max(dated, key=_merit)}
    calendar = {part: found for part in ("year", "month", "day") if (found := _part(part, columns))}
    if "year" in calendar and (day_of_year := _part("day_of_year", columns)):
        return {"year": calendar["year"], "day_of_year": day_of_year}
    if list(calendar) in (["year"], ["year", "month"], ["year", "month", "day"]):
        return calendar
    leading = [column for column in columns[:2] if holds_numeric_dates(column, unnamed=True)]
    fallback = leading or named or (columns[:1] if chosen or options.time_format else [])
    if not fallback:
        names = listed([quoted(name) for name in raw.header.names])
        raise Unsettled(
            f"No column holds dates or times. The columns are {names}. Name the time column with "
            "--role COLUMN=time, and give --time-format, --separator or --header-row if needed.",
            "roles",
        )
    return {"date": fallback[0]}


def _merit(column: Evidence) -> tuple[bool, int, bool, bool]:
    """The time of a reading is the finest one, and one with an offset needs no zone."""
    shape = shape_of_cell(plain(next(iter(column.counts))))
    return (
        SECONDARY_TIME.isdisjoint(header_words(column.name)),
        round(np.log2(pc.count_distinct(column.cells).as_py())),
        names_time(column.name),
        bool(shape and (shape.offset_sign or shape.zone_word)) or "utc" in key(column.name),
    )


def _clock_columns(columns: list[Evidence], *, dates_repeat: bool) -> dict[str, Evidence]:
    """The columns that give the time of day. In a daily table, 'sunrise' is not one."""
    clocks = [c for c in columns if _holds_clocks(c) and (dates_repeat or key(c.name) in CLOCK)]
    numbers = [c for c in columns if dates_repeat and c.is_whole and key(c.name) in CLOCK]
    found: dict[str, Evidence] = {}
    if clocks:
        found["clock"] = max(clocks, key=lambda c: (key(c.name) in CLOCK, names_time(c.name)))
    elif dates_repeat and (hour := _part("hour", columns, below=25)):
        found["hour"] = hour
        minute = _part("minute", columns, below=60) or next(
            (c for c in columns if c.index == hour.index + 1 and key(c.name) in ("min", "mm")), None
        )
        if minute:
            found["minute"] = minute
            if second := _part("second", columns, below=61):
                found["second"] = second
    elif numbers and (largest := max(numbers[0].numbers)) <= 240_000:
        width = max(len(each.digits) for each in numbers[0].spellings)
        part = "hhmmss" if largest > 2400 or width == 6 else "hhmm"
        found["hour" if largest <= 24 and width != 4 and width != 6 else part] = numbers[0]
    for column in columns:
        is_share = column.kind == "number" and min(column.numbers) >= 0 and max(column.numbers) <= 1
        if not found and dates_repeat and key(column.name) in CLOCK and is_share:
            found["share_of_day"] = column  # a spreadsheet's time of day, saved as a number
        if found and column.counts and set(map(key, column.counts)) <= {"am", "pm", "오전", "오후"}:
            found["meridiem"] = column
    return found


def _holds_clocks(column: Evidence) -> bool:
    odd = [any(re.match(pattern, cell) for pattern in ODD_CLOCKS) for cell in column.counts]
    return column.kind == "clock" or (bool(odd) and all(odd))


def _part(part: str, columns: list[Evidence], below: int | None = None) -> Evidence | None:
    for column in columns:
        # A name such as 집계시 or "settlement hour" counts only if it does hold a day's hours.
        is_every_hour = part == "hour" and len(column.counts) == 24
        is_named = key(column.name) in TIME_PARTS[part] or (
            is_every_hour and key(column.name).endswith(("시", "hour"))
        )
        if is_named and column.counts:
            if below is None:
                return column
            if (column.is_whole or part == "second") and max(column.numbers, default=below) < below:
                return column
    return None
