"""Spreadsheets: xlsx, xlsb, xls and ods."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest.cells.numbers import Mark, mark_votes, spelling
from tagtalk.ingest.formats.header import HEAD_ROWS, find_header
from tagtalk.ingest.formats.raw import Chunk, RawTable, chunk_of_rows
from tagtalk.ingest.problems import (
    MOST_SHEET_CELLS,
    MOST_WORKBOOK_BYTES,
    Unsettled,
    listed,
    quoted,
)

_Cell = tuple[int, int]  # row and column

_CELLS_IN_A_CHUNK = 500_000
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_SHARED_TEXTS = "xl/sharedStrings.xml"
_LONG_TEXT = 100  # bytes; a shorter one is about the size of its cell's own XML
_TEXT_NUMBER = re.compile(rb'\bt="s"[^>]*><(?:\w+:)?v>(\d+)<')
_CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def is_workbook(path: Path, start: bytes) -> bool:
    if start.startswith(b"PK") and zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                return any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())
        except _DAMAGE as error:
            raise _damaged(error) from error
    return start.startswith(b"\xd0\xcf\x11\xe0")


class Workbook:
    def __init__(self, path: Path) -> None:
        try:
            _check_size(path)
            with path.open("rb") as file:
                self._book = CalamineWorkbook.from_filelike(file)
        except _DAMAGE as error:
            raise _damaged(error) from error
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = [s.name for s in sheets if s.visible != SheetVisibleEnum.Visible]

    def open_sheet(self, name: str, options: ImportOptions) -> RawTable:
        if name not in self.sheets:
            raise Unsettled(
                f"It has no sheet named {quoted(name)}. Give --sheet one of "
                f"{listed([quoted(sheet) for sheet in self.sheets], 20)}.",
                "sheet",
            )
        try:
            sheet, merged = self._sheet_and_merges(name)
            rows = sheet.to_python(skip_empty_area=False)
        except _DAMAGE as error:
            raise _damaged(error) from error
        # Numbers are spelled with the mark of those typed as text, so that all read alike.
        typed = {cell for row in rows for cell in row if isinstance(cell, str)}
        votes = mark_votes(filter(None, map(spelling, typed)))
        mark: Mark = options.decimal or ("," if votes[","] > votes["."] else ".")
        head = rows[: HEAD_ROWS + (options.header_row or 0)]
        header, start = find_header([[_text(c, mark) for c in r] for r in head], options.header_row)
        # A merged cell, such as a date beside its hours, belongs to each of its rows.
        for (top, left), (bottom, _) in merged:
            if top >= start:
                for row in rows[top + 1 : bottom + 1]:
                    if left < len(row):
                        row[left] = rows[top][left]
        width = len(header.names)

        def chunks() -> Iterator[Chunk]:
            size = max(_CELLS_IN_A_CHUNK // width, 1)
            for first in range(start, len(rows), size):
                cells = [[_text(cell, mark) for cell in row] for row in rows[first : first + size]]
                end = first + len(cells)
                yield chunk_of_rows(cells, range(first + 1, end + 1), width, end / len(rows))

        return RawTable(header, chunks, usual_mark=mark, sheet=name)

    def _sheet_and_merges(self, name: str) -> tuple[CalamineSheet, list[tuple[_Cell, _Cell]]]:
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:  # of an ods file
            return self._book.get_sheet_by_name(name, load_merged_cells=False), []
        return sheet, sheet.merged_cell_ranges


def _text(cell: object, mark: Mark) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    if isinstance(cell, timedelta):  # a time of day in a format that allows 24:00
        seconds = round(cell.total_seconds())
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if isinstance(cell, datetime) and cell.microsecond:
        return (cell + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
    return str(cell)


def _check_size(path: Path) -> None:
    """A sheet is unpacked whole into a grid, so one stray cell far away can exhaust the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        _check_unpacked(size)
        names = archive.namelist()
        texts = archive.read(_SHARED_TEXTS).split(b"</si>") if _SHARED_TEXTS in names else []
        long = {
            str(n).encode(): len(text) for n, text in enumerate(texts) if len(text) > _LONG_TEXT
        }
        for name in names:
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                rows = columns = 0
                with archive.open(name) as xml:
                    while block := xml.read(2**22):
                        if cells := _CELL_ADDRESS.findall(block):
                            rows = max(rows, int(cells[-1][1][:9]))
                            columns = max(columns, *map(_column_number, {c[0] for c in cells}))
                        if long:  # stored once, but unpacked into every cell that shows it
                            size += sum(long.get(n, 0) for n in _TEXT_NUMBER.findall(block))
                _check_unpacked(size)
                _check_span(rows, columns)


def _check_unpacked(size: int) -> None:
    if size > MOST_WORKBOOK_BYTES:
        raise UnreadableFile(
            f"The workbook unpacks to more than {MOST_WORKBOOK_BYTES >> 30} GB, which is the "
            "limit. Save its sheets as CSV."
        )


def _check_span(rows: int, columns: int) -> None:
    if rows * columns > MOST_SHEET_CELLS:
        raise UnreadableFile(
            f"A sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MOST_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[:4][::-1]))


def _damaged(error: Exception) -> UnreadableFile:
    return UnreadableFile(
        f"The workbook cannot be opened ({error}). If it has a password or is damaged, open it "
        "in a spreadsheet and save it again as xlsx or CSV."
    )
