"""A request's body as a file, in a folder of its own."""

import asyncio
import re
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

_LONGEST_NAME = 200  # bytes, within every file system's limit
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@asynccontextmanager
async def received(request: Request, folder: Path, name: str) -> AsyncIterator[Path]:
    """The file is deleted at the end of the block."""
    path = await save_body(request, folder, name)
    try:
        yield path
    finally:
        await delete_body(path)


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


async def delete_body(upload: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, upload.parent, ignore_errors=True)
