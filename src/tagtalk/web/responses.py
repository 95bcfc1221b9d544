"""What every response has, whichever route or layer made it."""

from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Message, Scope, Send

from tagtalk.web.failures import refusal
from tagtalk.web.language import worded

HEADERS = {
    # Plotly styles its drawings inline. Scripts are never inline, and nothing is fetched elsewhere.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Reply:
    """Stands between the application and the client, for one request or WebSocket."""

    def __init__(self, scope: Scope, send: Send, request: str) -> None:
        self.status = 0
        self._scope, self._send, self._request = scope, send, request
        self._has_ended = False

    async def send(self, message: Message) -> None:
        if self._has_ended:
            return
        match message["type"]:
            case "http.response.start" if message["status"] == 413 and not self.status:
                await self.refuse(self._too_large())
                return
            case "http.response.start":
                self.status = message["status"]
                self._add_headers(message)
            case "websocket.accept":
                self.status = 101
            case "websocket.close":
                self._has_ended = True
        await self._send(message)

    async def refuse(self, response: Response) -> None:
        """If a response is under way it is left unfinished, which tells the client."""
        if self._has_ended:
            return
        if self.status == 101:
            with suppress(RuntimeError, OSError):  # the client may have gone
                await self.send({"type": "websocket.close", "code": 1011})
        elif not self.status:
            self.status, self._has_ended = response.status_code, True
            kind = "websocket.http" if self._scope["type"] == "websocket" else "http"
            start = {"status": self.status, "headers": response.raw_headers}
            await self._send(self._add_headers({"type": f"{kind}.response.start", **start}))
            await self._send({"type": f"{kind}.response.body", "body": response.body})

    def _add_headers(self, start: Message) -> Message:
        headers = MutableHeaders(scope=start)
        for name, value in HEADERS.items():
            headers.setdefault(name, value)
        # A script is checked each time, so that an upgrade never runs beside yesterday's. A user's
        # things are not kept at all, as the next person may use the same browser.
        is_code = self._scope["path"].startswith("/static/")
        headers.setdefault("Cache-Control", "no-cache" if is_code else "no-store")
        headers["X-Request-Id"] = self._request
        return start

    def _too_large(self) -> Response:
        """Starlette's own refusal names no limit."""
        most = self._scope[MAX_BODY_SIZE_SCOPE_KEY]
        size = f"{most / 1e9:g} GB" if most >= 1e9 else f"{most / 1e6:.3g} MB"
        is_data = self._scope["path"].startswith(("/api/v1/uploads", "/api/v1/import"))
        remedy = "For a larger file, run: tagtalk import FILE" if is_data else "Send less."
        detail = f"The request is larger than {size}, which is the limit. {remedy}"
        return refusal(413, worded(HTTPConnection(self._scope), detail))
