"""A model that follows a script, for tests that need no key and no network."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ._errors import ModelError
from ._messages import Call, ModelMessage, Usage
from ._model import ModelRequest

__all__ = ["ScriptedModel"]

Line = str | Call | Sequence[Call] | ModelMessage | Exception


class ScriptedModel:
    """Gives its lines in order, and keeps what it was sent in `requests`.

    A line is a text, a Call, a list of calls, a whole ModelMessage, an exception to raise, or a
    function from the request to one of these.
    """

    name = "scripted"

    def __init__(self, *lines: Line | Callable[[ModelRequest], Line]) -> None:
        self.lines = list(lines)
        self.requests: list[ModelRequest] = []

    async def respond(self, request: ModelRequest) -> ModelMessage:
        self.requests.append(request)
        if not self.lines:
            raise ModelError(f"The script has no line for request {len(self.requests)}.")
        line = self.lines.pop(0)
        if callable(line):
            line = line(request)
        if isinstance(line, Exception):
            raise line
        if isinstance(line, str):
            line = ModelMessage(line)
        elif not isinstance(line, ModelMessage):
            line = ModelMessage(calls=(line,) if isinstance(line, Call) else tuple(line))
        return replace(line, usage=line.usage if line.usage.requests else line.usage + Usage(1))
