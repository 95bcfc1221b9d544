"""The one way in. A route needs a login unless it is named here, so a new one starts out safe."""

import asyncio
import logging
import secrets
import time
from urllib.parse import quote

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagtalk.chat.access import Access
from tagtalk.domain.account import User
from tagtalk.domain.errors import TagtalkError
from tagtalk.web import logs
from tagtalk.web.failures import response_to
from tagtalk.web.limits import Busy, Limiter
from tagtalk.web.reach import Reach, is_proxied
from tagtalk.web.responses import Reply
from tagtalk.web.users import credential_of

LOGIN_ENDED, TOO_FAST, TRY_LATER = 4401, 4429, 1013  # why a WebSocket was closed
RECHECK_SECONDS = 3.0
_MOST_REMEMBERED = 10_000
_OPEN = {("GET", "/health"), ("GET", "/login"), ("POST", "/api/v1/session")}
_log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, access: Access, reach: Reach, limiter: Limiter) -> None:
        self._app, self._access, self._reach, self._limiter = app, access, reach, limiter
        self._threads = anyio.CapacityLimiter(4)  # its own, so that slow routes lock nobody out
        self._have_worked: set[int] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection, started = HTTPConnection(scope), time.monotonic()
        known = {"request": secrets.token_hex(8)}
        outer = logs.context.set(known)
        reply = Reply(scope, send, known["request"])
        try:
            if user := await self._admitted(connection):
                scope["user"], known["user"] = user, user.name
            if scope["type"] == "http":
                await self._app(scope, receive, reply.send)
            else:
                with self._limiter.open_socket(scope["user"].name):
                    checked = _Checked(self, connection, receive, reply)
                    await self._app(scope, checked.receive, reply.send)
        except Exception as error:
            await reply.refuse(_to_login(connection, error) or response_to(connection, error))
        finally:
            if not _is_open(scope) or reply.status >= 400 or scope.get("method") == "POST":
                _log.info("request", extra=_logged(connection, reply.status, started))
            logs.context.reset(outer)

    async def user_of(self, connection: HTTPConnection) -> User | None:
        """Read afresh each time, as `tagtalk user` changes it from another process."""
        return await anyio.to_thread.run_sync(self._user_of, connection, limiter=self._threads)

    def count(self, user: User) -> None:
        self._limiter.count_request(user.name)

    async def _admitted(self, connection: HTTPConnection) -> User | None:
        if reason := self._reach.refusal(connection):
            raise HTTPException(403, reason)
        if _is_open(connection.scope):
            if connection.scope["method"] == "POST":  # a login
                self._limiter.check_address(_address_of(connection))
                self._limiter.count_stranger(_address_of(connection))
            return None
        user = await self._identified(connection)
        if user is None:
            remedy = "Log in at /login, or send an API token: Authorization: Bearer TOKEN."
            raise HTTPException(
                401, f"This needs a login. {remedy}", {"WWW-Authenticate": "Bearer"}
            )
        if not user.name and is_proxied(connection):
            raise HTTPException(
                403, "A proxy lets others in, so Tagtalk needs accounts. Run: tagtalk user add NAME"
            )
        self.count(user)
        return user

    async def _identified(self, connection: HTTPConnection) -> User | None:
        """An address that keeps failing is refused before the store is read.

        A credential that has worked is exempt, as a whole plant may come from one address.
        """
        address, credential = _address_of(connection), hash(credential_of(connection))
        if credential not in self._have_worked:
            self._limiter.check_address(address)
        user = await self.user_of(connection)
        if len(self._have_worked) > _MOST_REMEMBERED:
            self._have_worked.clear()
        if user:
            self._have_worked.add(credential)
        else:
            self._have_worked.discard(credential)
            self._limiter.count_stranger(address)
        return user

    def _user_of(self, connection: HTTPConnection) -> User | None:
        credential = credential_of(connection)
        if credential and (user := self._access.credentials.holder(*credential)):
            return user
        needs_login = self._reach.is_shared or self._access.accounts.users()
        return None if needs_login else User("", is_admin=True)


class _Checked:
    """A WebSocket outlives its login, so the login is checked at each message, and between them."""

    def __init__(
        self, guard: Guard, connection: HTTPConnection, receive: Receive, reply: Reply
    ) -> None:
        self._guard, self._connection = guard, connection
        self._receive, self._reply = receive, reply

    async def receive(self) -> Message:
        coming = asyncio.ensure_future(self._receive())
        try:
            while True:
                has_come, _ = await asyncio.wait([coming], timeout=RECHECK_SECONDS)
                if has_come and coming.result()["type"] != "websocket.receive":
                    return coming.result()
                if code := await self._reason_to_close(is_counted=bool(has_come)):
                    await self._reply.send({"type": "websocket.close", "code": code})
                    return {"type": "websocket.disconnect", "code": code}
                if has_come:
                    return coming.result()
        finally:
            coming.cancel()

    async def _reason_to_close(self, is_counted: bool) -> int | None:
        user = self._connection.scope["user"]
        try:
            if is_counted:
                self._guard.count(user)
            return None if await self._guard.user_of(self._connection) == user else LOGIN_ENDED
        except TagtalkError as error:
            return TOO_FAST if isinstance(error, Busy) else TRY_LATER


def _address_of(connection: HTTPConnection) -> str | None:
    return connection.client and connection.client.host


def _is_open(scope: Scope) -> bool:
    """The page's own files are the same for everyone, and the login page needs them."""
    method, path = scope.get("method", "").replace("HEAD", "GET"), scope["path"]
    return (method, path) in _OPEN or (method == "GET" and path.startswith("/static/"))


def _to_login(connection: HTTPConnection, error: Exception) -> Response | None:
    """A person who follows a link is sent to log in, and then back."""
    scope = connection.scope
    is_a_visit = scope.get("method") == "GET" and "html" in connection.headers.get("accept", "")
    if not (is_a_visit and isinstance(error, HTTPException) and error.status_code == 401):
        return None
    wanted = b"?".join(filter(None, [quote(scope["path"]).encode(), scope["query_string"]]))
    return RedirectResponse("/login" if wanted == b"/" else f"/login?next={quote(wanted)}", 303)


def _logged(connection: HTTPConnection, status: int, started: float) -> dict[str, object]:
    return {
        "method": connection.scope.get("method", "WEBSOCKET"),
        "path": connection.scope["path"][:200],  # with no query, which holds what was searched for
        "status": status,
        "seconds": round(time.monotonic() - started, 3),
        "client": _address_of(connection),
    }
