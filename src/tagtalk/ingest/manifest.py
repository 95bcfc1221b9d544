"""The one JSON file that says what a library holds. docs/files.md describes its format."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.errors import SourceError

FORMAT = 1
# Spelt out, so that a field which only a database's tables need cannot change the format.
_EXTENT = ("first", "last", "step")
_FIELDS: dict[type, tuple[str, ...]] = {
    Table: ("name", "rows", *_EXTENT, "time_column", "name_column", "zone", "simulated"),
    Tag: (
        "name",
        "column",
        "unit",
        "count",
        *_EXTENT,
        "minimum",
        "maximum",
        "description",
        "states",
    ),
    Label: ("name", "column", "values", "distinct", "splits_series"),
}


def read_manifest(path: Path) -> tuple[Table, ...]:
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] > FORMAT:
            raise SourceError(
                f"The data in {path.parent} was saved by a newer Tagtalk (format "
                f"{manifest['format']}; this one reads up to {FORMAT}). Upgrade Tagtalk to open it."
            )
        return tuple(_table(entry, path.parent) for entry in manifest["tables"])
    except FileNotFoundError:
        return ()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SourceError(
            f"The list of saved tables, {path}, cannot be read ({error}). Restore it from a "
            "backup, or move its folder away and import the files again."
        ) from error


def write_manifest(path: Path, tables: Iterable[Table]) -> None:
    """Replace the manifest in one step, so that a reader sees all of a change or none of it."""
    entries = [
        _fields(table)
        | {
            "tags": [_fields(tag) for tag in table.tags],
            "labels": [_fields(label) for label in table.labels],
            "files": [file.relative_to(path.parent).as_posix() for file in table.files],
        }
        for table in tables
    ]
    draft = path.with_suffix(".draft")
    text = json.dumps({"format": FORMAT, "tables": entries}, ensure_ascii=False, allow_nan=False)
    draft.write_text(text, encoding="utf-8")
    flush_to_disk(draft)
    draft.replace(path)
    flush_to_disk(path.parent)


def flush_to_disk(path: Path) -> None:
    if path.is_dir() and os.name == "nt":
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _fields(item: Table | Tag | Label) -> dict[str, Any]:
    return {name: getattr(item, name) for name in _FIELDS[type(item)]}


def _table(entry: dict[str, Any], folder: Path) -> Table:
    entry["tags"] = tuple(Tag(**tag | {"states": tuple(tag["states"])}) for tag in entry["tags"])
    entry["labels"] = tuple(
        Label(**label | {"values": tuple(label["values"])}) for label in entry["labels"]
    )
    entry["files"] = tuple(folder / file for file in entry["files"])
    return Table(**entry)
