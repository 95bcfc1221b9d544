"""Puts each row's time together from the columns that hold it."""

from dataclasses import dataclass, field
from datetime import tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.times import DAY
from tagtalk.ingest.cells.date_order import DateOrder
from tagtalk.ingest.cells.stamps import (
    EPOCH_UNITS,
    Stamps,
    read_epoch,
    read_excel,
    read_formatted,
    read_offsets,
    read_typed,
    read_written,
)
from tagtalk.ingest.cells.text import as_text, distinct
from tagtalk.ingest.formats.raw import Chunk

MILLISECOND = EPOCH_UNITS["epoch_ms"]
# Times of day that do not look like one alone, and how each is made plain.
ODD_CLOCKS = {
    r"^(\d\d?:\d\d) ?[-~–] ?\d\d?:\d\d$": r"\1",  # of an interval, the start counts
    r"^(?:1899-12-3[01]|1900-01-01|1970-01-01)[ T](.*)$": r"\1",  # a date that means 'no date'
    r"^([01]?\d|2[0-4])\.([0-5]\d)\.([0-5]\d)$": r"\1:\2:\3",
}


@dataclass(frozen=True)
class TimeReader:
    # Column positions by what they hold: date (perhaps with a time of day), or year with month
    # and day or day_of_year; then clock, hhmm, hhmmss, share_of_day, or hour, minute and second;
    # then meridiem, millisecond and zone.
    parts: dict[str, int]
    zone: tzinfo
    format: str | None = None
    order: DateOrder | None = None
    dates_are_numbers: bool = False  # such as 20250131, which a spreadsheet may save as 20,250,131
    notes: list[str] = field(default_factory=list)

    @property
    def has_separate_clock(self) -> bool:
        return not self.parts.keys().isdisjoint(("clock", "hhmm", "hhmmss", "hour"))

    def read(self, chunk: Chunk) -> Stamps:
        cells = {part: chunk.columns[index] for part, index in self.parts.items()}
        if self.format and "%H" in self.format.replace("%I", "%H") and len(cells) > 1:
            joined = _joined(" ", *(as_text(chunk.columns[n]) for n in sorted(self.parts.values())))
            return read_formatted(joined, self.format)
        stamps = self._dates(cells)
        if self.has_separate_clock:
            clocks = _joined(" ", "1970-01-01", _clock_text(cells))
            of_day = read_written(clocks, None, self.zone)
            valid = stamps.valid & of_day.valid & (_lengths(clocks) > len("1970-01-01 "))
            stamps = Stamps(stamps.times + of_day.times, valid, of_day.absolute)
        for part, first in (("day_of_year", 1), ("share_of_day", 0)):
            if part in cells:
                days = read_epoch(cells[part], DAY)
                since = (days.times - first * DAY + MILLISECOND // 2) // MILLISECOND * MILLISECOND
                stamps = Stamps(stamps.times + since, stamps.valid & days.valid, stamps.absolute)
        if "millisecond" in cells:
            extra = read_epoch(cells["millisecond"], MILLISECOND)
            stamps = Stamps(stamps.times + extra.times, stamps.valid, stamps.absolute)
        if "zone" in cells:
            offsets = read_offsets(as_text(cells["zone"]), self.zone)
            stated = offsets.valid & offsets.absolute & ~stamps.absolute
            stamps = Stamps(
                stamps.times + offsets.times * stated, stamps.valid, stamps.absolute | stated
            )
        return stamps

    def _dates(self, cells: dict[str, pa.Array]) -> Stamps:
        if "date" not in cells:
            parts = [_whole(cells[p]) if p in cells else "1" for p in ("year", "month", "day")]
            return read_written(_joined("-", *parts), "ymd", self.zone)
        dates = cells["date"]
        if pa.types.is_temporal(dates.type):
            return read_typed(dates)
        if self.format in EPOCH_UNITS:
            return read_epoch(dates, EPOCH_UNITS[self.format])
        if self.format == "excel":
            return read_excel(dates)
        if self.format:
            return read_formatted(dates, self.format)
        if self.dates_are_numbers:
            dates = pc.replace_substring_regex(as_text(dates), r"[.,]00?$|[.,\s\pZ]", "")
        return read_written(as_text(dates), self.order, self.zone)


def _clock_text(cells: dict[str, pa.Array]) -> pa.Array:
    if "clock" in cells:
        texts, positions = distinct(cells["clock"])
        text = pa.array(texts, pa.string())
        for pattern, replacement in ODD_CLOCKS.items():
            text = pc.replace_substring_regex(text, pattern, replacement)
        text = text.take(positions)
    elif "hour" in cells:
        parts = [_whole(cells[p]) if p in cells else "00" for p in ("hour", "minute", "second")]
        text = _joined(":", *parts)
    else:
        part = "hhmm" if "hhmm" in cells else "hhmmss"
        digits = _whole(cells[part])
        padded = pc.if_else(pc.equal(digits, ""), "", pc.utf8_lpad(digits, len(part), "0"))
        text = pc.utf8_rtrim(pc.replace_substring_regex(padded, r"(\d\d)", r"\1:"), ":")
    return _joined(" ", text, as_text(cells["meridiem"])) if "meridiem" in cells else text


def _whole(cells: pa.Array) -> pa.Array:
    """'7', '7.0' and '7시' are all 7."""
    texts, positions = distinct(cells)
    bare = pc.replace_substring_regex(pa.array(texts, pa.string()), r"([.,]0+|[년월일시분초])$", "")
    return bare.take(positions)


def _joined(separator: str, *parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)


def _lengths(text: pa.Array) -> np.typing.NDArray[np.int32]:
    return np.asarray(pc.binary_length(text))
