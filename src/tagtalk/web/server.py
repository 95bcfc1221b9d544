"""Runs the web application on an address of this computer."""

import errno
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from tagtalk.chat import Workspace
from tagtalk.chat.access import Access
from tagtalk.domain.errors import UsageError
from tagtalk.web.app import create_app
from tagtalk.web.limits import MOST_BODY_BYTES, Limits
from tagtalk.web.reach import Reach


@dataclass(frozen=True)
class Serving:
    reach: Reach = field(default_factory=Reach)
    limits: Limits = field(default_factory=Limits)
    certificate: Path | None = None
    key: Path | None = None  # unless it is in the certificate's file

    def check(self, workspace: Workspace) -> None:
        """Refuse what is unsafe or cannot work, before anything listens."""
        if not Access(workspace).accounts.users() and self.reach.is_shared:
            where = next(iter(self.reach.origins), self.reach.host)
            raise UsageError(
                f"There are no accounts, and with no login others could read your data at {where}. "
                "First run: tagtalk user add NAME"
            )
        if self.certificate is None:
            if self.key:
                raise UsageError("--tls-key needs its certificate, as --tls-cert FILE.")
            return
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, "")
        except OSError as error:
            cause = "they do not make a pair" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(
                f"The certificate {self.certificate} and its key cannot be used: {cause}. Give "
                "--tls-cert and --tls-key as PEM files, the key with no passphrase."
            ) from None


def listen(host: str, port: int) -> socket.socket:
    """Take the port at once, so that a refusal comes before any slow import. 0 takes a free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(
                f"Port {port} is already in use, perhaps by another Tagtalk: try "
                f"{_url(host, port)}. Stop that program, or choose another port with --port."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(
            f"Cannot listen on {_url(host, port)}: {cause}. Choose another --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it a small reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket, is_encrypted: bool = False) -> str:
    host, port = listener.getsockname()[:2]
    is_everywhere = host in ("0.0.0.0", "::")  # which no browser opens
    url = _url(socket.gethostname().lower() if is_everywhere else host, port)
    return url.replace("http", "https", 1) if is_encrypted else url


@contextmanager
def server_for(
    workspace: Workspace, model: str | None, serving: Serving | None = None
) -> Iterator[uvicorn.Server]:
    """Call `.run([listener])` on it. Uploads that were never imported are deleted at the end."""
    serving = serving or Serving()
    with TemporaryDirectory(dir=workspace.scratch, ignore_cleanup_errors=True) as folder:
        yield uvicorn.Server(
            uvicorn.Config(
                create_app(workspace, model, Path(folder), serving.reach, serving.limits),
                lifespan="on",
                log_config=None,
                log_level="warning",
                access_log=False,
                server_header=False,
                proxy_headers=bool(serving.reach.origins),  # believed from loopback alone
                ssl_certfile=serving.certificate,
                ssl_keyfile=serving.key,
                ws_max_size=MOST_BODY_BYTES,
                ws_per_message_deflate=False,  # on a local network it only costs time
                timeout_graceful_shutdown=3,
            )
        )


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
