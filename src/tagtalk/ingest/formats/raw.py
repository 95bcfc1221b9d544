"""A table as its file spells it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.cells.numbers import Mark
from tagtalk.ingest.cells.text import Integers, tidy
from tagtalk.ingest.naming import distinct_names
from tagtalk.ingest.problems import MOST_COLUMNS


@dataclass(frozen=True)
class Chunk:
    """Some consecutive rows."""

    columns: list[pa.Array]
    lines: Integers  # where each row stands in the file, counted from 1
    done: float  # the share of the file that has been read
    short_lines: Sequence[int] = ()  # rows that had fewer cells than the header

    def take(self, rows: Integers) -> "Chunk":
        positions = pa.array(rows)
        return Chunk([cells.take(positions) for cells in self.columns], self.lines[rows], self.done)


def chunk_of_rows(
    rows: Sequence[Sequence[str]],
    lines: Sequence[int],
    width: int,
    done: float,
    short_lines: Sequence[int] = (),
) -> Chunk:
    cells = list(zip(*rows, strict=True)) or [()] * width
    columns = [pa.array(column, pa.string()) for column in cells]
    return Chunk(columns, np.array(lines, np.int64), done, short_lines)


@dataclass(frozen=True)
class Header:
    names: list[str]
    units: dict[int, str] = field(default_factory=dict)
    descriptions: dict[int, str] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)  # the lines above the names
    notes: list[str] = field(default_factory=list)
    unnamed: frozenset[int] = frozenset()
    row: int | None = None  # of the names, counted from 1; 0 when a grid has none


def column_names(cells: Sequence[str]) -> list[str]:
    """A distinct name for every column."""
    check_width(len(cells))
    return distinct_names(tidy(cell) or f"column {n}" for n, cell in enumerate(cells, start=1))


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UnreadableFile(
            f"It has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Export it with one "
            "row for each tag and time, or in several files."
        )


@dataclass(frozen=True)
class RawTable:
    header: Header
    chunks: Callable[[], Iterator[Chunk]]  # each call reads from the start
    row_word: str = "row"  # what messages call the numbers in `Chunk.lines`
    usual_mark: Mark | None = "."  # the decimal mark when the numbers themselves do not tell
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
