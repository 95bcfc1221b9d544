"""Finds the table in a JSON document, whether it is written by records, by rows or by columns."""

from typing import Any, TypeGuard

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.formats.raw import column_names
from tagtalk.ingest.problems import listed, quoted
from tagtalk.ingest.vocabulary import names_time

Document = dict[str, Any]
Records = list[Any]


def tables_in(document: Document, depth: int = 3) -> dict[str, Records]:
    """The tables that a document is or wraps, each as records, by their path."""
    tables = {}
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            tables[name] = value
    if not tables and (records := _named_rows(document) or _indexed(document)):
        return {"": records}
    for name, value in document.items():
        if isinstance(value, dict) and depth:
            inner = tables_in(value, depth - 1)
            tables |= {f"{name}.{path}".rstrip("."): table for path, table in inner.items()}
    # Lists beside a table are its particulars, not a second table.
    return tables or _columns(document)


def _named_rows(document: Document) -> Records:
    """{"columns": ["time", "flow"], "data": [[...], ...]}, perhaps with an "index"."""
    names, index = document.get("columns"), document.get("index")
    rows = next((document[key] for key in ("data", "rows", "values") if key in document), None)
    if not (_is_list_of(names, str) and _is_list_of(rows, list)):
        return []
    if isinstance(index, list) and len(index) == len(rows):
        names, rows = ["index", *names], [[at, *row] for at, row in zip(index, rows, strict=True)]
    names = column_names(names)
    for number, row in enumerate(rows, start=1):
        if len(row) != len(names):
            raise UnreadableFile(
                f"Row {number:,} does not have one value for each column. Correct or remove it."
            )
    return [dict(zip(names, row, strict=True)) for row in rows]


def _indexed(document: Document) -> Records:
    """{"flow": {TIME: 1.5, ...}} or {TIME: {"flow": 1.5}, ...}. Row numbers may stand for TIME."""
    if not _is_list_of(list(document.values()), dict):
        return []
    rows: dict[str, Document] = {}
    if all(key[:1].isdigit() for column in document.values() for key in column):
        for name, column in document.items():
            for key, value in column.items():
                rows.setdefault(key, {})[name] = value
    elif all(key[:1].isdigit() for key in document):
        rows = document
    return [{"index": key, **row} for key, row in rows.items()]


def _columns(document: Document) -> dict[str, Records]:
    """{"time": [...], "flow": [...]}"""
    columns = {name: cells for name, cells in document.items() if isinstance(cells, list) and cells}
    if not any(names_time(name) for name in columns):
        return {}
    if len({len(cells) for cells in columns.values()}) > 1:
        lengths = [f"{quoted(name)} has {len(cells):,}" for name, cells in columns.items()]
        raise UnreadableFile(
            f"Its lists of values differ in length ({listed(lengths)}), so they make no table. "
            "Save the data as records, or as CSV."
        )
    return {
        "": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    }


def _is_list_of(value: Any, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and bool(value) and all(isinstance(one, kind) for one in value)
