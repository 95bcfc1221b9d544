"""CSV, TSV and text in columns."""

import csv
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest.cells.kinds import kind_of
from tagtalk.ingest.cells.numbers import Mark
from tagtalk.ingest.formats.header import HEAD_ROWS, find_header
from tagtalk.ingest.formats.raw import Chunk, RawTable, chunk_of_rows
from tagtalk.ingest.formats.streams import text_blocks
from tagtalk.ingest.problems import Unsettled, quoted

_SEPARATORS = ("\t", ";", "|", ",")  # the comma is last, because it may also be a decimal mark
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def open_delimited(path: Path, encoding: str, options: ImportOptions) -> RawTable:
    with closing(text_blocks(path, encoding)) as blocks:
        head = next(blocks, ("", 1.0))[0].split("\n")[:-1][: HEAD_ROWS + (options.header_row or 0)]
    separator = _chosen_separator(options.separator) or _detect_separator(head)
    records = list(_records(head, separator, 1))
    # Blank rows keep each row's position equal to its line, which is what the user counts.
    rows: list[list[str]] = [[] for _ in head]
    for line, cells in records:
        rows[line - 1] = cells
    header, start = find_header(rows, options.header_row)
    if encoding not in ("utf-8", "utf-16", "utf-32") and not options.encoding:
        note = f"The text was read as {encoding}. If names look wrong, give --encoding."
        header = replace(header, notes=[note, *header.notes])

    def chunks() -> Iterator[Chunk]:
        line = start + 1
        for number, (block, done) in enumerate(text_blocks(path, encoding)):
            if number == 0:
                block = block.split("\n", start)[-1]
            if block:
                lines = block.count("\n")
                width = len(header.names)
                columns = _regular_columns(block, separator, width)
                if columns and len(columns[0]) == lines and not _ends_in_open_quote(columns):
                    yield Chunk(columns, np.arange(line, line + lines), done)
                else:
                    yield _irregular_chunk(block, separator, width, line, done)
                line += lines

    usual_mark: Mark | None = "." if separator in ", " else None
    return RawTable(header, chunks, "line", usual_mark, encoding, separator)


def _chosen_separator(option: str | None) -> str | None:
    separator = _SEPARATOR_WORDS.get(option or "", option)
    if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise Unsettled(
            f"{quoted(separator)} cannot be a separator. Give --separator one character, "
            "or the word tab or space.",
            "separator",
        )
    return separator


def _detect_separator(head: list[str]) -> str:
    """The separator that cuts the lines into the most times and numbers."""
    last = [line[:2000] for line in head if line.strip()][-30:]

    def merit(separator: str) -> tuple[bool, bool, float]:
        rows = [next(csv.reader([line], delimiter=separator)) for line in last]
        rows = [[cell for cell in row if cell.strip()] for row in rows if len(row) > 1]
        kinds = [kind_of(cell) for row in rows for cell in row[:40]]
        understood = 1 - kinds.count("text") / len(kinds) if kinds else 0
        usual = 2 * len(rows) >= len(last) or any(separator in line for line in last[-2:])
        return usual and understood > 0, "date" in kinds, understood

    best = max(_SEPARATORS, key=merit)
    if merit(best)[0] or not merit(" ")[0]:
        return best if any(best in line for line in last) else ","
    return " " if not any(each in line for each in "\t;|" for line in last[-3:]) else best


def _regular_columns(block: str, separator: str, width: int) -> list[pa.Array] | None:
    """The quick way, for a block in which every line has the header's width."""
    if separator == " ":
        return None
    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**26, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) for column in table.combine_chunks().columns]


def _ends_in_open_quote(columns: list[pa.Array]) -> bool:
    return "\n" in columns[-1][-1].as_py()


def _irregular_chunk(block: str, separator: str, width: int, first: int, done: float) -> Chunk:
    rows, lines, short_lines = [], [], []
    for line, cells in _records(block.split("\n")[:-1], separator, first):
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            if not any(kind_of(cell) in ("date", "number") for cell in cells):
                cells = [" ".join(cells)]  # a remark, which is skipped aloud with the others
            else:
                raise Unsettled(
                    f"Line {line:,} has {len(cells)} cells, but the header has {width}: "
                    f"{quoted(separator.join(cells))}. Put quotes around a cell that holds the "
                    "separator, or give the right --separator or --header-row.",
                    "separator",
                )
        if len(cells) < width:
            short_lines.append(line)
        rows.append(cells[:width] + [""] * (width - len(cells)))
        lines.append(line)
    return chunk_of_rows(rows, lines, width, done, short_lines)


def _records(lines: list[str], separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line."""
    ended = ((line.strip() if separator == " " else line) + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    read = 0
    try:
        for cells in reader:
            # A quote that is never closed takes the following rows into its cell.
            for line in lines[read + 1 : reader.line_num]:
                if _looks_like_row(line, separator, lines[read]):
                    raise _open_quote(first + read, lines[read])
            yield first + read, cells
            read = reader.line_num
    except csv.Error as error:
        raise _open_quote(first + read, lines[read]) from error


def _looks_like_row(line: str, separator: str, opening_line: str) -> bool:
    """Whether a line inside a cell starts with the same kinds of cells as the row that it is in."""
    kinds, opening = (
        [kind_of(cell.strip('"')) for cell in each.split(separator)[:2]]
        for each in (line, opening_line)
    )
    return len(kinds) > 1 and any(
        kind == other != "text" and kind != "empty"
        for kind, other in zip(kinds, opening, strict=False)
    )


def _open_quote(line: int, text: str) -> UnreadableFile:
    return UnreadableFile(
        f"Line {line:,} opens a quote that is not closed, or has a cell of more than "
        f"{csv.field_size_limit():,} characters: {quoted(text)}. Correct that line."
    )
