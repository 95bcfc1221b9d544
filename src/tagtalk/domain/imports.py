"""How a file is to be read, and how it was read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

ColumnRole = Literal[
    "time", "tag", "label", "name", "value", "unit", "quality", "description", "ignored"
]


class ImportOptions(BaseModel):
    """What the user settled about a file. Whatever is left out is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str | None = None
    zone: str | None = None  # of times that have no offset
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None  # counted from 1; 0 when the file has no header
    sheet: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    time_format: str | None = None  # strptime codes, or epoch_s/ms/us/ns, or excel
    roles: dict[str, ColumnRole] = {}  # by column name; several columns may make up the time
    replace: bool = False  # drop a table of the same name instead of appending to it


class PreviewColumn(BaseModel):
    name: str
    role: ColumnRole
    unit: str | None = None


class ImportPreview(BaseModel):
    """The start of a file as it would be imported."""

    options: ImportOptions  # every choice that was made, filled in
    columns: list[PreviewColumn]
    cells: list[list[str]]  # the first rows as the file spells them, one cell per column
    times: list[str | None]  # each of those rows' time as understood, in ISO 8601
    values: list[list[float | str | None]]  # and its cells as understood
    sheets: list[str] = []
    notes: list[str] = []
    problem: str | None = None  # why the file cannot be imported with these options
    settled_by: str | None = None  # the option that would settle the problem


class ImportReport(BaseModel):
    """What an import did to one table."""

    table: str
    tags: int
    rows_read: int
    rows_added: int
    rows_total: int
    first: str | None  # ISO 8601
    last: str | None
    notes: list[str] = []  # everything the user should hear: missing values, skipped rows...
