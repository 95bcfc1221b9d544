"""`tagtalk templates`: the user's own layouts for reports."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli.terminal import out, say
from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from tagtalk.chat.report_templates import UsersTemplates

templates = typer.Typer(no_args_is_help=True, help="Keep your own layouts for reports.")
Name = Annotated[str, typer.Argument(help="As it is said in a question.")]
User = Annotated[
    str | None,
    typer.Option(help="Whose templates, where there are accounts. [default: the administrator's]"),
]


@contextmanager
def _opened(user: str | None) -> Iterator["UsersTemplates"]:
    from tagtalk.chat import Workspace
    from tagtalk.chat.access import Access
    from tagtalk.chat.report_templates import UsersTemplates

    with Workspace() as workspace:
        accounts = Access(workspace).accounts
        owner = accounts.user(user).name if user else accounts.first_administrator()
        yield UsersTemplates(workspace.store, owner)


def _lacking(name: str) -> UsageError:
    return UsageError(f"There is no template called {name!r}. See `tagtalk templates list`.")


@templates.command()
def add(
    file: Annotated[Path, typer.Argument(help="HTML with Jinja in it.")],
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    user: User = None,
) -> None:
    """Check a template, and save it in the place of any with the same name."""
    from tagtalk.chat.report_templates import MOST_SOURCE_BYTES

    try:
        with file.open("rb") as opened:
            content = opened.read(MOST_SOURCE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read ({error.strerror}). Check the path.") from None
    name = name or file.name.partition(".")[0]
    with _opened(user) as own:
        own.add(name, content)
    say(out, f"Saved. Ask for “a report with the {name} template”.")


@templates.command("list")
def list_(user: User = None) -> None:
    """Name each template."""
    with _opened(user) as own:
        say(out, "\n".join(own.names()) or "There are none. See `tagtalk templates show`.")


@templates.command()
def show(name: Annotated[str | None, typer.Argument()] = None, user: User = None) -> None:
    """Print a template; with no name, one to start from."""
    from tagtalk.chat.report_templates import starter_template

    with _opened(user) as own:
        source = own.source(name) if name else starter_template()
    if source is None:
        raise _lacking(str(name))
    typer.echo(source.encode(), nl=False)


@templates.command()
def remove(name: Name, user: User = None) -> None:
    """Delete a template. The reports that were written with it stay."""
    with _opened(user) as own:
        if not own.remove(name):
            raise _lacking(name)
    say(out, f"Removed {name}.")
