"""What a single cell looks like."""

import re
from functools import lru_cache
from typing import Literal

from tagtalk.ingest.cells.numbers import spelling
from tagtalk.ingest.cells.shapes import shape_of_cell
from tagtalk.ingest.cells.stamps import plain

Kind = Literal["empty", "number", "date", "clock", "text"]

_COMPACT_DATE = re.compile(
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(([01]\d|2[0-4])([0-5]\d){0,2}|\d{9})?"
)


@lru_cache(maxsize=65_536)
def kind_of(cell: str) -> Kind:
    """A date may have a time of day with it; a clock is a time of day alone."""
    text = plain(cell)
    if not text:
        return "empty"
    if spelling(text):
        return "number"
    if shape := shape_of_cell(text):
        return "date" if shape.has_date else "clock"
    return "text"


def is_compact_date(cell: str) -> bool:
    """Whether a number could be a date such as 20250131 or 202501312359."""
    return bool(_COMPACT_DATE.fullmatch(cell))
