"""`tagtalk manuals add`, `learn`, `list`, `remove` and `search`"""

from functools import partial
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from tagtalk.domain.manuals import Manual
    from tagtalk.manuals.shelf import Shelf

manuals = typer.Typer(
    help="Add the manuals that questions are answered from.", no_args_is_help=True
)


@manuals.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="A file, a folder or a ZIP archive.")
    ],
    name: Annotated[
        str | None, typer.Option(help="What citations call it. By default the file's name.")
    ] = None,
) -> None:
    """Add Markdown, HTML, text or PDF, for every user. A manual of the same name is replaced."""
    from tagtalk.chat.manuals import MODEL_MEGABYTES, has_model
    from tagtalk.cli.terminal import aside, out, progress_bars, say

    if name and len(paths) > 1:
        raise UsageError("--name names one manual. Give one path, or put the files in a folder.")
    shelf = _shelf()
    for path in paths:
        with progress_bars() as advance:
            added = shelf.add(path, name, partial(advance, path.name))
        for note in added.skipped:
            say(aside, note, "yellow")
        say(out, f"{'Replaced' if added.is_replacement else 'Added'} {_described(added.manual)}")
    if has_model():
        learn()
    else:
        offer = f"run `tagtalk manuals learn` (a download of {MODEL_MEGABYTES} MB)"
        say(aside, f"To find English passages by their meaning too, {offer}.")


@manuals.command()
def learn() -> None:
    """Search English manuals by meaning too: downloads a small model, and has it read them."""
    from tagtalk.chat import manuals as every_manual
    from tagtalk.cli.terminal import aside, out, say, stage_bars

    shelf = _shelf()
    if count := shelf.unlearnt():
        say(aside, f"Passages to read: {count:,}. If stopped, `tagtalk manuals learn` goes on.")
    with stage_bars({"download": "Downloading", "learn": "Reading"}) as report:
        every_manual.learn(shelf, report)
    say(out, "English manuals are searched by meaning as well as by words.")


@manuals.command("list")
def list_manuals() -> None:
    """List the manuals that are for every user."""
    from tagtalk.cli.terminal import out, say

    for manual in _shelf().manuals():
        say(out, _described(manual) + (", built in" if manual.is_built_in else ""))


@manuals.command()
def remove(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Remove manuals. The files that they were read from are not touched."""
    from tagtalk.cli.terminal import out, say

    shelf = _shelf()
    for name in names:
        say(out, f"Removed {shelf.remove(name).name}.")


@manuals.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...")],
    manual: Annotated[str | None, typer.Option(metavar="NAME", help="Only this manual.")] = None,
    most: Annotated[int, typer.Option(min=1, max=50, help="How many passages.")] = 3,
) -> None:
    """Show the passages that fit best. The exit status is 1 if none does."""
    from tagtalk.cli.terminal import out, say

    hits = [hit for hit in _shelf().search(" ".join(words), most, manual) if hit.fits]
    for hit in hits:
        say(out, f"{hit.citation} ({hit.path}{f', page {hit.page}' if hit.page else ''})", "bold")
        say(out, indent(hit.text, "  ") + "\n")
    if not hits:
        say(out, "Nothing in the manuals fits. Try the words that the manual would use.")
        raise typer.Exit(1)


def _shelf() -> "Shelf":
    from tagtalk.chat import Workspace
    from tagtalk.chat.manuals import shelf_of

    with Workspace(tz="UTC") as workspace:
        return shelf_of(workspace.desk())


def _described(manual: "Manual") -> str:
    counts = ((manual.documents, "document"), (manual.sections, "section"))
    return f"{manual.name}: " + ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for n, noun in counts)
