"""What passes between the page and the server as it happens. `type` tells the events apart."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from tagtalk.domain.imports import ImportReport


class Ask(BaseModel):
    type: Literal["ask"]
    question: str


class Stop(BaseModel):
    type: Literal["stop"]


COMMAND: TypeAdapter[Ask | Stop] = TypeAdapter(Annotated[Ask | Stop, Field(discriminator="type")])


class Ready(BaseModel):
    """The first event. Connecting again with this `conversation` keeps follow-ups working."""

    type: Literal["ready"] = "ready"
    conversation: str
    model: str


class Stepped(BaseModel):
    """A step began, or the step with the same id ended."""

    type: Literal["step"] = "step"
    step: dict[str, Any]


class Answered(BaseModel):
    type: Literal["answer"] = "answer"
    answer: dict[str, Any]
    html: str
    figures: dict[str, Any]


class Halted(BaseModel):
    type: Literal["stopped"] = "stopped"


class Refused(BaseModel):
    """A command was not accepted. A question that is being answered goes on."""

    type: Literal["refused"] = "refused"
    message: str


class Failed(BaseModel):
    """A question or an import ended with no result."""

    type: Literal["error"] = "error"
    message: str


class Progressed(BaseModel):
    type: Literal["progress"] = "progress"
    fraction: float


class Imported(BaseModel):
    type: Literal["imported"] = "imported"
    reports: list[ImportReport]
