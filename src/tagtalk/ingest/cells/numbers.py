"""Cells as numbers, with either decimal mark."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.ingest.cells.text import Floats, Integers, distinct, is_text, to_numpy
from tagtalk.ingest.cells.units import is_unit

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(
        rf"(?:{grouped})(?:[{mark}]\d*)?|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_PARTS = re.compile(
    r"(?P<before>[(+-]?) ?(?P<currency>[$€£₩¥]?) ?(?P<sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?[.,]?(?:[eE][+-]?\d+)?) ?(?P<unit>.*?)(?P<after>[)-]?)"
)
_MINUS_SIGNS = str.maketrans("−–‒", "---")


@dataclass(frozen=True)
class Spelling:
    """A cell that looks like a number, taken apart."""

    digits: str
    negative: bool
    unit: str

    def value(self, mark: Mark) -> float | None:
        if not _GRAMMAR[mark].fullmatch(self.digits):
            return None
        number = float(self.digits.translate(_TO_PLAIN[mark]))
        return -number if self.negative else number

    @cached_property
    def marks(self) -> list[Mark]:
        """The decimal marks with which this is a number."""
        return [mark for mark in MARKS if _GRAMMAR[mark].fullmatch(self.digits)]


@lru_cache(maxsize=65_536)
def spelling(cell: str) -> Spelling | None:
    if len(cell) > 80:
        return None
    parts = _PARTS.fullmatch(unicodedata.normalize("NFKC", cell).translate(_MINUS_SIGNS))
    if not parts or (parts["before"] == "(") != (parts["after"] == ")"):
        return None
    if parts["unit"] and not is_unit(parts["unit"]):
        return None
    negative = parts["before"] in ("(", "-") or "-" in (parts["sign"], parts["after"])
    found = Spelling(parts["digits"], negative, parts["unit"] or parts["currency"])
    return found if found.marks else None


def mark_votes(spellings: Iterable[Spelling]) -> Counter[Mark]:
    """How many cells can be read with only one of the two marks."""
    return Counter(marks[0] for each in spellings if len(marks := each.marks) == 1)


class OtherMark(Exception):
    """A cell is a number, but not surely the one that the column's decimal mark would give."""

    def __init__(self, row: int, cell: str) -> None:
        self.row, self.cell = row, cell


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where missing, and what stood in the cells that held no number."""

    values: Floats
    word_rows: Integers
    words: list[str]
    word_of_row: Integers  # for each of `word_rows`, its position in `words`
    # Words that are a number with a unit other than the column's, by position in `words`.
    quantities: dict[int, tuple[float, str]] = field(default_factory=dict)


def read_numbers(cells: pa.Array, mark: Mark | None, unit: str = "") -> Numbers:
    """Read a column. With no `mark`, only cells that read the same with both are accepted."""
    values = _plain_numbers(cells, mark) if is_text(cells) else _typed_numbers(cells)
    unread = ~np.isfinite(values)
    if unread.any():
        values = np.where(unread, np.nan, values)
        filled = pc.not_equal(cells, "") if is_text(cells) else cells.is_valid()
        unread &= to_numpy(filled.fill_null(False))
    rows = np.flatnonzero(unread)
    if not len(rows):
        return Numbers(values, rows, [], rows)
    words, positions = distinct(cells.take(rows))
    read, quantities = np.full(len(words), np.nan), {}
    for position, word in enumerate(words):
        if found := spelling(word):
            readings = {found.value(each) for each in ([mark] if mark else MARKS)}
            value = readings.pop()
            if value is None or readings:
                raise OtherMark(int(rows[np.argmax(positions == position)]), word)
            if math.isfinite(value) and found.unit in ("", unit):
                read[position] = value
            elif math.isfinite(value):
                quantities[position] = (value, found.unit)
    values[rows] = read[positions]
    is_word = (np.isnan(read) & np.array([bool(word) for word in words]))[positions]
    return Numbers(values, rows[is_word], words, positions[is_word], quantities)


def _typed_numbers(cells: pa.Array) -> Floats:
    if pa.types.is_temporal(cells.type):
        return np.full(len(cells), np.nan)
    return to_numpy(cells.cast(pa.float64(), safe=False))


def _plain_numbers(cells: pa.Array, mark: Mark | None) -> Floats:
    """The cells that Arrow can read in bulk, and NaN for the others."""
    if mark != ".":
        cells = pc.if_else(pc.match_substring(cells, "."), None, cells)
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        cells.slice(0, 200).cast(pa.float64())  # a cast that fails is slow, so try a little first
        return to_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        cells = pc.ascii_trim_whitespace(cells)
        plain = pc.if_else(pc.match_substring_regex(cells, _PLAIN), cells, None)
        return to_numpy(plain.cast(pa.float64()))
