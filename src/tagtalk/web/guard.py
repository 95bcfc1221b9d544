"""Keeps other sites out. There is no login, so only this computer's own page may be served."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_HEADERS = {
    # Plotly styles its drawings inline. Scripts are never inline, and nothing is fetched elsewhere.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # so that an upgrade never runs beside yesterday's scripts
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class OwnPageOnly:
    """Refuses a foreign Host or Origin, and adds the security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (reason := _refusal(Headers(scope=scope))):
            app = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)


def _refusal(headers: Headers) -> str | None:
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    # Another site can point its own name at 127.0.0.1, but the browser still sends that name.
    if not is_loopback(name):
        return "Tagtalk answers only at localhost or 127.0.0.1. Open it by one of those names."
    if headers.get("origin") not in (None, f"http://{host}"):
        return "Tagtalk accepts requests only from its own page."
    return None
