"""`tagtalk doctor`"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from tagtalk.chat.checkup import Check

_STYLES = {"ok": "", "warning": "yellow", "problem": "bold red"}


def doctor(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port that you will serve on.")
    ] = 8884,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a check.")] = False,
) -> None:
    """Check the set-up, and say how to mend what is wrong."""
    from tagtalk.cli.terminal import out, say

    states = []
    for check in _checks(port):
        states.append(check.state)
        if as_json:
            print(json.dumps(vars(check)), flush=True)
        else:
            say(out, f"{check.state:8} {check.topic:12} {check.message}", _STYLES[check.state])
    if "problem" in states:
        raise typer.Exit(1)


def _checks(port: int) -> Iterator["Check"]:
    from tagtalk.chat.checkup import Check, checks
    from tagtalk.web.server import listen

    yield from checks()
    try:
        listen("127.0.0.1", port).close()
    except UsageError as error:  # no fault if Tagtalk itself is running there
        yield Check("Port", "warning", str(error))
    else:
        yield Check("Port", "ok", f"{port} is free.")
