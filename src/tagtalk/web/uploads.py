"""Importing a file: in one request, or sent once, previewed as often as needed, then imported."""

import asyncio
import re
import secrets
import shutil
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from fastapi.types import DecoratedCallable
from pydantic import BaseModel, Field, field_validator
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from tagtalk.chat import Workspace
from tagtalk.domain.errors import Stopped
from tagtalk.domain.imports import ImportOptions, ImportPreview, ImportReport
from tagtalk.web import events
from tagtalk.web.failures import explain
from tagtalk.web.limits import Limits, run_place
from tagtalk.web.users import Admin, User

MOST_WAITING_UPLOADS = 8  # a closed tab leaves its file behind; the user's oldest then makes room
_LONGEST_NAME = 200  # bytes, within every file system's limit
_PROGRESS_SECONDS = 0.1
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class FileToImport(ImportOptions):
    name: str = Field(description="The file's name, which tells its format and names the table.")

    @field_validator("roles", mode="before")
    @classmethod
    def _from_json(cls, roles: object) -> object:
        return from_json(roles) if isinstance(roles, str) else roles


def router(workspace: Workspace, folder: Path, limits: Limits) -> APIRouter:
    routes, limited = APIRouter(tags=["importing"]), [Depends(run_place)]
    waiting: dict[str, dict[str, Path]] = defaultdict(dict)  # by user, then by id

    def file_route(path: str) -> Callable[[DecoratedCallable], DecoratedCallable]:
        return routes.post(
            path,
            status_code=201,
            max_body_size=limits.upload_bytes,
            dependencies=limited,
            openapi_extra=FILE_BODY,
        )

    def find(upload: str, user: User) -> Path:
        if upload not in waiting[user.name]:
            raise HTTPException(404, "That upload is no longer here. Add the file again.")
        return waiting[user.name][upload]

    @file_route("/imports")
    async def import_file(
        request: Request, user: Admin, file: Annotated[FileToImport, Query()]
    ) -> list[ImportReport]:
        """Imports the file in the body, appending to a table of the same name."""
        options = ImportOptions(**file.model_dump(exclude={"name"}))
        path = await save_body(request, folder, file.name)
        try:
            return await anyio.to_thread.run_sync(workspace.add, path, options)
        finally:
            await _delete(path)

    @file_route("/uploads")
    async def upload_file(request: Request, user: Admin, name: str) -> dict[str, str]:
        """Keeps the file in the body for a preview, and gives its `id`."""
        path, own = await save_body(request, folder, name), waiting[user.name]
        own[path.parent.name] = path
        if len(own) > MOST_WAITING_UPLOADS:
            await _delete(own.pop(next(iter(own))))
        return {"id": path.parent.name}

    @routes.delete("/uploads/{upload}", status_code=204)
    async def discard_upload(upload: str, user: Admin) -> None:
        """Deletes the upload. A table that was imported from it stays."""
        if path := waiting[user.name].pop(upload, None):
            await _delete(path)

    @routes.post("/uploads/{upload}/preview", dependencies=limited)
    def preview_upload(upload: str, options: ImportOptions, user: Admin) -> ImportPreview:
        """How the file reads with these options. Send {} to have them worked out."""
        return workspace.preview(find(upload, user), options)

    @routes.post("/uploads/{upload}/import", dependencies=limited)
    def import_upload(upload: str, options: ImportOptions, user: Admin) -> StreamingResponse:
        """One event a line: `progress`, then `imported` or `error`. Hanging up stops it."""
        lines = _import_lines(workspace, find(upload, user), options)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    return routes


def _file_name(name: str) -> str:
    """The name is kept, as it names the table and tells the format, but it cannot be a path."""
    last_part = re.split(r"[/\\]", name)[-1]
    safe = re.sub(r'[\x00-\x1f<>:"|?*]', "_", last_part).strip(". ")
    return safe.encode()[-_LONGEST_NAME:].decode(errors="ignore") or "upload"


async def save_body(request: Request, folder: Path, name: str) -> Path:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(400, "Send the file itself as the body: curl --data-binary @FILE")
    path = folder / secrets.token_hex(16) / _file_name(name)
    try:
        await _receive(request, path)
    except BaseException:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise
    return path


async def _receive(request: Request, path: Path) -> None:
    try:
        path.parent.mkdir(0o700, parents=True)  # the system clears out idle temporary folders
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cancelled.") from None
    except OSError as error:
        cause = f"The upload could not be stored: {error.strerror}."
        raise HTTPException(507, f"{cause} Free some disk space and try again.") from None


async def _delete(upload: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, upload.parent, ignore_errors=True)


async def _import_lines(
    workspace: Workspace, path: Path, options: ImportOptions
) -> AsyncIterator[str]:
    abandoned = threading.Event()
    done = 0.0

    def note_progress(fraction: float) -> None:
        nonlocal done
        if abandoned.is_set():
            raise Stopped("The import was stopped.")
        done = fraction

    def run() -> BaseModel:
        try:
            return events.Imported(reports=workspace.add(path, options, note_progress))
        except Exception as error:
            return events.Failed(message=explain(error))

    work = asyncio.create_task(anyio.to_thread.run_sync(run))
    try:
        while not work.done():
            yield events.Progressed(fraction=done).model_dump_json() + "\n"
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
        yield work.result().model_dump_json() + "\n"
    finally:
        abandoned.set()
