"""Downloading the embedded model from the page, while chats go on."""

import threading
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from tagtalk.chat import Workspace, models
from tagtalk.domain.errors import Stopped
from tagtalk.web.failures import explain
from tagtalk.web.users import Admin, CurrentUser


class State(BaseModel):
    stage: Literal["absent", "ready"] | models.Stage
    fraction: float  # of this stage. While it is absent: what an earlier try has left
    download_bytes: int
    is_default: bool  # no model has been chosen, so chats use this one once it is ready
    error: str | None


class _Download:
    """It belongs to the server, so it outlasts the page that started it."""

    def __init__(self) -> None:
        self.progress: tuple[models.Stage, float] | None = None
        self.error: str | None = None
        self._lock = threading.Lock()
        self._stop = threading.Event()

    def start(self, fraction: float) -> None:
        with self._lock:
            self._stop.clear()
            if self.progress is None:
                self.progress, self.error = ("download", fraction), None
                threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _run(self) -> None:
        try:
            models.download(self._advance)
        except Stopped:
            pass
        except Exception as error:
            self.error = explain(error)
        finally:
            self.progress = None

    def _advance(self, stage: models.Stage, fraction: float) -> None:
        if self._stop.is_set():
            raise Stopped
        self.progress = stage, fraction


def router(workspace: Workspace, model: str | None) -> APIRouter:
    routes, download = APIRouter(prefix="/local-model", tags=["settings"]), _Download()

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
        download.start(state(user).fraction)
        return state(user)

    @routes.delete("/download", status_code=202)
    def stop(user: Admin) -> State:
        """Pauses the download."""
        download.stop()
        return state(user)

    return routes
