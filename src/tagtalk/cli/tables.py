"""`tagtalk tables`"""

from typing import Annotated

import typer


def tables(
    remove: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Delete this saved table. Repeat for several."),
    ] = None,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Show times in this zone: Asia/Seoul.")
    ] = None,
) -> None:
    """List the saved tables, or remove some."""
    from tagtalk.chat import Workspace
    from tagtalk.cli.answers import show_tables
    from tagtalk.cli.terminal import out, say

    with Workspace(tz=tz) as workspace:
        if remove:
            for name in remove:
                workspace.remove(name)
                say(out, f"Removed {name}.")
        elif workspace.is_demo:
            say(out, "No table is saved. To save one, run: tagtalk import FILE")
        else:
            show_tables(workspace.catalog, workspace.zone_of())
