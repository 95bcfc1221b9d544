"""`tagtalk serve`"""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions

_TEAM = "Serving a team"


@flags.reads_files
def serve(
    options: "ImportOptions",
    data: flags.Data = None,
    source: flags.Source = None,
    model: flags.Model = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. All but loopback need accounts."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8884,
    no_browser: Annotated[
        bool,
        typer.Option("--no-browser", help="Do not open the page in a browser."),
    ] = False,
    url: Annotated[
        list[str] | None,
        typer.Option(
            "--url",
            metavar="URL",
            help="The address that users type, if a proxy or another name leads here.",
            rich_help_panel=_TEAM,
        ),
    ] = None,
    tls_cert: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Serve HTTPS with this PEM file.", rich_help_panel=_TEAM),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The certificate's private key.", rich_help_panel=_TEAM),
    ] = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=N", help="Change a limit: runs-per-user=16.", rich_help_panel=_TEAM
        ),
    ] = None,
    log: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Where the log goes; - is standard error. By default, logs/ in TAGTALK_HOME.",
            rich_help_panel=_TEAM,
        ),
    ] = None,
    log_text: Annotated[
        bool,
        typer.Option(
            "--log-text",
            help="Log the messages of unexpected errors too, which may quote questions and data.",
            rich_help_panel=_TEAM,
        ),
    ] = False,
) -> None:
    """Open the web chat."""
    from tagtalk.chat import Workspace
    from tagtalk.cli.opening import opened
    from tagtalk.cli.terminal import aside, out, say
    from tagtalk.web.limits import Limits
    from tagtalk.web.logs import logging_to
    from tagtalk.web.reach import Reach
    from tagtalk.web.server import Serving, listen, server_for, url_of

    reach = Reach.of(host, url or ())
    serving = Serving(reach, Limits.from_settings(limit or ()), tls_cert, tls_key)
    with Workspace(tz="UTC") as saved:
        serving.check(saved)
        log_file = None if log == "-" else Path(log or saved.home / "logs" / "server.log")
    with (
        listen(host, port) as listener,
        logging_to(log_file, log_text),
        opened(data, source, options) as workspace,
    ):
        if model:
            workspace.chat(model)  # one that cannot work is refused here, not on the page
        # Being terminated is handled as Ctrl-C is, so that temporary files are deleted.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # The event loop gives up Python's lock at each system call, and then waits this long for a
        # thread that is computing. At the usual 5 ms, a forecast slows every other request.
        sys.setswitchinterval(0.0005)
        address = url_of(listener, is_encrypted=bool(tls_cert))
        with server_for(workspace, model, serving) as server, suppress(KeyboardInterrupt):
            say(out, f"Tagtalk is running at {address} (Ctrl-C stops it)")
            if reach.is_shared and not tls_cert and not reach.has_encrypting_proxy:
                remedy = "Add --tls-cert and --tls-key, or put an HTTPS proxy in front."
                say(aside, f"Passwords and data cross the network unencrypted. {remedy}", "yellow")
            if not no_browser:
                shown = next(iter(reach.origins), address)
                threading.Thread(target=_open_browser, args=[shown], daemon=True).start()
            server.run([listener])


def _open_browser(url: str) -> None:
    import webbrowser

    # With no screen, Python would start a text browser in the server's own terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        webbrowser.open(url)
