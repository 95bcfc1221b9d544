"""`tagtalk sources`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags
from tagtalk.domain.plurals import counted

if TYPE_CHECKING:
    from tagtalk.chat.connections import ConnectionReport, Connections

sources = typer.Typer(no_args_is_help=True, help="Save connections to databases, and try them.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What to call the connection.")]
Tables = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Use only this table. Repeat for several."),
]
Roles = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=ROLE",
        help="time, tag, label, name, value, unit, quality, description or ignored. COLUMN may be "
        "TABLE.COLUMN.",
    ),
]
_MOST_COLUMNS_SHOWN = 8  # of each role


@sources.command()
def add(
    name: Name,
    url: Annotated[str, typer.Argument(metavar="URL", help="postgresql://USER@HOST/NAME, say.")],
    table: Tables = None,
    role: Roles = None,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of times that have no offset.")
    ] = None,
) -> None:
    """Save a connection, or change the one of this name. A password is asked for if needed."""
    import os

    from tagtalk.chat.databases import PASSWORD_VARIABLE
    from tagtalk.domain.connection import Connection
    from tagtalk.domain.errors import LoginRefused

    roles = flags.roles_in(role)
    with _connections() as connections:

        def save(password: str) -> "ConnectionReport":
            return connections.add(name, url, password, tables=table or (), roles=roles, zone=tz)

        try:
            has_one = Connection.parse(url).password
            report = save("" if has_one else os.environ.get(PASSWORD_VARIABLE, ""))
        except LoginRefused:
            if not sys.stdin.isatty():
                raise
            report = save(typer.prompt("Password", hide_input=True))
    _show(report, f"Saved {name}. ")


@sources.command("list")
def list_saved() -> None:
    """List the saved connections."""
    from tagtalk.cli.terminal import out, say

    with _connections() as connections:
        saved = connections.saved()
    for one in saved:
        corrections = [f"--table {table}" for table in one.tables]
        corrections += [f"--role {column}={role}" for column, role in one.roles.items()]
        corrections += [f"--tz {one.zone}"] if one.zone else []
        say(out, " ".join([f"{one.name}: {one.address}", *corrections]))
    if not saved:
        say(out, "No connection is saved. To save one, run: tagtalk sources add NAME URL")


@sources.command()
def test(source: Annotated[str, typer.Argument(metavar="NAME|URL")]) -> None:
    """Try a connection, and show what each column is taken for."""
    from tagtalk.domain.connection import is_url

    with _connections() as connections:
        report = connections.test(url=source) if is_url(source) else connections.test(source)
    _show(report)


@sources.command()
def correct(name: Name, table: Tables = None, role: Roles = None) -> None:
    """Replace a connection's choice of tables and roles. With neither, work them out again."""
    with _connections() as connections:
        report = connections.correct(name, tables=table or (), roles=flags.roles_in(role))
    _show(report)


@sources.command()
def remove(name: Name) -> None:
    """Forget a connection and its password. The database is not touched."""
    from tagtalk.cli.terminal import out, say

    with _connections() as connections:
        connections.remove(name)
    say(out, f"Removed {name}.")


@contextmanager
def _connections() -> "Iterator[Connections]":
    from tagtalk.chat import Workspace
    from tagtalk.chat.connections import Connections

    with Workspace() as workspace:
        yield Connections(workspace)


def _show(report: "ConnectionReport", lead: str = "") -> None:
    from tagtalk.cli.terminal import out, say

    say(out, lead + report.message, "" if report.state == "ok" else "red")
    for table in report.tables:
        if table.problem:
            say(out, f"\n{table.name} is left out. {table.problem}", "dim")
            continue
        period = f", {table.first} to {table.last}" if table.first else ""
        size = f"{counted(table.rows, 'row')}, {counted(table.tags, 'tag')}"
        say(out, f"\n{table.name}: {size}{period}", "bold")
        for role in dict.fromkeys(column.role for column in table.columns):
            names = [column.name for column in table.columns if column.role == role]
            more = len(names) - _MOST_COLUMNS_SHOWN
            rest = f" and {more} more" if more > 0 else ""
            say(out, f"  {role}: {', '.join(names[:_MOST_COLUMNS_SHOWN])}{rest}")
        if table.advice:
            say(out, f"  {table.advice}", "yellow")
    if report.state != "ok":
        raise typer.Exit(1)
