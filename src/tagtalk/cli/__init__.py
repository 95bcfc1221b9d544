"""The `tagtalk` command. Each command has a file, and imports what is slow only when it runs."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from tagtalk.cli.ask import ask
from tagtalk.cli.chat import chat
from tagtalk.cli.doctor import doctor
from tagtalk.cli.evaluate import evaluate
from tagtalk.cli.import_ import import_files
from tagtalk.cli.machbase import machbase
from tagtalk.cli.manuals import manuals
from tagtalk.cli.mcp import mcp
from tagtalk.cli.model import model
from tagtalk.cli.serve import serve
from tagtalk.cli.sources import sources
from tagtalk.cli.tables import tables
from tagtalk.cli.templates import templates
from tagtalk.cli.user import user
from tagtalk.domain.errors import TagtalkError, UnreadableFile, UsageError

_HELP = ["--help", "-h"]

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": _HELP},
)
app.command()(serve)
app.command()(ask)
app.command()(chat)
app.command("import")(import_files)
app.command()(tables)
app.command()(mcp)
app.command("eval")(evaluate)
app.command()(doctor)
app.add_typer(sources, name="sources")
app.add_typer(manuals, name="manuals")
app.add_typer(templates, name="templates")
app.add_typer(model, name="model")
app.add_typer(user, name="user")
app.add_typer(machbase, name="machbase")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tagtalk {version('tagtalk')}")
        raise typer.Exit


@app.callback()
def _tagtalk(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            help="Show the version.",
            callback=_show_version,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Talk to time-series data in English or Korean. With no command, opens the web chat."""


def _hide_flag_types(command: Any) -> None:
    """Typer's help shows "<bool>" after a flag, as if it took a value."""
    for parameter in command.get_params(typer.Context(command, help_option_names=_HELP)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_flag_types(inner)


def main(arguments: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or (given[0].startswith("-") and given[0] not in [*_HELP, "--version"]):
        given.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has Korean or °
    try:
        command = typer.main.get_command(app)
        _hide_flag_types(command)
        command(given, prog_name="tagtalk")
    except TagtalkError as error:
        from tagtalk.cli.terminal import complain

        complain(error)
        sys.exit(2 if isinstance(error, UsageError | UnreadableFile) else 1)
