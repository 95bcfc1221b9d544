"""What a run tells: events while it goes, a record of them, and the reply at its end."""

import threading
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from ._errors import Failure
from ._messages import Call, Message, Status, Usage

State = TypeVar("State")


@dataclass(frozen=True, slots=True)
class Fix:
    """A change to a call: why, the whole of the new arguments, and perhaps another tool name.

    A fixer or call guard returns one. The library fills in `by`.
    """

    note: str
    arguments: dict[str, Any]
    tool: str | None = None
    by: str = ""


@dataclass(frozen=True, slots=True)
class Step:
    """A call and its end. `text` went to the model; `value` is what the tool returned."""

    call: Call
    status: Status
    text: str
    value: Any = None
    fixes: tuple[Fix, ...] = ()
    failure: Failure | None = None
    write_id: str | None = None
    repeated: bool = False  # the write had been done before, and did not run again
    final: bool = False


@dataclass(frozen=True, slots=True)
class ModelAsked:
    """A request is on its way to the model. `number` counts from 1."""

    number: int


@dataclass(frozen=True, slots=True)
class CallStarted:
    """A call has been fixed and enters the wall."""

    call: Call


@dataclass(frozen=True, slots=True)
class CallFinished:
    step: Step


@dataclass(frozen=True, slots=True)
class Retrying:
    """A failure is being remedied: by a try after `wait` seconds, a check, or asking again."""

    failure: Failure
    wait: float = 0.0


@dataclass(frozen=True, slots=True)
class GuardFired:
    guard: str
    action: Literal["mended", "refused"]
    reason: str


@dataclass(slots=True)
class Record:
    """All that happened in one run, in order."""

    steps: list[Step] = field(default_factory=list)
    guards: list[GuardFired] = field(default_factory=list)
    retries: list[Retrying] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True, slots=True)
class Context(Generic[State]):
    """What tools, validators, fixers and guards are given."""

    state: State
    prompt: str = ""
    record: Record = field(default_factory=Record)
    # Set for a write, and the same on every try of it: pass it on as an idempotency key.
    write_id: str = ""
    # Set when nobody waits for the result any more. A thread cannot be stopped from outside.
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True, slots=True)
class Reply:
    """The end of a run. Unless it was `answered`, code wrote the answer."""

    status: Literal["answered", "needs_approval", "cancelled", "failed"]
    answer: str
    history: list[Message]
    record: Record
    warnings: tuple[str, ...] = ()  # tool failures that nothing made good
    failure: Failure | None = None
    output: Any = None  # the answer as the agent's `output` type
    pending: Call | None = None  # the call that needs approval

    @property
    def text(self) -> str:
        """What to show: the answer, then the warnings, which a model might have kept quiet."""
        return "\n\n".join((self.answer, *self.warnings))

    @property
    def usage(self) -> Usage:
        return self.record.usage


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of every run."""

    reply: Reply


Event = ModelAsked | CallStarted | CallFinished | Retrying | GuardFired | Finished
