"""`tagtalk import`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags
from tagtalk.cli.starting import start_quickly
from tagtalk.domain.errors import UsageError
from tagtalk.domain.plurals import counted

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions, ImportReport


@flags.reads_files
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="The files to read.")],
    options: "ImportOptions",
) -> None:
    """Save files as tables. A newer export is appended to its table, without doubling rows."""
    start_quickly()
    from tagtalk.chat import Workspace
    from tagtalk.cli.terminal import out, progress_bars, say, show_notes

    _check_names(files, options)
    with Workspace(tz=options.zone) as workspace:
        for file in files:
            with progress_bars() as advance:
                reports = workspace.add(file, options, partial(advance, file.name))
            for report in reports:
                say(out, _summary(report))
                show_notes(report)
            if options.table:  # the files make up one table, so none replaces the one before it
                options = options.model_copy(update={"replace": False})


def _check_names(files: list[Path], options: "ImportOptions") -> None:
    """line1/log.csv and line2/log.csv may be two machines, or two months of one."""
    names = [file.name for file in dict.fromkeys(files)]
    repeated = next((name for name in names if names.count(name) > 1), None)
    if repeated and not options.table:
        raise UsageError(
            f"Several of these files are called {repeated}. To join them in one table, give "
            "--table NAME. To keep them apart, import each by itself with its own --table."
        )


def _summary(report: "ImportReport") -> str:
    span = f", from {report.first} to {report.last}" if report.first else ""
    return (
        f"{report.table}: read {counted(report.rows_read, 'row')}, added {report.rows_added:,}. "
        f"It has {counted(report.tags, 'tag')} and {counted(report.rows_total, 'row')}{span}."
    )
