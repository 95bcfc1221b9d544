"""The artifacts' HTML files. Nearly all of one is Plotly, so older files share one copy of it."""

import hashlib
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

_PLOTLY_STARTS = b"<script>/**\n* plotly.js v"
_POLICY = b"content=\"default-src 'none'; script-src 'unsafe-inline'"
_SLIM_POLICY = _POLICY + b" file:"
_LACKING = (
    "document.body.prepend('This copy lacks its chart library. Download the whole file from the "
    "Files page of Tagtalk. 차트 라이브러리가 빠진 사본입니다. "
    "Tagtalk의 파일 화면에서 내려받으세요.')"
)
_REFERENCE = re.compile(rb'<script src="(plotly-[0-9a-f]{16}\.js)" onerror="[^"]*"></script>')
_ABANDONED_SECONDS = 3600


def write(path: Path, content: bytes, is_flushed: bool = True) -> None:
    """The file appears whole, or is as it was. Unless it is flushed, a power cut may lose it."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_name(f"{secrets.token_hex(8)}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if is_flushed:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def whole(path: Path) -> bytes:
    """The page as it was saved, which needs no other file."""
    page = path.read_bytes()
    found = _REFERENCE.search(page) if _SLIM_POLICY in page else None
    if found is None:
        return page
    plotly = path.with_name(found[1].decode()).read_bytes()
    start = page[: found.start()].replace(_SLIM_POLICY, _POLICY, 1)
    return b"".join([start, b"<script>", plotly, b"</script>", page[found.end() :]])


def slim(path: Path) -> None:
    """Move its Plotly to a file beside it. Where it is, it still opens with no server."""
    page = path.read_bytes()
    start = page.find(_PLOTLY_STARTS)
    end = page.find(b"</script>", start)
    if not 0 < start < end or _POLICY not in page[:start]:
        return
    plotly = page[start + len(b"<script>") : end]
    shared = path.with_name(f"plotly-{hashlib.sha256(plotly).hexdigest()[:16]}.js")
    if not shared.exists():
        write(shared, plotly)
    reference = f'<script src="{shared.name}" onerror="{_LACKING}">'.encode()
    write(path, page[:start].replace(_POLICY, _SLIM_POLICY, 1) + reference + page[end:])


def sweep(folder: Path) -> None:
    """Delete the drafts of processes that were killed."""
    for draft in folder.glob("*.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
