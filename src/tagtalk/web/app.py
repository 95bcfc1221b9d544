"""The web application: which address serves what."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tagtalk.chat import MOST_QUESTION_CHARACTERS, Workspace, plotly_js
from tagtalk.domain.errors import TagtalkError
from tagtalk.web import (
    conversation,
    dashboards,
    local_model,
    manuals,
    reports,
    schedules,
    settings,
    tables,
    uploads,
)
from tagtalk.web.failures import as_bad_request
from tagtalk.web.guard import OwnPageOnly
from tagtalk.web.users import CurrentUser

API = "/api/v1"
_STATIC = Path(__file__).parent / "static"
# An artifact runs its own inline scripts, so it is shut off from the page and from the network.
_ARTIFACT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'"
)


def create_app(workspace: Workspace, model: str | None, upload_folder: Path) -> FastAPI:
    workspace.is_served = True
    # Windows' registry may call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(openapi_url=None)
    app.add_middleware(OwnPageOnly)
    app.add_exception_handler(TagtalkError, as_bad_request)
    app.add_exception_handler(RequestValidationError, as_bad_request)
    app.include_router(conversation.router(workspace, model), prefix=API)
    app.include_router(local_model.router(workspace, model), prefix=API)
    app.include_router(tables.router(workspace), prefix=API)
    app.include_router(uploads.router(workspace, upload_folder), prefix=API)
    for feature in (dashboards, manuals, reports, schedules, settings):
        app.include_router(feature.router(workspace))

    @app.get("/health")
    async def health() -> dict[str, bool]:
        return {"ok": True}

    @app.get(f"{API}/workspace")
    def describe() -> dict[str, str | bool | int]:
        return {
            "version": version("tagtalk"),
            "zone": workspace.zone.key,
            "saves_imports": workspace.saves_imports,
            "most_upload_bytes": uploads.MOST_UPLOAD_BYTES,
            "most_question_characters": MOST_QUESTION_CHARACTERS,
        }

    @app.get(f"{API}/artifacts/{{artifact}}")
    def open_artifact(artifact: str, user: CurrentUser) -> FileResponse:
        path = workspace.desk(user.name).artifacts.path(artifact)
        if path is None:
            raise HTTPException(404, "That chart is no longer here. Ask for it again.")
        return FileResponse(path, headers={"Content-Security-Policy": _ARTIFACT_POLICY})

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    # Mounted, not routed, because StaticFiles tells a browser when its copy is still good.
    app.mount("/static/plotly", StaticFiles(directory=plotly_js().parent))
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
