"""Works out which columns hold the time, and how they spell it."""

import re
from dataclasses import replace
from datetime import datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.imports import ColumnRole, ImportOptions
from tagtalk.domain.times import DAY, SECOND
from tagtalk.ingest.cells.date_order import ORDER_WORDS, judge_order
from tagtalk.ingest.cells.kinds import is_compact_date
from tagtalk.ingest.cells.shapes import shape_of_cell
from tagtalk.ingest.cells.stamps import EPOCH_UNITS, plain, read_written
from tagtalk.ingest.cells.text import as_text
from tagtalk.ingest.cells.units import unit_of_header
from tagtalk.ingest.cells.zones import zone_of_option, zone_stated_in
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import LookFurther, Unsettled, listed, quoted
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_reader import TimeReader
from tagtalk.ingest.vocabulary import (
    CLOCK,
    SECONDARY_TIME,
    TIME_PARTS,
    header_words,
    key,
    names_time,
)

_FORMAT_WORDS = {
    "epoch_s": "seconds since 1970 in UTC",
    "epoch_ms": "milliseconds since 1970 in UTC",
    "epoch_us": "microseconds since 1970 in UTC",
    "epoch_ns": "nanoseconds since 1970 in UTC",
    "excel": "a spreadsheet's serial dates",
    "%Y%m": "years and months",
}
_ELAPSED_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "초"), "epoch_s"),
    "ms": "epoch_ms",
    "us": "epoch_us",
    "μs": "epoch_us",
    "µs": "epoch_us",
    "ns": "epoch_ns",
}
_ZONE_TITLE = re.compile(r"time ?zone|\btz\b|times? (are )?in\b|zeitzone|시간대", re.IGNORECASE)


def plan_time(
    raw: RawTable, sample: Sample, options: ImportOptions, roles: dict[int, ColumnRole]
) -> tuple[TimeReader, Sample]:
    """How to read the time, and the sample without rows, such as totals, that have no date."""
    _check_format(options.time_format)
    chosen = [n for n, role in roles.items() if role == "time"]
    free = sorted(chosen) or [c.index for c in sample.columns if c.index not in roles]
    found = _date_columns(raw, [sample.columns[n] for n in free], options, chosen=bool(chosen))
    reader = TimeReader({part: c.index for part, c in found.items()}, zone_of_option(options.zone))
    if "date" in found and not pa.types.is_temporal(found["date"].cells.type):
        reader = _with_spelling(reader, raw, sample, found["date"], options)
    dates = reader.read(sample.rows)
    written_once = dates.valid.mean() <= 0.5  # each date stands above the rows of its hours
    dated = sample if written_once or dates.valid.all() else sample.only(dates.valid)
    others = [dated.columns[n] for n in free if n not in reader.parts.values()]
    times = dates.times[dates.valid]
    if not np.any(times % DAY):
        repeat = bool(chosen) or written_once or len(np.unique(times)) < len(times)
        found |= _clock_columns(others, dates_repeat=bool(repeat))
    milliseconds = _part("millisecond", others, below=1000)
    if milliseconds and not np.any(times % SECOND) and (chosen or _is_beside(milliseconds, found)):
        found["millisecond"] = milliseconds
    reader = replace(reader, parts={part: column.index for part, column in found.items()})
    if unused := [n for n in chosen if n not in reader.parts.values()]:
        raise Unsettled(
            f"It is not clear what part of the time {quoted(raw.header.names[unused[0]])} holds. "
            "Give the role time to one column, or to a date and a time of day.",
            "roles",
        )
    if len(found) > 1:
        names = listed([quoted(column.name) for column in found.values()], 8)
        reader.notes.append(f"The time was put together from the columns {names}.")
    if reader.order and not options.date_order:
        reader = _with_date_order(reader, raw, sample, found["date"])
    return (reader if dates.absolute.all() else _with_stated_zone(reader, raw)), dated


def _is_beside(column: Evidence, others: dict[str, Evidence]) -> bool:
    """Elsewhere in the table, 'ms' is a measurement."""
    return key(column.name) != "ms" or any(c.index == column.index - 1 for c in others.values())


def _check_format(codes: str | None) -> None:
    if codes is None or codes in _FORMAT_WORDS:
        return
    try:
        datetime.strptime("", codes)
    except (ValueError, re.error) as error:
        if "does not match" in str(error) and re.search("%[YyGcx]", codes):
            return
    raise Unsettled(
        f"{quoted(codes)} is not a time format. Give --time-format strptime codes with a year, "
        "such as '%d/%m/%Y %H:%M', or epoch_s, epoch_ms, epoch_us, epoch_ns or excel.",
        "time_format",
    )


def _date_columns(
    raw: RawTable, columns: list[Evidence], options: ImportOptions, *, chosen: bool
) -> dict[str, Evidence]:
    named = [column for column in columns if names_time(column.name) and column.counts]
    dated = [column for column in columns if column.kind == "date"]
    numeric = [column for column in named if _holds_numeric_dates(column)]
    # Beside real dates, numbers under 'run time' are more likely a counter than serial dates.
    dated += [column for column in numeric if not dated or _numeric_format(column) != "excel"]
    if dated:
        return {"date": max(dated, key=_merit)}
    calendar = {part: found for part in ("year", "month", "day") if (found := _part(part, columns))}
    if list(calendar) in (["year"], ["year", "month"], ["year", "month", "day"]):
        return calendar
    leading = [column for column in columns[:2] if _holds_numeric_dates(column, unnamed=True)]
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


def _holds_numeric_dates(column: Evidence, *, unnamed: bool = False) -> bool:
    if column.kind != "number":
        return False
    if _is_compact(column):
        return True
    if unnamed:
        steps = np.diff(column.numbers)
        return _epoch_format(column) is not None and bool(np.all(steps > 0) or np.all(steps < 0))
    return _numeric_format(column) is not None


def _is_compact(column: Evidence) -> bool:
    return all(is_compact_date(re.sub(r"[.,]0{1,2}$|\D", "", s.digits)) for s in column.spellings)


def _epoch_format(column: Evidence) -> str | None:
    """The four units leave no doubt for times from 1980 to 2100."""
    middle = float(np.median(column.numbers))
    return next((name for name, ns in EPOCH_UNITS.items() if 3e17 < middle * ns < 4.1e18), None)


def _numeric_format(column: Evidence) -> str | None:
    if all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])", s.digits) for s in column.spellings):
        return "%Y%m"
    serial = min(column.numbers) > 25_000 and max(column.numbers) < 62_000
    # Whole numbers of this size in a column named 'time' may as well be seconds.
    counts_days = not column.is_whole or re.search("dat|day|일|날", key(column.name))
    if serial and counts_days and _elapsed_format(column.name, None) is None:
        return "excel"
    return _epoch_format(column)


def _elapsed_format(header: str, unit: str | None) -> str | None:
    word = unit or unit_of_header(header) or "".join(header_words(header)[-1:])
    return _ELAPSED_UNITS.get(word.lower())


def _with_spelling(
    reader: TimeReader, raw: RawTable, sample: Sample, column: Evidence, options: ImportOptions
) -> TimeReader:
    if options.time_format:
        return replace(reader, format=options.time_format)
    if column.kind == "date":
        # For now any order that fits will do; the time of day may yet help to choose.
        some = pa.array(list(column.counts))
        fitting = max(ORDER_WORDS, key=lambda o: read_written(some, o, reader.zone).valid.sum())
        return replace(reader, order=options.date_order or fitting)
    if column.kind == "number":
        if _is_compact(column):
            return replace(reader, dates_are_numbers=True)
        if found := _numeric_format(column):
            note = f"The numbers in {quoted(column.name)} were read as {_FORMAT_WORDS[found]}."
            return replace(reader, format=found, notes=[note])
        if found := _elapsed_format(column.name, raw.header.units.get(column.index)):
            note = f"{quoted(column.name)} has no date, so it counts from 1970-01-01 00:00 UTC."
            return replace(reader, format=found, notes=[note])
    if column.kind == "clock":
        remedy = "It has a time of day but no date. Add a column with the date."
    else:
        remedy = (
            "Give --time-format with strptime codes, or epoch_s, epoch_ms or excel for numbers; "
            "or name another column with --role COLUMN=time."
        )
    raise Unsettled(
        f"The time in column {quoted(column.name)} cannot be read: "
        f"{_example(raw, sample, column)}. {remedy}",
        "time_format",
    )


def _with_date_order(
    reader: TimeReader, raw: RawTable, sample: Sample, column: Evidence
) -> TimeReader:
    shapes = [(cell, shape_of_cell(plain(cell))) for cell in column.counts]
    example = next((cell for cell, shape in shapes if shape and "first" in shape.spans), None)
    if example is None:
        return replace(reader, order=None)
    verdict = judge_order(
        {order: replace(reader, order=order).read(sample.rows) for order in ORDER_WORDS}, example
    )
    if not sample.final and (len(verdict.orders) > 1 or verdict.reason):
        raise LookFurther
    if len(verdict.orders) > 1:
        ways = " or ".join(ORDER_WORDS[order] for order in verdict.orders)
        flags = " or ".join(f"--date-order {order}" for order in verdict.orders)
        raise Unsettled(
            f"The dates in column {quoted(column.name)} can be read {ways}: "
            f"{_example(raw, sample, column)}. Give {flags}.",
            "date_order",
        )
    because = f", because {verdict.reason}" if verdict.reason else ""
    note = f"Dates such as {quoted(example)} were read {ORDER_WORDS[verdict.orders[0]]}{because}."
    return replace(reader, order=verdict.orders[0], notes=[*reader.notes, note])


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
        if found and column.counts and set(map(key, column.counts)) <= {"am", "pm", "오전", "오후"}:
            found["meridiem"] = column
    return found


def _holds_clocks(column: Evidence) -> bool:
    intervals = [re.fullmatch(r"\d\d?:\d\d ?[-~–] ?\d\d?:\d\d", cell) for cell in column.counts]
    return column.kind == "clock" or 2 * sum(map(bool, intervals)) > len(intervals)


def _part(part: str, columns: list[Evidence], below: int | None = None) -> Evidence | None:
    for column in columns:
        if key(column.name) in TIME_PARTS[part] and column.counts:
            if below is None:
                return column
            if (column.is_whole or part == "second") and max(column.numbers, default=below) < below:
                return column
    return None


def _with_stated_zone(reader: TimeReader, raw: RawTable) -> TimeReader:
    header = raw.header
    statements = [
        *(f"{header.names[n]} {header.units.get(n, '')}".strip() for n in reader.parts.values()),
        *filter(_ZONE_TITLE.search, header.titles),
    ]
    for statement in statements:
        zone: tzinfo | None = zone_stated_in(statement)
        if zone and str(zone) != str(reader.zone):
            note = f"Times with no offset were read in {zone}, as {quoted(statement)} says."
            return replace(reader, zone=zone, notes=[*reader.notes, note])
    return reader


def _example(raw: RawTable, sample: Sample, column: Evidence) -> str:
    cells = as_text(column.cells)
    row = max(pc.index(pc.not_equal(cells, ""), True).as_py(), 0)
    return f"{raw.row_word} {sample.rows.lines[row]:,} has {quoted(cells[row].as_py())}"
