"""The rows from which a table's layout is worked out."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.cells.kinds import Kind, kind_of
from tagtalk.ingest.cells.numbers import Spelling, spelling
from tagtalk.ingest.cells.text import Mask, as_text, is_text, spread, tidy, to_numpy
from tagtalk.ingest.formats.raw import Chunk, RawTable
from tagtalk.ingest.vocabulary import says_no_value

_CELLS_STUDIED = 40_000  # in all columns together


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one column of a sample holds."""

    index: int
    name: str
    cells: pa.Array
    most_studied: int

    @property
    def is_text(self) -> bool:
        return is_text(self.cells)

    @cached_property
    def counts(self) -> Counter[str]:
        """Cells from all over the sample, without the empty ones and repeats of the header."""
        filled = self.cells.filter(
            pc.not_equal(self.cells, "") if self.is_text else self.cells.is_valid()
        )
        studied = filled.take(spread(len(filled), self.most_studied))
        counts = Counter(map(tidy, as_text(studied).to_pylist()))
        if len(counts) > 1:
            del counts[self.name]
        del counts[""]
        return counts

    @cached_property
    def spellings(self) -> list[Spelling]:
        return list(filter(None, map(spelling, self.counts)))

    @cached_property
    def words(self) -> list[str]:
        """The cells that are neither numbers nor stand in for one."""
        return [cell for cell in self.counts if not spelling(cell) and not says_no_value(cell)]

    @cached_property
    def kind(self) -> Kind:
        if not self.is_text and self.counts and not pa.types.is_boolean(self.cells.type):
            return "date" if pa.types.is_temporal(self.cells.type) else "number"
        kinds: Counter[Kind] = Counter()
        for cell, count in self.counts.items():
            if kind_of(cell) != "text" or not says_no_value(cell):
                kinds[kind_of(cell)] += count
        # A sensor may say 'Shutdown' for most of a month and still be a sensor.
        if len(self.spellings) > 3 * len(self.words) + 3:
            return "number"
        return max(kinds, key=lambda kind: (kinds[kind], kind != "text"), default="empty")

    @cached_property
    def numbers(self) -> list[float]:
        """The different numbers in order of appearance, roughly read."""
        return [each.value(each.marks[0]) or 0.0 for each in self.spellings]

    @property
    def is_whole(self) -> bool:
        return self.kind == "number" and all(number.is_integer() for number in self.numbers)


@dataclass(frozen=True)
class Sample:
    columns: list[Evidence]
    rows: Chunk
    final: bool  # there is nothing further to look at

    def only(self, kept: Mask) -> "Sample":
        rows = self.rows.take(np.flatnonzero(kept))
        columns = [replace(column, cells=rows.columns[column.index]) for column in self.columns]
        return Sample(columns, rows, self.final)


def first_rows(raw: RawTable) -> Sample:
    chunk = next(_filled_chunks(raw), None)
    if chunk is None:
        raise UnreadableFile("It has column names but no rows of data. Export the data again.")
    return _sample(raw, chunk, final=False)


def survey(raw: RawTable, tell: Callable[[], None], most_chunks: int | None = None) -> Sample:
    """Rows from all over the file, with some of every column's filled cells among them."""
    picked: list[Chunk] = []
    for chunk in islice(_filled_chunks(raw), most_chunks):
        tell()
        most = max(_CELLS_STUDIED // len(chunk.columns), 20) // (4 if picked else 1)
        rows = [spread(len(chunk.lines), most)]
        for cells in filter(is_text, chunk.columns):
            for telling in (pc.not_equal(cells, ""), pc.match_substring_regex(cells, "[.,]")):
                found = np.flatnonzero(to_numpy(telling))
                rows.append(found[spread(len(found), 5)])
        picked.append(chunk.take(np.unique(np.concatenate(rows))))
    columns = [pa.concat_arrays(c) for c in zip(*(each.columns for each in picked), strict=True)]
    lines = np.concatenate([each.lines for each in picked])
    return _sample(raw, Chunk(columns, lines, 1.0), final=True)


def _filled_chunks(raw: RawTable) -> Iterator[Chunk]:
    return (chunk for chunk in raw.chunks() if len(chunk.lines) and chunk.columns)


def _sample(raw: RawTable, rows: Chunk, *, final: bool) -> Sample:
    most = min(max(_CELLS_STUDIED // len(rows.columns), 20), 3000 if final else 200)
    named = enumerate(zip(raw.header.names, rows.columns, strict=True))
    return Sample([Evidence(n, name, cells, most) for n, (name, cells) in named], rows, final)
