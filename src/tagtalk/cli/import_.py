"""`tagtalk import`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions, ImportReport


@flags.reads_files
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="The files to read.")],
    options: "ImportOptions",
) -> None:
    """Save files as tables. A newer export is appended to its table, without doubling rows."""
    from tagtalk.chat import Workspace
    from tagtalk.cli.terminal import out, progress_bars, say, show_notes

    with Workspace(tz=options.zone) as workspace:
        for file in files:
            with progress_bars() as advance:
                reports = workspace.add(file, options, partial(advance, file.name))
            for report in reports:
                say(out, _summary(report))
                show_notes(report)
            if options.table:  # the files make up one table, so none replaces the one before it
                options = options.model_copy(update={"replace": False})


def _summary(report: "ImportReport") -> str:
    from tagtalk.cli.terminal import counted

    span = f", from {report.first} to {report.last}" if report.first else ""
    return (
        f"{report.table}: read {counted(report.rows_read, 'row')}, added {report.rows_added:,}. "
        f"It has {counted(report.tags, 'tag')} and {counted(report.rows_total, 'row')}{span}."
    )
