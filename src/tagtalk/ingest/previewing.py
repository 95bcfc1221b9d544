"""Shows the start of a file as an import would read it."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from tagtalk.domain.catalog import Table
from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions, ImportPreview, PreviewColumn
from tagtalk.ingest.cells.text import Integers, as_text
from tagtalk.ingest.cells.zones import iso, zone_of_option
from tagtalk.ingest.convert import Converter
from tagtalk.ingest.engine import open_engine
from tagtalk.ingest.formats.opening import open_contents
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.formats.streams import detect_encoding, text_start
from tagtalk.ingest.naming import table_names
from tagtalk.ingest.plan import make_plan
from tagtalk.ingest.problems import LookFurther, Unsettled
from tagtalk.ingest.repeated_hour import resolve_repeats
from tagtalk.ingest.sample import Sample, first_rows, survey
from tagtalk.ingest.series import find_series
from tagtalk.ingest.sheets import tables_with_data

_ROWS_SHOWN = 20
_CHUNKS_SURVEYED = 8


def preview_file(path: Path, options: ImportOptions) -> ImportPreview:
    filled = {"table": options.table or table_names([path])[0], "zone": options.zone or "UTC"}
    preview = ImportPreview(
        options=options.model_copy(update=filled), columns=[], cells=[], times=[], values=[]
    )
    try:
        contents = open_contents(path, options, lambda: None, start_only=True)
        preview.sheets = contents.sheets
        tables, preview.notes = tables_with_data(contents, options)
        if len(tables) > 1:
            preview.notes.append(
                f"Each of {len(tables)} sheets becomes a table. This is the first."
            )
        raw = next(iter(tables.values()))
        sample = first_rows(raw)
        _show_cells(preview, raw, sample, alone=len(tables) == 1)
        try:
            _show_reading(preview, raw, sample, sample, options)
        except LookFurther:
            _show_reading(
                preview, raw, sample, survey(raw, lambda: None, _CHUNKS_SURVEYED), options
            )
    except UnreadableFile as error:
        preview.problem = str(error)
        preview.settled_by = error.option if isinstance(error, Unsettled) else None
        if preview.settled_by and not preview.columns and not preview.sheets:
            _show_lines(preview, path)
    return preview


def _show_lines(preview: ImportPreview, path: Path) -> None:
    """When not even the columns could be told, the lines help the user to choose."""
    lines = text_start(path, detect_encoding(path)).split("\n")[:_ROWS_SHOWN]
    preview.columns = [PreviewColumn(name="line", role="ignored")]
    preview.cells = [[line[:500]] for line in lines]
    preview.times, preview.values = [None] * len(lines), [[None] for _ in lines]


def _show_cells(preview: ImportPreview, raw: RawTable, sample: Sample, *, alone: bool) -> None:
    cells = [as_text(column[:_ROWS_SHOWN]).to_pylist() for column in sample.rows.columns]
    preview.cells = [list(row) for row in zip(*cells, strict=True)]
    preview.times = [None] * len(preview.cells)
    preview.values = [[None] * len(cells) for _ in preview.cells]
    preview.columns = [
        PreviewColumn(
            name=column.name,
            role=preview.options.roles.get(column.name)
            or ("tag" if column.kind == "number" else "time" if column.kind == "date" else "label"),
        )
        for column in sample.columns
    ]
    # Passed on to an import, the choices for one sheet would bind all the others.
    _fill(preview, encoding=raw.encoding, separator=raw.separator)
    if alone:
        _fill(preview, sheet=raw.sheet, header_row=raw.header.row)


def _show_reading(
    preview: ImportPreview, raw: RawTable, start: Sample, sample: Sample, options: ImportOptions
) -> None:
    plan = make_plan(raw, sample, options, None)
    converter = Converter(plan, raw.row_word, None)
    batch, lines = converter.convert(start.rows)
    table = converter.finish("")
    if not table.rows:
        raise Unsettled("None of the first rows has a time that can be read.", "time_format")
    times = batch["time"].to_numpy()
    with open_engine(None) as connection:
        positions = pa.array(np.arange(len(batch)))
        connection.register("staged", pa.table(batch.append_column("position", positions)))
        table, notes = find_series(connection, table, converter, None)
        if converter.repeats:
            notes += resolve_repeats(connection, table, newest_first=converter.trend < 0)
            later = connection.execute("FROM second_pass").fetchnumpy()["position"]
            times = times + batch["repeat_after"].to_numpy() * np.isin(positions, later)
    preview.notes += [*plan.notes, *converter.tally.notes(), *notes]
    if start.rows.done < 1:
        preview.notes.append("These counts cover only the start of the file.")
    preview.columns = []
    for column in plan.columns:
        tag = table.tags_by_name.get(column.name) if column.role == "tag" else None
        role = "label" if column.role == "tag" and not tag else column.role
        unit = tag.unit if tag else column.unit
        preview.columns.append(PreviewColumn(name=column.name, role=role, unit=unit))
    _show_values(preview, converter, table, batch, times, start.rows.lines, lines)
    if raw.sheet is None or preview.options.sheet:
        marks = {column.mark for column in plan.having("tag", "value")}
        _fill(preview, decimal=marks.pop() if len(marks) == 1 else None)
        _fill(preview, date_order=plan.time.order, time_format=plan.time.format)


def _show_values(
    preview: ImportPreview,
    converter: Converter,
    table: Table,
    batch: pa.RecordBatch,
    times: Integers,
    shown_lines: Integers,
    kept_lines: Integers,
) -> None:
    zone = zone_of_option(preview.options.zone)
    rows = batch[:_ROWS_SHOWN].to_pylist()
    kept = np.flatnonzero(np.isin(shown_lines[:_ROWS_SHOWN], kept_lines)).tolist()
    for shown, row, instant in zip(kept, rows, times[:_ROWS_SHOWN].tolist(), strict=False):
        time = preview.times[shown] = iso(instant, zone)
        for column in converter.plan.columns:
            value = row.get("name" if column.role == "name" else converter.stored.get(column.index))
            tag = table.tags_by_name.get(row.get("name", column.name))
            if column.role in ("tag", "value") and tag and tag.states:
                code = row.get("state", value)
                value = None if code is None else tag.states[int(code)]
            elif column.role in ("unit", "description"):
                value = preview.cells[shown][column.index]
            preview.values[shown][column.index] = time if column.role == "time" else value


def _fill(preview: ImportPreview, **choices: object) -> None:
    made = {name: choice for name, choice in choices.items() if choice is not None}
    preview.options = preview.options.model_copy(update=made)
