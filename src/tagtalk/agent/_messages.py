"""A conversation, in a form that belongs to no provider and survives a restart."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

import pydantic

from ._errors import UsageError

Status = Literal[
    "ok",
    "refused",  # by a validator, a guard, a person or the tool: nothing changed
    "invalid",  # no such tool, or arguments outside its schema
    "failed",
    "unknown",  # a write that may or may not have taken effect
    "cancelled",
    "waiting",  # for approval, its own or an earlier call's
]


def new_id() -> str:
    return secrets.token_hex(12)


@dataclass(frozen=True, slots=True)
class Usage:
    """What was spent. Cached tokens are a part of the input tokens."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
        )


@dataclass(frozen=True, slots=True)
class Call:
    """A model's wish to run a tool. `unparsed` holds arguments that were not a JSON object."""

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=new_id)
    unparsed: str | None = None

    @classmethod
    def parse(cls, tool: str, arguments: object, id: str | None = None) -> "Call":
        """Make a call from whatever a provider sent as its arguments."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        try:
            parsed = {} if arguments is None or not text.strip() else strict_json(text)
        except ValueError:
            parsed = None
        if isinstance(parsed, dict):
            return cls(tool, parsed, id or new_id())
        return cls(tool, {}, id or new_id(), text)


@dataclass(frozen=True, slots=True)
class UserMessage:
    """The user's words or, with `feedback`, the library's reason for asking the model again."""

    text: str
    feedback: bool = False
    conversation: str = ""
    role: Literal["user"] = "user"


@dataclass(frozen=True, slots=True)
class ModelMessage:
    """Text, calls or both. Only text marked `shown` has passed the guards.

    `raw` is the reply as `provider` sent it. It goes back unchanged, to that provider alone.
    """

    text: str = ""
    calls: tuple[Call, ...] = ()
    finish: Literal["complete", "cut_off", "refused", "abnormal"] = "complete"
    usage: Usage = Usage()
    shown: bool = False
    provider: str = ""
    raw: Any = None
    role: Literal["model"] = "model"


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What the model is told of a call. `call` is the call after its fixers."""

    call: Call
    status: Status
    text: str
    write_id: str | None = None
    role: Literal["tool"] = "tool"


Message = UserMessage | ModelMessage | ToolResult


def strict_json(text: str) -> Any:
    """Parse JSON that can be sent on: no NaN, no infinity and no half of a surrogate pair."""
    try:
        value = json.loads(text, object_pairs_hook=_without_conflicts)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return value


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return found


def repair(history: Iterable[Message]) -> list[Message]:
    """Give each call exactly one result, straight after it. Providers refuse anything else."""
    repaired: list[Message] = []
    calls: tuple[Call, ...] = ()
    results: list[ToolResult] = []
    for message in (*history, UserMessage("")):
        if isinstance(message, ToolResult):
            results.append(message)
            continue
        if not isinstance(message, UserMessage | ModelMessage):
            raise UsageError(
                f"A history holds messages, not {type(message).__name__}. "
                "Pass reply.history, or load_history(saved_text)."
            )
        for call in calls:
            found = next((result for result in results if result.call.id == call.id), None)
            if found:
                results.remove(found)
            repaired.append(
                found or ToolResult(call, "unknown", "Interrupted; it may or may not have run.")
            )
        calls = message.calls if isinstance(message, ModelMessage) else ()
        results = []
        repaired.append(message)
    return repaired[:-1]


def dump_history(history: Iterable[Message]) -> str:
    """A history as JSON text."""
    return json.dumps({"version": 1, "messages": [asdict(message) for message in history]})


def load_history(text: str | bytes) -> list[Message]:
    """Read what `dump_history` wrote, and mend any call that was left with no result."""
    try:
        saved = json.loads(text)
        if saved["version"] != 1:
            raise UsageError("This history was saved by a newer release. Upgrade to read it.")
        return repair(_history_adapter().validate_python(saved["messages"]))
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"This is not a history that dump_history wrote: {error}") from error


@cache
def _history_adapter() -> "pydantic.TypeAdapter[list[Message]]":
    return pydantic.TypeAdapter(list[Annotated[Message, pydantic.Field(discriminator="role")]])
