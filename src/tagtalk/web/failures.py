"""What a client is told when something goes wrong. Every refusal has one shape."""

import errno
import logging
import os
import sqlite3
from collections.abc import Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from tagtalk.chat import Workspace
from tagtalk.chat.dashboards import NoSuchDashboard
from tagtalk.chat.history import NoSuchConversation, StillAnswering
from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.manuals import NoSuchManual
from tagtalk.web.language import worded
from tagtalk.web.limits import Busy

DISK_FULL = (
    "The server's disk is full, so this was not saved. What was saved before is safe. "
    "Free some space and try again."
)
_log = logging.getLogger(__name__)
_MOST_FAULTS_NAMED = 5
_STATUSES: dict[type[Exception], int] = {  # the first that fits
    NoSuchConversation: 404,
    NoSuchDashboard: 404,
    NoSuchManual: 404,
    StillAnswering: 409,
    Busy: 429,
    TagtalkError: 400,
    RequestValidationError: 400,
}
_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    429: "too_many",
    500: "internal",
    503: "unavailable",
    507: "disk_full",
}


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the remedy, to show to the user.")
    code: str = Field(
        description="The kind of refusal, for a program: " + ", ".join(_CODES.values())
    )


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    code = _CODES.get(status) or _CODES[status // 100 * 100]
    shown = detail.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    return JSONResponse(Refusal(detail=shown, code=code).model_dump(), status, headers)


def explain(error: Exception) -> str:
    if _is_disk_full(error):
        _log.warning("The disk is full")
        return DISK_FULL
    if isinstance(error, TagtalkError):
        return str(error)
    if isinstance(error, RequestValidationError):
        return " ".join(map(_fault, error.errors()[:_MOST_FAULTS_NAMED]))
    _log.error("Unexpected error", exc_info=error)
    return "Tagtalk met an error of its own. The server's log shows where."


def response_to(connection: HTTPConnection, error: Exception) -> JSONResponse:
    headers: Mapping[str, str] | None = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, str(error.detail), error.headers
    else:
        status, detail = _status_of(error), explain(error)
    if isinstance(error, Busy):
        headers = {"Retry-After": str(error.retry_after)}
    user = connection.scope.get("user")
    workspace: Workspace = connection.app.state.workspace
    detail = workspace.without_paths(detail, user and user.name)
    return refusal(status, worded(connection, detail), headers)


async def as_refusal(request: Request, error: Exception) -> JSONResponse:
    return response_to(request, error)


def _status_of(error: Exception) -> int:
    if _is_disk_full(error):
        return 507
    if isinstance(error.__cause__, sqlite3.Error):
        return 503
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def _fault(found: Mapping[str, object]) -> str:
    match found:
        case {"type": "json_invalid"}:
            return "The body is not valid JSON."
        case {"loc": ("body",)}:
            return "Send a JSON object as the body, with Content-Type: application/json."
        case {"loc": (*_, name)}:
            return f"{str(name)[:80]}: {found['msg']}."
    return f"{found['msg']}."


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if type(error).__name__ == "IOException":  # DuckDB's, which has the cause only in words
        return os.strerror(errno.ENOSPC) in str(error)
    return error is not None and _is_disk_full(error.__cause__ or error.__context__)
