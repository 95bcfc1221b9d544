"""Downloading the embedded model from the page, while chats go on."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from tagtalk.chat import Workspace, models
from tagtalk.web.long_work import LongWork
from tagtalk.web.users import Admin, CurrentUser


class State(BaseModel):
    stage: Literal["absent", "ready"] | models.Stage
    fraction: float  # of this stage. While it is absent: what an earlier try has left
    download_bytes: int
    is_default: bool  # no model has been chosen, so chats use this one once it is ready
    error: str | None


def router(workspace: Workspace, model: str | None) -> APIRouter:
    routes = APIRouter(prefix="/local-model", tags=["settings"])
    download = LongWork[models.Stage](models.download)

    @routes.get("")
    def state(user: CurrentUser) -> State:
        """How far the embedded model has got on the server."""
        progress, local = download.progress, models.local_model()
        received = local.received_bytes / local.download_bytes
        stage, fraction = progress or ("ready" if local.is_downloaded else "absent", received)
        return State(
            stage=stage,
            fraction=fraction,
            download_bytes=local.download_bytes,
            is_default=not (model or workspace.store.setting("model", user.name)),
            error=download.error and workspace.without_paths(download.error, user.name),
        )

    @routes.post("/download", status_code=202)
    def start(user: Admin) -> State:
        """Starts the download, or goes on with it."""
        download.start("download", state(user).fraction)
        return state(user)

    @routes.delete("/download", status_code=202)
    def stop(user: Admin) -> State:
        """Pauses the download."""
        download.stop()
        return state(user)

    return routes
