"""Opens the data that a command's flags name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagtalk.chat import Workspace
from tagtalk.cli.terminal import aside, progress_bars, say, show_notes
from tagtalk.domain.imports import ImportOptions


@contextmanager
def opened(
    data: list[Path] | None, source: str | None, options: ImportOptions
) -> Iterator[Workspace]:
    with progress_bars() as advance:
        workspace = Workspace(
            data or (), source=source, tz=options.zone, options=options, progress=advance
        )
    with workspace:
        for report in workspace.import_reports:
            show_notes(report)
        if workspace.is_demo:
            hint = "For your own data, add --data FILE or run: tagtalk import FILE"
            say(aside, f"This is the demo plant, which is simulated. {hint}", "dim")
        yield workspace
