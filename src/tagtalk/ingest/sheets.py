"""Which sheets of a workbook hold data."""

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest.formats.opening import Contents
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.plan import make_plan
from tagtalk.ingest.problems import LookFurther, Unsettled, listed, quoted
from tagtalk.ingest.reshape import one_time_per_row
from tagtalk.ingest.sample import first_rows


def tables_with_data(
    contents: Contents, options: ImportOptions
) -> tuple[dict[str, RawTable], list[str]]:
    """The tables to import, and notes on the sheets that are left out, such as a cover page."""
    tables, failures = {}, {}
    for sheet, open_table in contents.tables.items():
        try:
            tables[sheet] = one_time_per_row(open_table(), options)
            if len(contents.tables) > 1:
                _check_is_data(tables[sheet], options)
        except LookFurther:
            continue
        except UnreadableFile as error:
            failures[sheet] = error
            tables.pop(sheet, None)
    if not tables:
        for sheet, failure in failures.items():
            if len(failures) == 1 or isinstance(failure, Unsettled):
                failure.args = (f"Sheet {quoted(sheet)}: {failure}" if sheet else str(failure),)
                raise failure
        raise Unsettled("No visible sheet holds data. Name a hidden one with --sheet.", "sheet")
    notes = [f"Skipped the sheet {quoted(sheet)}. {error}" for sheet, error in failures.items()]
    if contents.hidden:
        names = listed([quoted(sheet) for sheet in contents.hidden])
        notes.append(f"Skipped hidden sheets: {names}. Import one with --sheet.")
    return tables, notes


def _check_is_data(raw: RawTable, options: ImportOptions) -> None:
    """A cover sheet may well hold a date, but it has few rows and no numbers."""
    sample = first_rows(raw)
    plan = make_plan(raw, sample, options, None)
    numbers = any(sample.columns[column.index].spellings for column in plan.having("tag", "value"))
    if not numbers and plan.time.read(sample.rows).valid.sum() < 5:
        raise UnreadableFile("It holds no numbers.")
