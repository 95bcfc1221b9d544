"""The server's log: a JSON object a line, with no secret and nothing that a user typed."""

import json
import logging
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from tagtalk.domain.errors import UsageError

# The request's id and its user. Tasks and threads that a request starts inherit them.
context: ContextVar[Mapping[str, str]] = ContextVar("context")

_MOST_BYTES, _OLDER_FILES = 10_000_000, 4
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class JsonLines(logging.Formatter):
    """An unexpected error's message may quote anything, so it is left out unless `with_text`."""

    def __init__(self, with_text: bool = False) -> None:
        super().__init__()
        self._with_text = with_text

    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name.startswith("tagtalk.")
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # A library fills its messages with addresses and headers, which may hold secrets.
            "event": record.getMessage() if is_ours or self._with_text else str(record.msg),
            **context.get({}),
        }
        if is_ours:
            line |= {name: value for name, value in vars(record).items() if name not in _BUILT_IN}
        if record.exc_info and (error := record.exc_info[1]):
            line["errors"] = [self._described(one) for one in _with_causes(error)]
        return json.dumps(line, default=str)

    def _described(self, error: BaseException) -> dict[str, object]:
        frames = traceback.extract_tb(error.__traceback__)
        stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        text = {"message": str(error)} if self._with_text else {}
        return {"type": type(error).__name__, **text, "stack": stack}


def _with_causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__
    return chain


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        os.close(os.open(self.baseFilename, os.O_CREAT | os.O_APPEND, 0o600))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk the line is lost, and the server goes on."""


@contextmanager
def logging_to(file: Path | None, with_text: bool = False) -> Iterator[None]:
    """Everything goes to the file, and warnings to standard error too. With no file, all does."""
    handlers: list[logging.Handler] = [logging.StreamHandler(sys.stderr)]
    if file:
        handlers[0].setLevel(logging.WARNING)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            handlers.append(_PrivateFile(file, "a", _MOST_BYTES, _OLDER_FILES, "utf-8"))
        except OSError as error:
            raise UsageError(
                f"The log cannot be written to {file} ({error.strerror}). Give --log another "
                "file, or - for standard error."
            ) from None
    root, ours = logging.getLogger(), logging.getLogger("tagtalk")
    level = ours.level
    ours.setLevel(logging.INFO)
    for handler in handlers:
        handler.setFormatter(JsonLines(with_text))
        root.addHandler(handler)
    try:
        yield
    finally:
        ours.setLevel(level)
        for handler in handlers:
            root.removeHandler(handler)
            with suppress(OSError):
                handler.close()
