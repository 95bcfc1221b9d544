"""The web application: which address serves what."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException as AnyHTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from tagtalk.chat import MOST_QUESTION_CHARACTERS, Workspace, plotly_js
from tagtalk.chat.access import Access
from tagtalk.chat.runs import Runs
from tagtalk.domain.errors import TagtalkError
from tagtalk.web import (
    account,
    artifacts,
    ask,
    conversation,
    dashboards,
    favourites,
    history,
    local_model,
    manuals,
    pages,
    report_templates,
    schedules,
    settings,
    tables,
    uploads,
)
from tagtalk.web.failures import Refusal, as_refusal, explain
from tagtalk.web.guard import Guard
from tagtalk.web.limits import MOST_BODY_BYTES, Limiter, Limits
from tagtalk.web.reach import Reach
from tagtalk.web.users import CurrentUser, User

API = "/api/v1"
_STATIC = Path(__file__).parent / "static"


class Description(BaseModel):
    version: str
    user: User
    zone: str
    saves_imports: bool
    most_upload_bytes: int
    most_question_characters: int
    limits: Limits


class _App(FastAPI):
    def __init__(self, access: Access, reach: Reach, limits: Limits) -> None:
        super().__init__(
            title="Tagtalk",
            summary="Ask time-series data questions in English or Korean.",
            version=version("tagtalk"),
            openapi_url=f"{API}/openapi.json",
            docs_url=None,  # these two pages load their scripts from the network
            redoc_url=None,
            max_body_size=MOST_BODY_BYTES,
            dependencies=[Depends(_refuse_a_large_body)],
            responses={"default": {"model": Refusal, "description": "A refusal"}},
        )
        self._access, self._reach = access, reach
        self.state.limiter = Limiter(limits)
        for kind in (TagtalkError, RequestValidationError, AnyHTTPException):
            self.add_exception_handler(kind, as_refusal)
        self.add_exception_handler(Exception, _leave_to_the_guard)

    def build_middleware_stack(self) -> ASGIApp:
        # Around FastAPI's own layers, which `add_middleware` would leave outside.
        return Guard(
            super().build_middleware_stack(), self._access, self._reach, self.state.limiter
        )

    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}


def create_app(
    workspace: Workspace, model: str | None, upload_folder: Path, reach: Reach, limits: Limits
) -> FastAPI:
    workspace.is_served = True
    # Windows' registry may call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    access, runs = Access(workspace), Runs(workspace, model, explain)
    app = _App(access, reach, limits)
    app.state.workspace = workspace
    app.include_router(_own_routes(workspace, limits))
    app.include_router(pages.router(access))
    app.include_router(account.router(access))
    app.include_router(ask.router(workspace, runs), prefix=API)
    app.include_router(conversation.router(workspace, runs), prefix=API)
    app.include_router(history.router(workspace, runs), prefix=API)
    app.include_router(favourites.router(workspace), prefix=API)
    app.include_router(local_model.router(workspace, model), prefix=API)
    app.include_router(tables.router(workspace), prefix=API)
    app.include_router(uploads.router(workspace, upload_folder, limits), prefix=API)
    for feature in (artifacts, dashboards, manuals, report_templates, schedules):
        app.include_router(feature.router(workspace))
    app.include_router(settings.router(workspace, model))
    # Mounted, not routed, because StaticFiles tells a browser when its copy is still good.
    app.mount("/static/plotly", StaticFiles(directory=plotly_js().parent))
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def _own_routes(workspace: Workspace, limits: Limits) -> APIRouter:
    routes, release = APIRouter(tags=["server"]), version("tagtalk")

    @routes.head("/health", include_in_schema=False)  # as some monitors ask
    @routes.get("/health", openapi_extra={"security": []})
    async def health() -> dict[str, bool]:
        """Answers {"ok": true}, with no login."""
        return {"ok": True}

    @routes.get(f"{API}/workspace")
    def describe(user: CurrentUser) -> Description:
        """The server, its limits, and who is asking."""
        return Description(
            version=release,
            user=user,
            zone=workspace.zone_of(user.name).key,
            saves_imports=workspace.saves_imports,
            most_upload_bytes=limits.upload_bytes,
            most_question_characters=MOST_QUESTION_CHARACTERS,
            limits=limits,
        )

    return routes


async def _leave_to_the_guard(request: Request, error: Exception) -> NoReturn:
    raise error


async def _refuse_a_large_body(connection: HTTPConnection) -> None:
    """A route that reads no body would else do its work first, and be refused afterwards."""
    most = connection.scope.get(MAX_BODY_SIZE_SCOPE_KEY)
    if most and int(connection.headers.get("content-length", 0)) > most:
        raise HTTPException(413)
