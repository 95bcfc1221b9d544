"""What passes between the page and the server as it happens. `type` tells the events apart."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter
from starlette.requests import HTTPConnection

from tagtalk.chat import cited_html
from tagtalk.chat.runs import News
from tagtalk.domain.imports import ImportReport
from tagtalk.web.language import worded

TurnId = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]


class Ask(BaseModel):
    type: Literal["ask"]
    question: str
    turn: TurnId | None = None  # sending the same one again never asks twice
    model: Annotated[str, Field(max_length=300)] | None = None
    replaces: TurnId | None = None


class Stop(BaseModel):
    type: Literal["stop"]


COMMAND: TypeAdapter[Ask | Stop] = TypeAdapter(Annotated[Ask | Stop, Field(discriminator="type")])


class Event(BaseModel):
    def as_text(self) -> str:
        """A field that is None is left out, but not a null inside an answer."""
        return self.model_dump_json(exclude={name for name, value in self if value is None})


class Ready(Event):
    """The first event. Connecting again with this `conversation` goes on with it."""

    type: Literal["ready"] = "ready"
    conversation: str
    model: str


class Accepted(Event):
    """The question is on the disk."""

    type: Literal["accepted"] = "accepted"
    turn: str
    question: str
    asked: str
    model: str
    replaces: str | None = None


class Stepped(Event):
    """A step began, or the step with the same id ended."""

    type: Literal["step"] = "step"
    turn: str | None = None
    step: dict[str, Any]


class Answered(Event):
    type: Literal["answer"] = "answer"
    turn: str | None = None
    answer: dict[str, Any]
    html: str
    figures: dict[str, Any]
    requests: dict[str, Any]


class Halted(Event):
    type: Literal["stopped"] = "stopped"
    turn: str | None = None


class Interrupted(Event):
    """The server ended before the question did."""

    type: Literal["interrupted"] = "interrupted"
    turn: str


class Changed(Event):
    type: Literal["changed"] = "changed"
    change: Literal["renamed", "cleared", "deleted"]


class Refused(Event):
    """A command was not accepted. A question that is being answered goes on."""

    type: Literal["refused"] = "refused"
    turn: str | None = None
    message: str
    retry_after: int | None = None


class Failed(Event):
    """A question or an import ended with no result."""

    type: Literal["error"] = "error"
    turn: str | None = None
    message: str


TurnEvent = Annotated[
    Accepted | Stepped | Answered | Halted | Interrupted | Failed, Field(discriminator="type")
]


def event_of(news: News, client: HTTPConnection) -> TurnEvent:
    """An answer's is slow enough to make for it to belong off the event loop."""
    turn = news.turn
    if news.kind == "accepted":
        return Accepted(
            turn=turn.id,
            question=turn.question,
            asked=turn.asked,
            model=turn.model,
            replaces=news.replaces or None,
        )
    if news.step:
        return Stepped(turn=turn.id, step=news.step.to_dict())
    if answer := turn.answer:
        return Answered(
            turn=turn.id,
            answer=answer.to_dict(),
            html=cited_html(answer),
            figures=answer.figures,
            requests=answer.requests,
        )
    if turn.status == "failed":
        return Failed(turn=turn.id, message=worded(client, turn.message or ""))
    return Halted(turn=turn.id) if turn.status == "stopped" else Interrupted(turn=turn.id)


class Progressed(BaseModel):
    type: Literal["progress"] = "progress"
    fraction: float


class Imported(BaseModel):
    type: Literal["imported"] = "imported"
    reports: list[ImportReport]
