"""`tagtalk machbase package`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

machbase = typer.Typer(help="Work with Machbase Neo.", no_args_is_help=True)


@machbase.command()
def package(
    folder: Annotated[
        Path | None, typer.Argument(help="Where to write it. By default, a folder of its name.")
    ] = None,
    name: Annotated[str, typer.Option(help="Its name in Neo.")] = "neo-pkg-tagtalk",
    python: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="The Python with Tagtalk on Neo's host. By default, this."
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A saved connection, or a URL with no password in it."),
    ] = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. All but loopback need accounts."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=1, max=65535, help="Its port.")] = 8884,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The address that users type, if it is another."),
    ] = None,
) -> None:
    """Write the package by which Neo's side panel installs and uninstalls the chat."""
    from tagtalk.chat.neo_package import Package
    from tagtalk.cli.terminal import aside, out, say
    from tagtalk.web.reach import Reach

    reach, folder = Reach.of(host, [url] if url else []), folder or Path(name)
    origin = next(iter(reach.origins), None)
    made = Package(name, python or sys.executable, host, port, reach.is_shared, source, origin)
    made.write(folder)
    say(out, f"Wrote {folder}")
    say(aside, f"Copy it to public/{name} in Neo's folder of files. Then, in Neo's shell, run:")
    say(aside, f"  pkg run -C {made.place} install")
    if reach.is_shared:
        say(aside, "It will not start without accounts. As Neo's user, run: tagtalk user add NAME")
