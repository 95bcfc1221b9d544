"""`tagtalk user`: who may log in to the web chat."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from tagtalk.chat.access import Access

user = typer.Typer(help="Manage who may log in to the web chat.", no_args_is_help=True)
token = typer.Typer(help="Manage a user's API tokens.", no_args_is_help=True)
user.add_typer(token, name="token")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The user's name.")]


@user.command()
def add(
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="Make an administrator.")] = False,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    with _access() as access:
        is_first = not access.accounts.users()
        added = access.accounts.add(access.accounts.free_name(name), _new_password(), admin)
    _say(f"Added {added.name}{', an administrator' if added.is_admin else ''}.")
    if is_first:
        _say(f"The web chat now asks for a login. What was saved so far belongs to {added.name}.")


@user.command("list")
def list_users() -> None:
    """List the users and their roles."""
    with _access() as access:
        users = access.accounts.users()
    for one in users:
        _say(f"{one.name}  {'admin' if one.is_admin else 'member'}")
    if not users:
        _say("There are no accounts. To make one, run: tagtalk user add NAME")


@user.command()
def remove(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove a user, and delete what they had not shared."""
    with _access() as access:
        name = access.accounts.user(name).name
        if not yes and sys.stdin.isatty():
            is_last = len(access.accounts.users()) == 1
            loss = "the need to log in" if is_last else "their conversations, keys, jobs and files"
            typer.confirm(f"Remove {name}, and with them {loss}?", abort=True)
        heir = access.remove_user(name)
    if heir:
        _say(f"Removed {name}. What they had shared now belongs to {heir}.")
    else:
        _say(f"Removed {name}, the last user. Their things are kept, with no login, on loopback.")


@user.command()
def password(name: Name) -> None:
    """Give a user a new password, which logs them out everywhere."""
    with _access() as access:
        name = access.accounts.user(name).name
        access.accounts.set_password(name, _new_password())
    _say(f"{name} has a new password, and is logged out everywhere. Their API tokens still work.")


@user.command()
def role(
    name: Name, role: Annotated[Literal["admin", "member"], typer.Argument(metavar="ROLE")]
) -> None:
    """Make a user an admin or a member."""
    with _access() as access:
        access.accounts.set_admin(name, role == "admin")
    _say(f"{name} is now {'an administrator' if role == 'admin' else 'a member'}.")


@token.command("add")
def add_token(
    name: Name,
    label: Annotated[str, typer.Option(metavar="TEXT", help="What the token is for.")] = "",
) -> None:
    """Make a token, and print its secret this once."""
    from tagtalk.cli.terminal import aside, say

    with _access() as access:
        made, secret = access.credentials.add_token(access.accounts.user(name).name, label)
    say(aside, f"Token {made.id}. Copy its secret now, as it cannot be shown again:")
    _say(secret)


@token.command("list")
def list_tokens(name: Name) -> None:
    """List a user's tokens."""
    with _access() as access:
        tokens = access.credentials.tokens(access.accounts.user(name).name)
    for one in tokens:
        used = f"used {one.last_used:%Y-%m-%d}" if one.last_used else "never used"
        _say(f"{one.id}  made {one.created:%Y-%m-%d}  {used:15}  {one.label}".rstrip())
    if not tokens:
        _say(f"{name} has no token. To make one, run: tagtalk user token add {name}")


@token.command()
def revoke(
    name: Name, token_id: Annotated[str, typer.Argument(metavar="ID", help="As it is listed.")]
) -> None:
    """Make a token useless, at once."""
    with _access() as access:
        if not access.credentials.revoke_token(access.accounts.user(name).name, token_id):
            raise UsageError(
                f"{name} has no token with that id. To see the ids, run: "
                f"tagtalk user token list {name}"
            )
    _say(f"Revoked {token_id}.")


@contextmanager
def _access() -> Iterator["Access"]:
    from tagtalk.chat import Workspace
    from tagtalk.chat.access import Access

    with Workspace(tz="UTC") as workspace:
        yield Access(workspace)


def _new_password() -> str:
    """Never an argument, which other users of the computer and the shell's history would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    first = getpass.getpass("Password: ")
    if getpass.getpass("The same again: ") != first:
        raise UsageError("The two passwords differ, and nothing was changed. Try again.")
    return first


def _say(text: str) -> None:
    from tagtalk.cli.terminal import out, say

    say(out, text)
