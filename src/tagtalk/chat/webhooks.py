"""Sends results to the address that a user has set. Nothing in a chat can set or change it."""

import http.client
import json
import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from urllib.parse import SplitResult, quote, urlsplit

from tagtalk.analyst.desk import Desk
from tagtalk.domain.errors import UsageError
from tagtalk.store.webhooks import save_webhook, webhook_of

MOST_SECONDS = 10
MOST_CHARACTERS = 2000
TOO_LARGE = 413


class Undelivered(UsageError):
    """The message never holds the address."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status >= 500 or self.status in (408, 429)


def webhook(desk: Desk) -> str | None:
    """Only its scheme and host, for showing: the rest is often the key to a channel."""
    url = webhook_of(desk.store, desk.owner)
    return f"{(parts := urlsplit(url)).scheme}://{parts.netloc}/…" if url else None


def set_webhook(desk: Desk, url: str | None, user: str | None = None) -> None:
    """The desk's owner sets their own, or another `user`'s. With no `url`, it is removed."""
    url, owner = (url or "").strip(), desk.owner if user is None else user
    if not desk.is_admin and (url or owner != desk.owner):
        raise UsageError("Only an administrator can set a webhook's address. Ask one.")
    if url:
        _parts(url)
    save_webhook(desk.store, owner, url)


def try_webhook(desk: Desk) -> None:
    """Sends a test message to the saved address. Raises Undelivered, which says what went wrong."""
    if not (url := webhook_of(desk.store, desk.owner)):
        raise UsageError("No webhook is set. Save its address first.")
    post(url, {"id": "test", "kind": "test", "text": "A test message from Tagtalk."})


def _parts(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = len(url) <= MOST_CHARACTERS and url.isprintable() and " " not in url
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            if parts.username or parts.password:
                raise UsageError(
                    "A webhook's address cannot hold a login. Put a token in its path."
                )
            return parts
    raise UsageError(
        "A webhook's address must start with http:// or https://, name a host, hold no spaces, "
        f"and have at most {MOST_CHARACTERS:,} characters."
    )


def post(url: str, message: Mapping[str, object]) -> None:
    """With http.client, which follows no redirect and writes no address to a log."""
    parts = _parts(url)
    path = quote(f"{parts.path or '/'}{'?' * bool(parts.query)}{parts.query}", "%/?&=:@+,;!$'()*[]")
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection, is_late = kind(parts.netloc, timeout=MOST_SECONDS), threading.Event()

    def give_up() -> None:  # the socket's own limit is on each read, which a trickle would outlast
        is_late.set()
        with suppress(OSError, AttributeError):
            connection.sock.shutdown(socket.SHUT_RDWR)

    deadline = threading.Timer(MOST_SECONDS, give_up)
    deadline.start()
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "Tagtalk"}
    try:
        with closing(connection):
            connection.request("POST", path, json.dumps(message).encode(), headers)
            status = connection.getresponse().status
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Undelivered(_why(error, is_late.is_set())) from None
    finally:
        deadline.cancel()
    if 300 <= status < 400:
        raise Undelivered(f"The webhook redirects ({status}). Set its final address.", status)
    if not 200 <= status < 300:
        raise Undelivered(f"The webhook answered with status {status}. Check its address.", status)


def _why(error: Exception, is_late: bool) -> str:
    if is_late or isinstance(error, TimeoutError):
        return f"The webhook did not answer within {MOST_SECONDS} seconds."
    if isinstance(error, ssl.SSLError):
        return "The webhook's certificate or TLS set-up was not accepted. Check its address."
    cause = error.strerror if isinstance(error, OSError) and error.strerror else "no HTTP answer"
    return f"The webhook could not be reached ({cause}). Check its address."
