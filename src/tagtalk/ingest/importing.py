"""The steps of an import: plan, convert, find the series, merge, sort, describe and summarise."""

import os
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tagtalk.domain.catalog import Table
from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions, ImportReport
from tagtalk.ingest.cells.text import tidy
from tagtalk.ingest.cells.zones import iso, zone_of_option
from tagtalk.ingest.convert import Converter
from tagtalk.ingest.describe import describe
from tagtalk.ingest.engine import open_engine
from tagtalk.ingest.formats.opening import open_contents
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.merge import merge
from tagtalk.ingest.naming import table_names
from tagtalk.ingest.plan import make_plan
from tagtalk.ingest.problems import LookFurther, Unsettled, quoted
from tagtalk.ingest.repeated_hour import resolve_repeats
from tagtalk.ingest.sample import Sample, first_rows, survey
from tagtalk.ingest.series import find_series
from tagtalk.ingest.sheets import tables_with_data
from tagtalk.ingest.storing import can_be_kept, create_incoming, stage, staged_rows, write_sorted
from tagtalk.ingest.summarising import summarise

Progress = Callable[[float], None]
Imported = tuple[Table, ImportReport]

_MOST_NAME_CHARACTERS = 200


def import_tables(
    data: object, options: ImportOptions, earlier: dict[str, Table], work: Path, progress: Progress
) -> list[Imported]:
    """Write each table of a file into `work`. One that gains nothing is returned as it was."""
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    try:
        name = _table_name(path, options)
        zone_of_option(options.zone)
        return _import_all(path or data, name, options, earlier, work, _never_back(progress))
    except UnreadableFile as error:
        error.args = (f"Cannot import {path.name if path else 'the data frame'}. {error}",)
        raise


def _table_name(path: Path | None, options: ImportOptions) -> str:
    if options.table is None:
        return table_names([path])[0] if path else "data"
    name = tidy(options.table.encode(errors="replace").decode())
    if not 0 < len(name) <= _MOST_NAME_CHARACTERS:
        raise Unsettled(f"Give --table a name of 1 to {_MOST_NAME_CHARACTERS} characters.", "table")
    return name


def _import_all(
    data: object,
    name: str,
    options: ImportOptions,
    earlier: dict[str, Table],
    work: Path,
    tell: Progress,
) -> list[Imported]:
    contents = open_contents(data, options, lambda: tell(0))
    tables, notes = tables_with_data(contents, options)
    imported = []
    for number, (sheet, raw) in enumerate(tables.items()):
        # A sheet keeps its table when a later export has fewer sheets, or is imported by --sheet.
        own_name = f"{name}_{tidy(sheet)}"
        table_name = own_name if len(tables) > 1 or (sheet and own_name in earlier) else name
        before = None if options.replace else earlier.get(table_name)
        share = _between(tell, number / len(tables), (number + 1) / len(tables))
        try:
            imported.append(_import_one(raw, table_name, options, before, work, share))
        except UnreadableFile as error:
            error.args = (f"Sheet {quoted(sheet)}: {error}" if sheet else str(error),)
            raise
    imported[0][1].notes.extend(notes)
    return imported


def _import_one(
    raw: RawTable,
    name: str,
    options: ImportOptions,
    earlier: Table | None,
    work: Path,
    tell: Progress,
) -> Imported:
    staged, stored = work / "staged.parquet", work / f"{uuid.uuid4().hex}.parquet"

    def read_by(sample: Sample) -> Converter:
        converter = Converter(make_plan(raw, sample, options, earlier), raw.row_word, earlier)
        stage(raw, converter, staged, _between(tell, 0, 0.5))
        return converter

    try:
        converter = read_by(first_rows(raw))
    except LookFurther:
        converter = read_by(survey(raw, lambda: tell(0)))
    table = replace(converter.finish(name), zone=options.zone or "UTC")
    notes = [*converter.plan.notes, *converter.tally.notes()]
    if not table.rows:
        raise Unsettled(
            f"No row has a time that can be read. {' '.join(converter.tally.notes())} Check "
            "--time-format, --header-row and --role COLUMN=time.",
            "time_format",
        )
    with open_engine(work) as connection:
        connection.execute(f"CREATE VIEW staged AS {staged_rows(staged)}")
        table, found = find_series(connection, table, converter, earlier)
        notes += found
        if converter.repeats:
            notes += resolve_repeats(connection, table, newest_first=converter.trend < 0)
        create_incoming(connection, table, has_repeats=bool(converter.repeats))
        query = "FROM incoming"
        if earlier:
            merged = merge(connection, earlier, table, _between(tell, 0.5, 0.6))
            table, query, notes = merged.table, merged.query, notes + merged.notes
            if not merged.changes_anything:
                return earlier, _report(earlier, converter.rows, earlier, options, notes)
        in_order = converter.in_order and not converter.repeats and not earlier
        if in_order and can_be_kept(staged, table):
            staged.replace(stored)
        else:
            sorting = _between(tell, 0.55, 0.9)
            write_sorted(connection, table, query, stored, sorting, in_time_order=in_order)
        table, remarks = describe(
            connection, replace(table, files=(stored,)), _between(tell, 0.9, 0.94)
        )
    summarise(table, _between(tell, 0.94, 1))
    return table, _report(table, converter.rows, earlier, options, notes + remarks)


def _report(
    table: Table, rows_read: int, earlier: Table | None, options: ImportOptions, notes: list[str]
) -> ImportReport:
    zone = zone_of_option(options.zone)
    return ImportReport(
        table=table.name,
        tags=len(table.tags),
        rows_read=rows_read,
        rows_added=table.rows - (earlier.rows if earlier else 0),
        rows_total=table.rows,
        first=None if table.first is None else iso(table.first, zone),
        last=None if table.last is None else iso(table.last, zone),
        notes=notes,
    )


def _between(tell: Progress, start: float, end: float) -> Progress:
    return lambda share: tell(start + (end - start) * min(share, 1))


def _never_back(tell: Progress) -> Progress:
    """A file that is read a second time does not move the bar backwards."""
    reached = 0.0

    def forward(share: float) -> None:
        nonlocal reached
        reached = max(reached, share)
        tell(reached)

    return forward
