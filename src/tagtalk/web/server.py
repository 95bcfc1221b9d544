"""Runs the web application on an address of this computer."""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from tagtalk.chat import Workspace
from tagtalk.domain.errors import UsageError
from tagtalk.web.app import create_app
from tagtalk.web.guard import is_loopback

_MOST_COMMAND_BYTES = 1_000_000


def listen(host: str, port: int) -> socket.socket:
    """Take the port at once, so that a refusal comes before any slow import. 0 takes a free one."""
    if not is_loopback(host):
        raise UsageError(
            f"Tagtalk has no login, so it will not listen on {host}, where others could read your "
            "data. Use --host 127.0.0.1. From another computer, reach it through a tunnel: "
            f"ssh -L {port}:127.0.0.1:{port} THIS_COMPUTER"
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(
                f"Port {port} is already in use, perhaps by another Tagtalk: try "
                f"{_url(host, port)}. Stop that program, or choose another port with --port."
            ) from None
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise UsageError(
            f"Cannot listen on {_url(host, port)}: {cause}. Choose another --host or --port."
        ) from None


def url_of(listener: socket.socket) -> str:
    return _url(*listener.getsockname()[:2])


@contextmanager
def server_for(workspace: Workspace, model: str | None) -> Iterator[uvicorn.Server]:
    """Call `.run([listener])` on it. Uploads that were never imported are deleted at the end."""
    with TemporaryDirectory(prefix="tagtalk-uploads-", ignore_cleanup_errors=True) as folder:
        yield uvicorn.Server(
            uvicorn.Config(
                create_app(workspace, model, Path(folder)),
                log_level="warning",
                lifespan="off",
                proxy_headers=False,
                ws_max_size=_MOST_COMMAND_BYTES,
                ws_per_message_deflate=False,  # on loopback it only costs time
                timeout_graceful_shutdown=3,
            )
        )


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
