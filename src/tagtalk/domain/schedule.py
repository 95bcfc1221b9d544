"""Work that is done again and again: a report at set times, or an alert on new samples."""

from dataclasses import dataclass
from datetime import date, time
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Length, Request

Recurrence = Literal["minute", "hour", "day", "week", "month", "quarter", "year"]
Status = Literal["running", "done", "empty", "failed", "missed"]
LAST_DAY = 31


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Cadence(_Part):
    every: Recurrence
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = ()  # 0 is Monday
    # Of the month; a shorter month has it on its last. With a weekday: the first, second... such.
    day: Annotated[int, Field(ge=1, le=LAST_DAY)] = 1
    at: time = time(8)
    since: date = date(2024, 1, 1)  # from which "every 3 days" is counted; this one is a Monday


class Window(_Part):
    """The period that a report covers, counted back from its due time."""

    length: Length
    # As in "last week", "this week" and "the last 7 days".
    kind: Literal["previous", "current", "rolling"]


class Task(_Part):
    """A report with its cadence, or an alert."""

    language: str
    zone: str
    tables: tuple[str, ...]
    is_of_saved_data: bool  # else only a server that was given the same tables can do it
    report: ReportRequest | None = None
    cadence: Cadence | None = None
    window: Window | None = None  # by default, all that has passed since the time before
    alert: Request | None = None


@dataclass(frozen=True)
class Schedule:
    id: int
    owner: str
    title: str
    task: Task
    is_paused: bool
    progress: str  # a report's next due time, or how far an alert has read


@dataclass(frozen=True)
class Outcome:
    """What came of one due time, or of one crossing."""

    due: int
    status: Status
    text: str = ""  # Markdown
    artifact: str | None = None


@dataclass(frozen=True)
class Entry:
    """An outcome, as it is kept."""

    id: int
    schedule: Schedule
    outcome: Outcome
    is_seen: bool
    starts: int  # how often a server has begun it, and died
    deliveries: int  # how often the webhook has been tried
    delivery: str | None  # SENT, or why it was not


SENT = "sent"
