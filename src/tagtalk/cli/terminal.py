"""Writing to the terminal. Answers go to standard output, and all else to standard error."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportReport

# Brackets and colons in a tag's name are not Rich's markup or emoji.
out = Console(markup=False, emoji=False, highlight=False)
aside = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """An escape code in a file's cell could otherwise rewrite the screen."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(console: Console, text: str, style: str = "") -> None:
    """Long lines are left for the terminal to wrap, so that paths and queries can be copied."""
    console.print(Text(printable(text), style), soft_wrap=True)


def complain(error: Exception) -> None:
    aside.print(Text.assemble(("Error: ", "bold red"), printable(str(error))), soft_wrap=True)


def show_notes(report: "ImportReport") -> None:
    for note in report.notes:
        say(aside, f"{report.table}: {note}", "yellow")


@contextmanager
def progress_bars() -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with a file's name and the fraction of it that has been read."""
    if not aside.is_terminal:
        yield lambda name, fraction: None
        return

    from rich import progress

    name_column = progress.TextColumn("{task.description}", markup=False)
    figures = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    bars = progress.Progress(
        name_column, *figures, console=aside, transient=True, redirect_stdout=False
    )
    tasks: dict[str, progress.TaskID] = {}

    def advance(name: str, fraction: float) -> None:
        if name not in tasks:
            tasks[name] = bars.add_task(printable(name), total=1)
        bars.update(tasks[name], completed=fraction)

    with bars:
        yield advance


@contextmanager
def stage_bars(titles: dict[str, str]) -> Iterator[Callable[[str, float], None]]:
    """For work of minutes, which a log shows too: a line for each tenth of each stage."""
    told: set[tuple[str, int]] = set()
    with progress_bars() as advance:

        def report(stage: str, fraction: float) -> None:
            advance(titles[stage], fraction)
            if not aside.is_terminal and (mark := (stage, int(fraction * 10))) not in told:
                told.add(mark)
                say(aside, f"{titles[stage]}: {mark[1] * 10}%")

        yield report
