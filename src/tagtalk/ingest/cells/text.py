"""Cells as text."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\ufeff]")


def tidy(cell: str) -> str:
    """A cell without what cannot be seen, so that cells that look the same are the same."""
    if cell.isascii() and cell.isprintable() and " " not in cell and '"' not in cell:
        return cell  # as nearly every number is
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())
    if text.endswith('"') and text.startswith(('"', '="')) and text.count('"') == 2:
        return text[text.index('"') + 1 : -1].strip()
    return text


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type))


def as_text(cells: pa.Array) -> pa.Array:
    """Any column as strings, with an empty one for each null."""
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        in_utc = cells.cast(pa.timestamp(cells.type.unit)).cast(pa.string())
        cells = pc.binary_join_element_wise(in_utc, "Z", "")
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.string()).fill_null("")


def distinct(cells: pa.Array) -> tuple[list[str], Integers]:
    """The different cells, tidied, and each row's position among them."""
    encoded = as_text(cells).dictionary_encode()
    return [tidy(cell) for cell in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()


def for_each(cells: pa.Array, test: Callable[[str], bool]) -> Mask:
    """Apply a test to a column, once for each different cell."""
    words, positions = distinct(cells)
    return np.array([test(word) for word in words], dtype=bool)[positions]


def to_numpy(values: pa.Array) -> NDArray[Any]:
    array: NDArray[Any] = values.to_numpy(zero_copy_only=False)
    return array


def spread(count: int, most: int) -> Integers:
    """Up to `most` positions from the first to the last.

    They are uneven, because an even stride through interleaved tags may hit the same tag each time.
    """
    if count <= most:
        return np.arange(count)
    inner = np.random.default_rng(0).choice(count - 2, most - 2, replace=False) + 1
    return np.concatenate([[0], np.sort(inner), [count - 1]])
