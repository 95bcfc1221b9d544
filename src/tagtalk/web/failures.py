"""What the page is told when something goes wrong."""

import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from tagtalk.domain.errors import TagtalkError

_log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    if isinstance(error, TagtalkError):
        return str(error)
    if isinstance(error, RequestValidationError):
        return " ".join(f"{found['loc'][-1]}: {found['msg']}." for found in error.errors())
    _log.error("Unexpected error", exc_info=error)
    return "Tagtalk met an error of its own. The terminal that runs it shows the details."


async def as_bad_request(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": explain(error)}, 400)
