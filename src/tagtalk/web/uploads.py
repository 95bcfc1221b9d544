"""A file from the page: sent once, previewed as often as needed, then imported."""

import asyncio
import re
import secrets
import shutil
import threading
from collections.abc import AsyncIterator
from pathlib import Path

import anyio
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from tagtalk.chat import Workspace
from tagtalk.domain.errors import Stopped
from tagtalk.domain.imports import ImportOptions, ImportPreview
from tagtalk.web import events
from tagtalk.web.failures import explain

MOST_UPLOAD_BYTES = 2_000_000_000
MOST_WAITING_UPLOADS = 8  # a closed tab leaves its file behind; the oldest then makes room
_LONGEST_NAME = 200  # bytes, within every file system's limit
_PROGRESS_SECONDS = 0.1


def router(workspace: Workspace, folder: Path) -> APIRouter:
    routes = APIRouter(prefix="/uploads")
    waiting: dict[str, Path] = {}

    def find(upload: str) -> Path:
        if upload not in waiting:
            raise HTTPException(404, "That upload is no longer here. Add the file again.")
        return waiting[upload]

    @routes.post("", status_code=201)
    async def receive(request: Request, name: str) -> dict[str, str]:
        """The body is the file itself."""
        upload = secrets.token_hex(16)
        path = folder / upload / _file_name(name)
        try:
            await _save(request, path)
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise
        waiting[upload] = path
        if len(waiting) > MOST_WAITING_UPLOADS:
            await discard(next(iter(waiting)))
        return {"id": upload}

    @routes.delete("/{upload}", status_code=204)
    async def discard(upload: str) -> None:
        if path := waiting.pop(upload, None):
            await asyncio.to_thread(shutil.rmtree, path.parent, ignore_errors=True)

    @routes.post("/{upload}/preview")
    def preview(upload: str, options: ImportOptions) -> ImportPreview:
        return workspace.preview(find(upload), options)

    @routes.post("/{upload}/import")
    def add(upload: str, options: ImportOptions) -> StreamingResponse:
        """One event a line. Closing the connection stops the import."""
        lines = _import_lines(workspace, find(upload), options)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    return routes


def _file_name(name: str) -> str:
    """The name is kept, as it names the table and tells the format, but it cannot be a path."""
    last_part = re.split(r"[/\\]", name)[-1]
    safe = re.sub(r'[\x00-\x1f<>:"|?*]', "_", last_part).strip(". ")
    return safe.encode()[-_LONGEST_NAME:].decode(errors="ignore") or "upload"


async def _save(request: Request, path: Path) -> None:
    _check_size(int(request.headers.get("content-length", 0)))
    size = 0
    try:
        path.parent.mkdir()
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                size += len(chunk)
                _check_size(size)
                await file.write(chunk)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cancelled.") from None
    except OSError as error:
        cause = f"The upload could not be stored: {error.strerror}."
        raise HTTPException(507, f"{cause} Free some disk space and try again.") from None


def _check_size(size: int) -> None:
    if size > MOST_UPLOAD_BYTES:
        limit = f"The page takes files of up to {MOST_UPLOAD_BYTES / 1e9:g} GB."
        raise HTTPException(413, f"{limit} For a larger one, run: tagtalk import FILE")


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

    work = asyncio.create_task(asyncio.to_thread(run))
    try:
        while not work.done():
            yield events.Progressed(fraction=done).model_dump_json() + "\n"
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
        yield work.result().model_dump_json() + "\n"
    finally:
        abandoned.set()
