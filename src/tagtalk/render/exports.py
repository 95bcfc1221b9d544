"""A table as CSV or xlsx, and an answer as Markdown."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from tagtalk.domain.result import Message
from tagtalk.wording import Voice
from tagtalk.wording.markdown import code_block, escaped, link

# Some spreadsheets also take the full-width signs of Korean and Japanese keyboards for a formula.
_LIKE_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_WIDEST_COLUMN = 50
_MOST_NAME_BYTES = 160  # a file system allows 255, and Korean takes three a letter

_Cell = str | float | date | None


@dataclass(frozen=True)
class Sheet:
    """A table as a spreadsheet holds it: times are on the wall clock of the zone in the header."""

    headers: list[str]
    rows: list[list[_Cell]]
    about: list[tuple[str, str]]  # the question, and how it was understood
    cut: str | None  # says so, if rows are missing


def sheet_of(table: Mapping[str, Any], about: list[tuple[str, str]], voice: Voice) -> Sheet:
    """`table` is one of an answer's."""
    columns: list[tuple[str, Sequence[_Cell]]] = []
    for at, (header, kind) in enumerate(zip(table["headers"], table["types"], strict=True)):
        cells = [row[at] for row in table["rows"]]
        if kind == "time":
            columns += _time_columns(header, cells, table["zone"], voice)
        elif kind == "duration":
            columns.append((voice.plain(Message("export.seconds", name=header)), cells))
        else:
            columns.append((header, cells))
    rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    cut = voice.plain(Message("export.cut", count=len(rows))) if table["truncated"] else None
    return Sheet([header for header, _ in columns], rows, about, cut)


def _time_columns(
    header: str, cells: list[str | None], zone: str, voice: Voice
) -> Iterator[tuple[str, Sequence[_Cell]]]:
    """A spreadsheet knows no zones, so an hour that the clock repeats needs a second column."""
    moments = [datetime.fromisoformat(cell) if cell else None for cell in cells]
    known = [moment for moment in moments if moment]
    if all(moment.time() == time() for moment in known):
        yield f"{header} ({zone})", [moment and moment.date() for moment in moments]
        return
    yield f"{header} ({zone})", [moment and moment.replace(tzinfo=None) for moment in moments]
    offsets = [moment.utcoffset() if moment else None for moment in moments]
    if len(set(offsets) - {None}) > 1:
        hours = [None if offset is None else offset.total_seconds() / 3600 for offset in offsets]
        yield voice.plain(Message("export.offset", name=header)), hours


def as_csv(sheet: Sheet) -> bytes:
    text = io.StringIO()
    last = [[sheet.cut]] if sheet.cut else []
    rows: list[Sequence[_Cell]] = [sheet.headers, *sheet.rows, *last]
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    # Without the byte order mark, Excel reads Korean in the computer's own code page.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: _Cell) -> _Cell:
    if not isinstance(cell, str):
        return cell
    # Where the list separator is a semicolon, Excel starts a new cell after one.
    cell = re.sub(r'(?<=;)(?=[\s"]*[=+\-@])', "'", cell)
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def as_xlsx(sheet: Sheet, voice: Voice) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    # Rows go to a temporary file as they are written, which also keeps each text as it is.
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        page = book.add_worksheet(voice.plain(Message("export.data")))
        formats = []
        for at, header in enumerate(sheet.headers):
            cells = [row[at] for row in sheet.rows]
            formats.append(book.add_format({"num_format": _time_format(cells)}))
            page.set_column(at, at, _width([header, *cells[:200]]))
            _write(page, 0, at, header, bold)
        for line, row in enumerate(sheet.rows, 1):
            for at, cell in enumerate(row):
                _write(page, line, at, cell, formats[at] if isinstance(cell, date) else None)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet.rows), len(sheet.headers) - 1)
        if sheet.cut:
            _write(page, len(sheet.rows) + 2, 0, sheet.cut, bold)

        about = book.add_worksheet(voice.plain(Message("export.about")))
        about.set_column(0, 0, _width([name for name, _ in sheet.about]))
        for line, (name, said) in enumerate(sheet.about):
            _write(about, line, 0, name, bold)
            _write(about, line, 1, said, None)
    return file.getvalue()


def _write(page: Any, line: int, at: int, cell: _Cell, style: object) -> None:
    """Each kind is written as that kind, so that no text is taken for a formula or a link."""
    if isinstance(cell, date) and cell.year > 1900:  # Excel's calendar is wrong before that
        page.write_datetime(line, at, cell, style)
    elif isinstance(cell, int | float) and float(cell) == cell:
        page.write_number(line, at, _Exact(cell), style)
    elif isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        page.write_rich_string(line, at, "<", "r", cell[2:], *filter(None, [style]))
    elif cell is not None:
        page.write_string(line, at, str(cell), style)


def _time_format(cells: list[_Cell]) -> str:
    moments = [cell for cell in cells if isinstance(cell, datetime)]
    if any(moment.microsecond for moment in moments):
        return "yyyy-mm-dd hh:mm:ss.000"
    return "yyyy-mm-dd hh:mm:ss" if moments else "yyyy-mm-dd"


def _width(cells: Sequence[_Cell]) -> int:
    def letters(cell: _Cell) -> int:
        return sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in str(cell))

    return min(max(map(letters, cells), default=0) + 3, _WIDEST_COLUMN)


def file_name(title: str, extension: str, note: str = "") -> str:
    """A name that any system takes, and that cannot end a header's quotes."""
    plain = "".join(
        letter if letter.isprintable() and letter not in '<>:"/\\|?*%;' else " "
        for letter in unicodedata.normalize("NFC", title)
    )
    short = " ".join(plain.split()).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return f"{short.strip('. ') or 'tagtalk'}{f' ({note})' if note else ''}.{extension}"


def markdown_line(text: str) -> str:
    """Text that stays text, in a heading, a list's item or a table's cell."""
    return escaped(" ".join(text.split()))


def answer_markdown(answer: Mapping[str, Any], site: str, voice: Voice) -> str:
    """`site` is the server's address, which its own links need once they are in a file."""
    parts = [_with_full_links(answer["text"], site)]
    parts += [_table_markdown(table, voice) for table in answer["tables"]]
    notes = [markdown_line(note) for note in answer["assumptions"]]
    notes += [
        link(markdown_line(one["title"]), site + one["url"])
        for one in answer["artifacts"]
        if one.get("url") and f"({one['url']})" not in answer["text"]
    ]
    if understood := [f"{one['name']}: {one['value']}" for one in answer["understood"]]:
        notes.append(markdown_line(" · ".join(understood)))
    parts.append("\n".join(f"- {note}" for note in notes))
    queries = dict.fromkeys(query for step in answer["steps"] for query in step["queries"])
    parts.append(code_block(";\n\n".join(queries), "sql") if queries else "")
    return "\n\n".join(filter(None, parts))


def _with_full_links(text: str, site: str) -> str:
    code_or_link = r"(?s)(`+).*?\1|(?<!\\)\]\((?=/)"
    return re.sub(code_or_link, lambda found: found[0] if found[1] else f"]({site}", text)


def _table_markdown(table: Mapping[str, Any], voice: Voice) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(text: str) -> str:
        return re.sub(r"(\\.)|\|", lambda found: found[1] or r"\|", markdown_line(text))

    rule = line(["--:" if kind == "number" else "---" for kind in table["types"]])
    head, *body = (
        line([cell(one) for one in row]) for row in [table["headers"], *table["display"]]
    )
    cut = ["", voice.plain(Message("export.cut", count=len(body)))] if table["truncated"] else []
    return "\n".join([head, rule, *body, *cut])
