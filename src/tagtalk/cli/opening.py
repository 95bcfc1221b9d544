"""Opens the data that a command's flags name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagtalk.chat import Workspace
from tagtalk.cli.terminal import aside, progress_bars, say, show_notes
from tagtalk.domain.errors import SourceError, UsageError
from tagtalk.domain.imports import ImportOptions


@contextmanager
def opened(
    data: list[Path] | None, source: str | None, options: ImportOptions
) -> Iterator[Workspace]:
    if any(re.match(r"\w\w+:/", str(path)) for path in data or ()):
        raise UsageError("--data takes a file. Give a database's URL as --source.")
    try:
        with progress_bars() as advance:
            workspace = Workspace(
                data or (), source=source, tz=options.zone, options=options, progress=advance
            )
    except SourceError as error:
        if source:  # like a file that cannot be read, it ends the command before any question
            raise UsageError(str(error)) from None
        raise
    with workspace:
        for report in workspace.import_reports:
            show_notes(report)
        if workspace.is_demo:
            hint = "For your own data, add --data FILE or run: tagtalk import FILE"
            say(aside, f"This is the demo plant, which is simulated. {hint}", "dim")
        yield workspace
