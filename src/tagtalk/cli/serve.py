"""`tagtalk serve`"""

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions


@flags.reads_files
def serve(
    options: "ImportOptions",
    data: flags.Data = None,
    source: flags.Source = None,
    model: flags.Model = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="A loopback address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8884,
    no_browser: Annotated[
        bool,
        typer.Option(
            "--no-browser", metavar=flags.NO_VALUE, help="Do not open the page in a browser."
        ),
    ] = False,
) -> None:
    """Open the web chat."""
    from tagtalk.cli.opening import opened
    from tagtalk.cli.terminal import out, say
    from tagtalk.web.server import listen, server_for, url_of

    with listen(host, port) as listener, opened(data, source, options) as workspace:
        workspace.chat(model)  # a --model that cannot work is refused here, not on the page
        # Being terminated is handled as Ctrl-C is, so that temporary files are deleted.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with server_for(workspace, model) as server, suppress(KeyboardInterrupt):
            say(out, f"Tagtalk is running at {url_of(listener)} (Ctrl-C stops it)")
            if not no_browser:
                threading.Thread(target=_open_browser, args=[url_of(listener)], daemon=True).start()
            server.run([listener])


def _open_browser(url: str) -> None:
    import webbrowser

    # With no screen, Python would start a text browser in the server's own terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        webbrowser.open(url)
