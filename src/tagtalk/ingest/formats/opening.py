"""Chooses a reader by what a file holds, whatever its name says."""

import re
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest.formats.columnar import open_frame, open_parquet
from tagtalk.ingest.formats.delimited import open_delimited
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.formats.records import is_json, open_records
from tagtalk.ingest.formats.streams import detect_encoding, open_bytes, text_start
from tagtalk.ingest.formats.workbook import Workbook, is_workbook

_READABLE = "Export it as CSV, xlsx, Parquet or JSON Lines."


@dataclass(frozen=True)
class Contents:
    """How to open each table of a file, by its sheet's name. Other files have one, unnamed."""

    tables: dict[str, Callable[[], RawTable]]
    sheets: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # sheets that were left out for that reason


def open_contents(
    data: object, options: ImportOptions, tell: Callable[[], None], *, start_only: bool = False
) -> Contents:
    if not isinstance(data, Path):
        return Contents({"": partial(open_frame, data)})
    try:
        if not stat.S_ISREG(data.stat().st_mode):  # a pipe could be read only once
            raise UnreadableFile("It is not a file, but a folder or a pipe. Give a file's path.")
        with data.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise UnreadableFile(f"It cannot be opened: {error.strerror}. Check the path.") from error
    if signature == b"PAR1":
        return Contents({"": partial(open_parquet, data)})
    if is_workbook(data, signature):
        book = Workbook(data)
        hidden = [] if options.sheet else book.hidden
        chosen = [options.sheet] if options.sheet else [s for s in book.sheets if s not in hidden]
        tables = {name: partial(book.open_sheet, name, options) for name in chosen}
        return Contents({**tables}, book.sheets, hidden)
    encoding = options.encoding or detect_encoding(data)
    if not encoding.lower().startswith(("utf-16", "utf16", "utf-32")):
        _refuse_other_formats(data)
    start = text_start(data, encoding)
    if is_json(start):
        return Contents(
            {"": lambda: open_records(data, encoding, start, tell, start_only=start_only)}
        )
    return Contents({"": partial(open_delimited, data, encoding, options)})


def _refuse_other_formats(path: Path) -> None:
    with open_bytes(path) as (stream, _):
        start = stream.read(4096)
    if re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta)", start, re.IGNORECASE):
        raise UnreadableFile(f"It is a web page or XML, not a table. {_READABLE}")
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1e]", start))
    if start.startswith((b"%PDF", b"PAR1", b"SQLite format")) or controls > len(start) / 50:
        raise UnreadableFile(f"It is not text, a workbook or plain Parquet. {_READABLE}")
