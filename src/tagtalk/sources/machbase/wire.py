"""One HTTP exchange, which another thread can break off.

This uses the standard library, whose socket can be shut while it waits. Neo cancels a query when
its connection closes. No redirect is followed, so a secret goes nowhere but to the given address.
"""

import http.client
import json
import socket
import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import Stopped
from tagtalk.sources import failures
from tagtalk.sources.server.engine import cancelling

PORT = 5654
LONGEST_WAIT = 600  # seconds
MOST_BYTES = 256_000_000


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes

    def json(self) -> dict[str, Any]:
        """Empty if the body is no JSON object."""
        try:
            found = json.loads(self.body)
        except (ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}

    @property
    def reason(self) -> str:
        return str(self.json().get("reason") or f"HTTP status {self.status}")


def base_url(connection: Connection) -> str:
    host = f"[{connection.host}]" if ":" in connection.host else connection.host or "127.0.0.1"
    return f"{'https' if connection.scheme == 'machbases' else 'http'}://{host}:{_port(connection)}"


def exchange(
    connection: Connection,
    method: str,
    path: str,
    body: bytes | None,
    headers: Mapping[str, str],
    stop: threading.Event | None = None,
) -> Reply:
    is_secure = connection.scheme == "machbases"
    kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
    stop = stop or threading.Event()
    try:
        host = connection.host or "127.0.0.1"
        with closing(kind(host, _port(connection), timeout=failures.CONNECT_SECONDS)) as line:
            line.connect()
            line.sock.settimeout(LONGEST_WAIT)
            with cancelling(stop, partial(line.sock.shutdown, socket.SHUT_RDWR)):
                line.request(method, path, body, dict(headers))
                response = line.getresponse()
                reply = Reply(response.status, response.read(MOST_BYTES + 1))
                if len(reply.body) > MOST_BYTES:
                    raise failures.failed(connection, f"its reply is over {MOST_BYTES:,} bytes")
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
    except (OSError, http.client.HTTPException, UnicodeError) as error:
        if stop.is_set():
            raise Stopped("Stopped.") from None
        raise failures.lost(connection, getattr(error, "strerror", None) or error) from None
    if stop.is_set():
        raise Stopped("Stopped.")
    if reply.status in (502, 503, 504):
        raise failures.lost(connection, reply.reason)
    return reply


def _port(connection: Connection) -> int:
    return connection.port or PORT
