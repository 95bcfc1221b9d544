"""JSON Lines, JSON arrays of records and GeoJSON features."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.formats.json_tables import tables_in
from tagtalk.ingest.formats.raw import Chunk, Header, RawTable, check_width, column_names
from tagtalk.ingest.formats.streams import open_bytes, text_blocks
from tagtalk.ingest.problems import MOST_DOCUMENT_BYTES, MOST_JSON_DEPTH, Unsettled, listed, quoted

Record = dict[str, str]
Batch = tuple[list[Record], Sequence[int], float]

# Numbers stay text, so that a time in nanoseconds or a long identifier keeps every digit.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_RECORDS_IN_A_CHUNK = 50_000
# No JSON value starts like this, and files copied from a chat or a manual have such lines.
_REMARK = re.compile(r"^[ \t]*(?://|#|```).*", re.MULTILINE)


def is_json(start: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]])', _REMARK.sub("", start)))


def open_records(
    path: Path, encoding: str, start: str, tell: Callable[[], None], *, start_only: bool
) -> RawTable:
    def lines() -> Iterator[Batch]:
        return _json_lines(path, encoding)

    batches: Callable[[], Iterator[Batch]] = lines
    if not _is_json_lines(start):
        batches = _document(path, encoding)
    # A field may first appear in the last record, so the names take a pass of their own.
    fields: dict[str, str] = {}
    for records, _, _ in islice(batches(), 1 if start_only else None):
        tell()
        for record in records:
            fields.update(record)
        check_width(len(fields))
    if not fields:
        raise UnreadableFile('It holds no records like {"time": "2025-01-31 08:00", "flow": 1.5}.')

    def chunks() -> Iterator[Chunk]:
        for records, numbers, done in batches():
            columns = [_strings([record.get(name, "") for record in records]) for name in fields]
            yield Chunk(columns, np.array(numbers, np.int64), done)

    row_word = "line" if batches is lines else "record"
    return RawTable(Header(column_names(list(fields))), chunks, row_word, encoding=encoding)


def _is_json_lines(start: str) -> bool:
    """Whether the first line is a whole record, and not a whole document."""
    first, _, rest = _REMARK.sub("", start).lstrip().partition("\n")
    try:
        value = _DECODER.decode(first.rstrip(", \r"))
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and bool(rest.strip() or not tables_in(value))


def _json_lines(path: Path, encoding: str) -> Iterator[Batch]:
    first = 1
    with closing(text_blocks(path, encoding)) as blocks:
        for block, done in blocks:
            lines = _REMARK.sub("", block).split("\n")[:-1]
            numbered = [(n, line) for n, line in enumerate(lines, first) if line.strip()]
            records = [_record(_parse(line.rstrip(", "), n), f"Line {n:,}") for n, line in numbered]
            yield records, [number for number, _ in numbered], done
            first += len(lines)


def _document(path: Path, encoding: str) -> Callable[[], Iterator[Batch]]:
    with open_bytes(path) as (stream, _):
        content = stream.read(MOST_DOCUMENT_BYTES + 1)
    if len(content) > MOST_DOCUMENT_BYTES:
        raise UnreadableFile(
            f"A JSON document may have {MOST_DOCUMENT_BYTES >> 20} MB. Save larger data as JSON "
            "Lines, CSV or Parquet."
        )
    try:
        value = _parse(_REMARK.sub("", content.decode(encoding).removeprefix("\ufeff")), 1)
    except UnicodeError as error:
        raise Unsettled(f"It is not {encoding} text. Give --encoding.", "encoding") from error
    if isinstance(value, dict):
        tables = tables_in(value)
        if len(tables) != 1:
            found = f"several ({listed([quoted(name) for name in tables])})" if tables else "none"
            raise UnreadableFile(
                f"A JSON file must hold one list of records, and this has {found}. Save the "
                "records alone, as an array or as JSON Lines."
            )
        value = tables.popitem()[1]
    records = [_record(item, f"Record {n:,}") for n, item in enumerate(value, start=1)]

    def batches() -> Iterator[Batch]:
        for first in range(0, len(records), _RECORDS_IN_A_CHUNK):
            end = min(first + _RECORDS_IN_A_CHUNK, len(records))
            yield records[first:end], range(first + 1, end + 1), end / len(records)

    return batches


def _parse(text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise UnreadableFile(
            f"Line {first_line + error.lineno - 1:,} is not valid JSON ({error.msg}): "
            f"{quoted(text[max(error.pos - 30, 0) : error.pos + 25])}. Correct or remove it."
        ) from error
    except RecursionError:
        raise _too_deep() from None


def _record(value: Any, place: str) -> Record:
    if not isinstance(value, dict):
        raise UnreadableFile(
            f"{place} is not a record with named fields, like "
            '{"time": "2025-01-31 08:00", "flow": 1.5}. Save the data in that form, or as CSV.'
        )
    if value.get("type") == "Feature" and isinstance(value.get("properties"), dict):
        value = _feature(value)
    record: Record = {}
    _flatten(value, "", record, MOST_JSON_DEPTH)
    return record


def _feature(feature: dict[str, Any]) -> dict[str, Any]:
    geometry = feature.get("geometry")
    is_point = isinstance(geometry, dict) and geometry.get("type") == "Point"
    point = feature["geometry"].get("coordinates") if is_point else None
    axes = ("longitude", "latitude", "z")  # the third is a height in some files, a depth in others
    position = dict(zip(axes, point, strict=False)) if isinstance(point, list) else {}
    return {**position, **feature["properties"]}


def _flatten(fields: dict[str, Any], prefix: str, record: Record, depth: int) -> None:
    if not depth:
        raise _too_deep()
    for name, value in fields.items():
        if isinstance(value, str):
            record[prefix + name] = value
        elif isinstance(value, dict):
            _flatten(value, f"{prefix}{name}.", record, depth - 1)
        elif isinstance(value, list):
            _flatten(
                {str(n): v for n, v in enumerate(value)}, f"{prefix}{name}.", record, depth - 1
            )
        else:
            record[prefix + name] = "" if value is None else str(value).lower()


def _strings(cells: list[str]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except UnicodeError:  # JSON can spell half of a character
        return pa.array([cell.encode(errors="replace").decode() for cell in cells], pa.string())


def _too_deep() -> UnreadableFile:
    return UnreadableFile(
        f"Its records are nested more than {MOST_JSON_DEPTH} deep. Flatten them and try again."
    )
