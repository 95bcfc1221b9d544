"""Importing a file: in one request, or sent once, previewed as often as needed, then imported."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import anyio
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from fastapi.types import DecoratedCallable
from pydantic import BaseModel, Field, field_validator
from pydantic_core import from_json

from tagtalk.chat import Workspace
from tagtalk.domain.errors import Stopped
from tagtalk.domain.imports import ImportOptions, ImportPreview, ImportReport
from tagtalk.web import events
from tagtalk.web.failures import explain
from tagtalk.web.language import worded
from tagtalk.web.limits import Limits, run_place
from tagtalk.web.receiving import FILE_BODY, delete_body, received, save_body
from tagtalk.web.users import Admin, User

MOST_WAITING_UPLOADS = 8  # a closed tab leaves its file behind; the user's oldest then makes room
_PROGRESS_SECONDS = 0.1
Noted = TypeVar("Noted", ImportPreview, ImportReport)


class FileToImport(ImportOptions):
    name: str = Field(description="The file's name, which tells its format and names the table.")
    language: Literal["en", "ko"] = Field("en", description="Of the notes and refusals.")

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
        options = ImportOptions(**file.model_dump(exclude={"name", "language"}))
        async with received(request, folder, file.name) as path:
            reports = await anyio.to_thread.run_sync(workspace.add, path, options, None, user.name)
        return [_with_notes_worded(request, report) for report in reports]

    @file_route("/uploads")
    async def upload_file(request: Request, user: Admin, name: str) -> dict[str, str]:
        """Keeps the file in the body for a preview, and gives its `id`."""
        path, own = await save_body(request, folder, name), waiting[user.name]
        own[path.parent.name] = path
        if len(own) > MOST_WAITING_UPLOADS:
            await delete_body(own.pop(next(iter(own))))
        return {"id": path.parent.name}

    @routes.delete("/uploads/{upload}", status_code=204)
    async def discard_upload(upload: str, user: Admin) -> None:
        """Deletes the upload. A table that was imported from it stays."""
        if path := waiting[user.name].pop(upload, None):
            await delete_body(path)

    @routes.post("/uploads/{upload}/preview", dependencies=limited)
    def preview_upload(
        upload: str, options: ImportOptions, user: Admin, request: Request
    ) -> ImportPreview:
        """How the file reads with these options. Send {} to have them worked out."""
        preview = workspace.preview(find(upload, user), options, user.name)
        preview.problem = preview.problem and worded(request, preview.problem)
        return _with_notes_worded(request, preview)

    @routes.post("/uploads/{upload}/import", dependencies=limited)
    def import_upload(
        upload: str, options: ImportOptions, user: Admin, request: Request
    ) -> StreamingResponse:
        """One event a line: `progress`, then `imported` or `error`. Hanging up stops it."""
        lines = _import_lines(workspace, find(upload, user), options, user.name, request)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    return routes


def _with_notes_worded(request: Request, noted: Noted) -> Noted:
    return noted.model_copy(update={"notes": [worded(request, note) for note in noted.notes]})


async def _import_lines(
    workspace: Workspace, path: Path, options: ImportOptions, owner: str, request: Request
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
            reports = workspace.add(path, options, note_progress, owner)
        except Exception as error:
            message = workspace.without_paths(explain(error), owner)
            return events.Failed(message=worded(request, message))
        return events.Imported(reports=[_with_notes_worded(request, one) for one in reports])

    work = asyncio.create_task(anyio.to_thread.run_sync(run))
    try:
        while not work.done():
            yield events.Progressed(fraction=done).model_dump_json() + "\n"
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
        yield work.result().model_dump_json() + "\n"
    finally:
        abandoned.set()
