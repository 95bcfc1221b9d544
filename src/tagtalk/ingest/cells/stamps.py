"""Columns of cells as times, in nanoseconds."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND
from tagtalk.ingest.cells.shapes import Shape, study
from tagtalk.ingest.cells.text import Integers, Mask, as_text, distinct, tidy, to_numpy
from tagtalk.ingest.cells.zones import offset_of_abbreviation

EPOCH_UNITS = {"epoch_s": SECOND, "epoch_ms": 10**6, "epoch_us": 10**3, "epoch_ns": 1}
FIRST_YEAR, LAST_YEAR = 1700, 2250  # within what 64 bits of nanoseconds can hold
_EARLIEST = int(datetime(FIRST_YEAR, 1, 1, tzinfo=UTC).timestamp())
_LATEST = int(datetime(LAST_YEAR + 1, 1, 1, tzinfo=UTC).timestamp())
_EXCEL_DAYS_BEFORE_1970 = 25_569
_ORDERS = {"dmy": "day month year", "mdy": "month day year", "ymd": "year month day"}


@dataclass(frozen=True)
class Stamps:
    times: Integers
    valid: Mask
    absolute: Mask  # the time is in UTC already; otherwise it is what a wall clock showed

    @classmethod
    def unread(cls, count: int) -> "Stamps":
        return cls(np.zeros(count, np.int64), np.zeros(count, bool), np.zeros(count, bool))

    def take(self, rows: Integers | Mask) -> "Stamps":
        return Stamps(self.times[rows], self.valid[rows], self.absolute[rows])


def read_typed(cells: pa.Array) -> Stamps:
    """A column of Arrow timestamps or dates."""
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("s"))
    unit = EPOCH_UNITS[f"epoch_{cells.type.unit}"]
    return _from_counts(cells.cast(pa.int64()), unit, absolute=cells.type.tz is not None)


def read_written(cells: pa.Array, order: str | None, zone: tzinfo) -> Stamps:
    """Dates with or without a time of day, in any spelling that `shapes` knows."""
    for iso_type in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            cells.slice(0, 20).cast(iso_type)  # a cast that fails is slow, so try a little first
            return read_typed(cells.cast(iso_type))
    stamps = Stamps.unread(len(cells))
    for shape, rows, parts in _by_shape(cells):
        if "first" in parts:
            if order is None or (order == "ymd" and _width(shape, "last") == 4):
                continue
            numbers = (parts["first"], parts["middle"], parts["last"])
            parts |= zip(_ORDERS[order].split(), numbers, strict=True)
        offset = offset_of_abbreviation(shape.zone_word, zone) if shape.zone_word else 0
        if offset is not None:
            times, stamps.valid[rows] = _assemble(shape, parts)
            stamps.times[rows] = times - offset
            stamps.absolute[rows] = bool(shape.offset_sign or shape.zone_word)
    return stamps


def read_offsets(cells: pa.Array, zone: tzinfo) -> Stamps:
    """Cells such as +09:00 or EDT, as what must be added to a wall clock to give UTC."""
    return read_written(pc.binary_join_element_wise("1970-01-01 00:00", cells, " "), None, zone)


def read_epoch(cells: pa.Array, unit: int) -> Stamps:
    """Counts of `unit` nanoseconds since 1970, with every decimal kept."""
    if not pa.types.is_floating(cells.type):
        with suppress(pa.ArrowInvalid):
            cells.slice(0, 20).cast(pa.int64())
            return _from_counts(cells.cast(pa.int64()), unit, absolute=True)
    text = _decimals(cells)
    in_range = pc.less(pc.abs(text.cast(pa.float64())), _LATEST * SECOND / unit)
    exact = pc.if_else(in_range, text, None).cast(pa.decimal256(40, 12), safe=False)
    nanoseconds = pc.round(pc.multiply(exact, Decimal(unit)))
    return _from_counts(nanoseconds.cast(pa.int64(), safe=False), 1, absolute=True)


def read_excel(cells: pa.Array) -> Stamps:
    """Days since the end of 1899, to the millisecond, which is all that a spreadsheet keeps."""
    days = to_numpy(_decimals(cells).cast(pa.float64()))
    valid = (days > 60) & (days < 120_000)
    since_1970 = np.where(valid, days, 0) - _EXCEL_DAYS_BEFORE_1970
    milliseconds = np.round(since_1970 * 86_400_000).astype(np.int64)
    return Stamps(milliseconds * 10**6, valid, np.zeros(len(cells), bool))


def read_formatted(cells: pa.Array, codes: str) -> Stamps:
    """Times in the user's own strptime format."""
    texts, positions = distinct(cells)
    stamps = Stamps.unread(len(texts))
    for row, text in enumerate(texts):
        with suppress(ValueError):
            moment = datetime.strptime(text, codes)
            if FIRST_YEAR <= moment.year <= LAST_YEAR:
                since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
                stamps.times[row] = since // timedelta(microseconds=1) * 1000
                stamps.valid[row], stamps.absolute[row] = True, moment.tzinfo is not None
    return stamps.take(positions)


def _decimals(cells: pa.Array) -> pa.Array:
    text = pc.replace_substring(pc.utf8_trim_whitespace(as_text(cells)), ",", ".")
    is_number = pc.match_substring_regex(text, r"^[+-]?\d{1,20}(\.\d{0,24})?([eE][+-]?[01]?\d)?$")
    return pc.if_else(is_number, text, None)


def _from_counts(counts: pa.Array, unit: int, *, absolute: bool) -> Stamps:
    numbers = to_numpy(counts.fill_null(0))
    valid = (numbers >= _EARLIEST * SECOND // unit) & (numbers < _LATEST * SECOND // unit)
    valid &= to_numpy(counts.is_valid())
    return Stamps(numbers * unit, valid, np.full(len(counts), absolute))


def _by_shape(cells: pa.Array) -> Iterator[tuple[Shape, Integers, dict[str, Integers]]]:
    """For each shape of date in a column: its rows, and the number in each of its parts."""
    if not len(cells):
        return
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        unusual = pc.match_substring_regex(cells, r"[^\x00-\x7f\pL]")  # wide digits, odd spaces
        if pc.any(unusual).as_py():
            texts = [plain(cell) for cell in cells.filter(unusual).to_pylist()]
            cells = pc.replace_with_mask(cells, unusual, pa.array(texts, pa.string()))
    cells = pc.utf8_trim(cells, ' \t"=')
    _, offset_bytes, text_bytes = cells.buffers()
    starts = np.frombuffer(offset_bytes, np.int32)[: len(cells)]
    text = np.frombuffer(text_bytes, np.uint8)
    digits = text - np.uint8(ord("0"))
    zeroed = pa.py_buffer(text - digits * (digits < 10))
    shapes = pa.StringArray.from_buffers(len(cells), offset_bytes, zeroed).dictionary_encode()
    positions = to_numpy(shapes.indices)
    groups = np.split(np.argsort(positions, kind="stable"), np.cumsum(np.bincount(positions))[:-1])
    for shape, rows in zip(map(study, shapes.dictionary.to_pylist()), groups, strict=True):
        if shape and shape.has_date:
            parts = {}
            first_bytes = starts[rows].astype(np.int64)
            for part, (start, end) in shape.spans.items():
                number = np.zeros(len(rows), np.int64)
                for place in range(start, min(end, start + 9)):
                    number = number * 10 + digits[place:][first_bytes]
                parts[part] = number
            yield shape, rows, parts


def _width(shape: Shape, part: str) -> int:
    start, end = shape.spans.get(part, (0, 0))
    return end - start


def _assemble(shape: Shape, parts: dict[str, Integers]) -> tuple[Integers, Mask]:
    year = parts["year"]
    if 4 not in (_width(shape, "year"), _width(shape, "last")):
        year = year + np.where(year < 69, 2000, 1900)
    zero = np.zeros_like(year)
    month, day = parts.get("month", zero + shape.month), parts.get("day", zero + 1)
    hour, minute, second, fraction, offset_hours, offset_minutes = (
        parts.get(part, zero)
        for part in ("hour", "minute", "second", "fraction", "offset_hours", "offset_minutes")
    )
    valid = (year >= FIRST_YEAR) & (year <= LAST_YEAR) & (month >= 1) & (month <= 12)
    months = np.where(valid, (year - FIRST_YEAR) * 12 + month - 1, 0)
    days = _MONTH_STARTS[months] + day - 1
    valid &= (day >= 1) & (days < _MONTH_STARTS[months + 1])
    if shape.afternoon is not None:
        valid &= (hour <= 12) | shape.afternoon
        hour = np.where(hour <= 12, hour % 12 + 12 * shape.afternoon, hour)
    clock = hour * HOUR + minute * MINUTE + second * SECOND
    clock += fraction * 10 ** max(9 - _width(shape, "fraction"), 0)
    # 24:00 ends a day, and a 60th second is a leap second.
    valid &= (clock <= DAY) & (minute < 60) & (second <= 60)
    valid &= (offset_hours <= 14) & (offset_minutes < 60)
    offset = shape.offset_sign * (offset_hours * HOUR + offset_minutes * MINUTE)
    return days * DAY + clock - offset, valid


_MONTH_STARTS = (
    np.arange(np.datetime64(f"{FIRST_YEAR}-01"), np.datetime64(f"{LAST_YEAR + 1}-02"))
    .astype("datetime64[D]")
    .astype(np.int64)
)


def plain(cell: str) -> str:
    """A single cell as `read_written` sees it."""
    return unicodedata.normalize("NFKC", tidy(cell))
