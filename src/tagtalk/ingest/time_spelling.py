"""Works out how a column spells its times: the format, the order of dates and the zone."""

import re
from dataclasses import replace
from datetime import datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.times import HOUR
from tagtalk.ingest.cells.date_order import ORDER_WORDS, judge_order
from tagtalk.ingest.cells.kinds import is_compact_date
from tagtalk.ingest.cells.shapes import Shape, shape_of_cell
from tagtalk.ingest.cells.stamps import EPOCH_UNITS, plain, read_written
from tagtalk.ingest.cells.text import as_text
from tagtalk.ingest.cells.units import unit_of_header
from tagtalk.ingest.cells.zones import foreign_abbreviation, zone_stated_in
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import LookFurther, Unsettled, quoted
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_reader import TimeReader
from tagtalk.ingest.vocabulary import (
    header_words,
    key,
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
_SIX_DIGITS = re.compile(r"\d([.,]\d{1,5})?[Ee]\+?\d\d")
_ZONE_TITLE = re.compile(r"time ?zone|\btz\b|times? (are )?in\b|zeitzone|시간대", re.IGNORECASE)


def check_format(codes: str | None) -> None:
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


def holds_numeric_dates(column: Evidence, *, unnamed: bool = False) -> bool:
    if column.kind != "number":
        return False
    if _is_compact(column):
        return True
    if unnamed:
        steps = np.diff(column.numbers)
        return _epoch_format(column) is not None and bool(np.all(steps > 0) or np.all(steps < 0))
    return numeric_format(column) is not None


def _is_compact(column: Evidence) -> bool:
    return all(is_compact_date(re.sub(r"[.,]0{1,2}$|\D", "", s.digits)) for s in column.spellings)


def _epoch_format(column: Evidence) -> str | None:
    """The four units leave no doubt for times from 1980 to 2100."""
    middle = float(np.median(column.numbers))
    return next((name for name, ns in EPOCH_UNITS.items() if 3e17 < middle * ns < 4.1e18), None)


def numeric_format(column: Evidence) -> str | None:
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


def with_spelling(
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
        if found := numeric_format(column):
            _refuse_rounded(column)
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


def _refuse_rounded(column: Evidence) -> None:
    """A spreadsheet saves a long number as it shows it, which puts hours of rows on one time."""
    is_short = all(_SIX_DIGITS.fullmatch(str(cell)) for cell in column.counts)
    if column.is_text and is_short:
        raise Unsettled(
            f"The times in column {quoted(column.name)} were rounded to six digits, like "
            f"{quoted(next(iter(column.counts)))}, as a spreadsheet does on saving. Import the "
            "file that it was made from, or give --time-format if they are exact.",
            "time_format",
        )


def with_date_order(
    reader: TimeReader, raw: RawTable, sample: Sample, column: Evidence
) -> TimeReader:
    shapes = [(cell, shape_of_cell(plain(cell))) for cell in column.counts]
    example = next((cell for cell, shape in shapes if shape and "first" in shape.spans), None)
    if example is None:
        return replace(reader, order=None)
    if raw.sheet is not None:
        _refuse_half_converted(shapes, column.name)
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


def _refuse_half_converted(shapes: list[tuple[str, Shape | None]], name: str) -> None:
    """A spreadsheet set to the other order makes dates of days 1 to 12 and leaves the rest text."""
    converted = [cell for cell, _ in shapes if re.match(r"\d{4}-\d\d-\d\d", cell)]
    texts = [cell for cell, shape in shapes if shape and "first" in shape.spans]
    past_12 = [any(int(n) > 12 for n in re.findall(r"\d+", cell)[:2]) for cell in texts]
    if converted and all(int(cell[8:10]) <= 12 for cell in converted) and all(past_12):
        raise UnreadableFile(
            f"Column {quoted(name)} mixes dates such as {quoted(converted[0])} with text such as "
            f"{quoted(texts[0])}, so the spreadsheet probably read the dates with day and month "
            "swapped. Import the file that it was made from."
        )


def refuse_clock_without_noon(reader: TimeReader, raw: RawTable, sample: Sample) -> None:
    """A 12-hour clock that lost its AM and PM would put each afternoon on top of its morning."""
    stamps = reader.read(sample.rows)
    rows = np.flatnonzero(stamps.valid)
    if np.sign(np.diff(stamps.times[rows])).sum() < 0:
        rows = rows[::-1]
    days, hours = np.divmod(stamps.times[rows] // HOUR, 24)
    wraps = np.flatnonzero((hours[:-1] == 12) & (hours[1:] == 1) & (np.diff(days) == 0))
    # Several series that each run from 01:00 to noon go back to 1 too, but also start there.
    if wraps.size and hours.min() >= 1 and hours.max() <= 12 and hours[0] != 1:
        raise Unsettled(
            f"The hours go from 12 back to 1 at {raw.row_word} "
            f"{sample.rows.lines[rows[wraps[0] + 1]]:,}, with no AM or PM to tell morning from "
            "afternoon. Export the times with AM and PM or on a 24-hour clock, or give "
            "--time-format if they are right.",
            "time_format",
        )


def with_stated_zone(reader: TimeReader, raw: RawTable) -> TimeReader:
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
        if word := foreign_abbreviation(statement, reader.zone):
            raise Unsettled(
                f"{quoted(statement)} says that the times are in {word}, which {reader.zone} is "
                "not. Give --tz the zone that is meant, such as Europe/Berlin or America/New_York.",
                "zone",
            )
    return reader


def _example(raw: RawTable, sample: Sample, column: Evidence) -> str:
    cells = as_text(column.cells)
    row = max(pc.index(pc.not_equal(cells, ""), True).as_py(), 0)
    return f"{raw.row_word} {sample.rows.lines[row]:,} has {quoted(cells[row].as_py())}"
