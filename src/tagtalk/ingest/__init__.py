"""Turns files and data frames into a library of sorted Parquet tables.

Importing this package is cheap: numpy, Arrow and DuckDB load when a file is first read.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tagtalk.ingest.library import Library
from tagtalk.ingest.naming import table_names

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

    from tagtalk.domain.imports import ImportOptions, ImportPreview

__all__ = ["Library", "add_demo", "preview", "table_names"]


def preview(path: Path, options: ImportOptions) -> ImportPreview:
    """Show how the start of a file would be read. A problem is reported, not raised."""
    from tagtalk.ingest.previewing import preview_file

    return preview_file(path, options)


def add_demo(library: Library, now: datetime, zone: str) -> None:
    """Add a simulated plant whose data ends at `now`, in place of an earlier one."""
    from tagtalk.ingest.demo import add_tables

    add_tables(library, now, zone)
