"""A file as a response, under a name that any client can read."""

from collections.abc import Mapping
from urllib.parse import quote

from fastapi import Response

from tagtalk.chat.exporting import File


def file_response(
    file: File, is_shown: bool = False, headers: Mapping[str, str] | None = None
) -> Response:
    """A browser saves it, unless it `is_shown`."""
    # The plain name is for a client that cannot read the encoded one.
    plain = file.name if file.name.isascii() else f"tagtalk.{file.name.rpartition('.')[2]}"
    names = f"filename=\"{plain}\"; filename*=utf-8''{quote(file.name, safe='')}"
    named = {"Content-Disposition": f"{'inline' if is_shown else 'attachment'}; {names}"}
    return Response(file.content, media_type=file.media_type, headers={**named, **(headers or {})})
