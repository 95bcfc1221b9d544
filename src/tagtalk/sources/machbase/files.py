"""Neo's file store, which is the one thing that Tagtalk writes to."""

import posixpath
import threading
from collections.abc import Mapping
from urllib.parse import quote

from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.sources import failures
from tagtalk.sources.machbase.client import Client
from tagtalk.sources.machbase.wire import Reply


class Files:
    def __init__(self, client: Client) -> None:
        self._client = client

    def can_be_written(self) -> bool:
        """With a login, or from version 8.7 with a token."""
        return self._client.has_login or self._client.file_request("GET", "/").status == 200

    def paths_in(self, folder: str) -> set[str]:
        """In lower case, since the server's disk may not tell cases apart."""
        data = self._ask("GET", folder, may_be_missing=True).json().get("data") or {}
        return {f"{folder}/{child['name']}".lower() for child in data.get("children") or ()}

    def write_all(self, files: Mapping[str, bytes], stop: threading.Event) -> None:
        """All of them or none, and none in the place of a file that is there."""
        made: list[str] = []
        try:
            for folder in sorted({parent for path in files for parent in _parents(path)}):
                if not self._exists(folder):
                    made.append(folder)
                    self._ask("POST", folder)
            for path, content in files.items():
                if stop.is_set():
                    raise Stopped("Stopped.")
                if self._exists(path):
                    raise failures.failed(self._client.connection, f"{path} has just been taken")
                made.append(path)  # a write that seems to fail may yet have been done
                self._ask("POST", path, content)
        except (SourceError, Stopped) as error:
            left = [path for path in reversed(made) if not self._removed(path)]
            if isinstance(error, Stopped):
                raise
            rest = f"Delete what may be left in Neo: {', '.join(left)}" if left else ""
            raise type(error)(f"{error} Nothing was published. {rest}".strip()) from None

    def _exists(self, path: str) -> bool:
        return self._ask("GET", path, may_be_missing=True).status == 200

    def _removed(self, path: str) -> bool:
        """A folder is removed only if it is empty."""
        try:
            return not self._exists(path) or bool(self._ask("DELETE", path))
        except SourceError:
            return False

    def _ask(
        self, method: str, path: str, body: bytes | None = None, may_be_missing: bool = False
    ) -> Reply:
        reply = self._client.file_request(method, quote(path), body)
        if reply.status in (401, 403):
            raise failures.login_refused(self._client.connection)
        has_failed = reply.status != 200 or (
            method != "GET" and reply.json().get("success") is False
        )
        if has_failed and not (may_be_missing and reply.status == 404):
            raise failures.failed(self._client.connection, f"{path}: {reply.reason}")
        return reply


def _parents(path: str) -> list[str]:
    parent = posixpath.dirname(path)
    return [*_parents(parent), parent] if parent != "/" else []
