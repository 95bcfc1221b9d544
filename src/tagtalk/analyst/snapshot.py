"""What a conversation needs to go on after a restart. This is a stored format."""

from datetime import datetime

from pydantic import BaseModel

from tagtalk.analyst.desk import Memory
from tagtalk.domain.request import Request
from tagtalk.domain.times import Span

MOST_QUESTIONS = 12


class Question(BaseModel):
    """A reading is not stored. The words are read again, and must come to the same request."""

    text: str
    asked: datetime
    request: Request | None = None
    focus: Span | None = None


class Snapshot(BaseModel):
    language: str = "en"
    memory: Memory = Memory()
    questions: list[Question] = []  # those that were carried out, oldest first
    pending: Question | None = None  # one that was asked back about
    history: str | None = None  # what a provider's model has seen, from `dump_history`
    references: int = 0  # how many facts it has been given names for
