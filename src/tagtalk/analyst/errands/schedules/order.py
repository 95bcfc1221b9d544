"""What the `schedule` tool is asked for."""

from datetime import time
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Condition, LabelFilter, Length, Period
from tagtalk.domain.schedule import LAST_DAY, Recurrence, Window


class Order(BaseModel):
    """With `every`, a report. With `conditions` alone, an alert. With neither, the list."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    every: Recurrence | None = None
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = ()
    day: Annotated[int, Field(ge=1, le=LAST_DAY)] = 1
    at: time = time(8)
    report: ReportRequest | None = None  # by default the conversation's last
    window: Window | None = None
    tables: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    labels: tuple[LabelFilter, ...] = ()
    conditions: tuple[Condition, ...] = ()
    during: Period | None = None  # the weekdays and hours in which an alert watches
    lasting: Length | None = None
