"""A user's schedules and their results."""

import time
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from tagtalk.analyst.errands.schedules import progress
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.schedule import SENT, Entry, Schedule, Status
from tagtalk.domain.times import to_datetime
from tagtalk.render.markup import markdown_to_html
from tagtalk.store.schedules import Schedules, can_do, live_servers


class ListedSchedule(BaseModel):
    id: int
    kind: Literal["report", "alert"]
    title: str
    is_paused: bool
    next_due: datetime | None  # of a report that is not paused
    is_waiting: bool  # no running server has its data
    tables: tuple[str, ...]


class ListedResult(BaseModel):
    id: int
    schedule: int
    kind: Literal["report", "alert"]
    title: str
    time: datetime  # when it was due, or when the limit was crossed
    status: Status
    text: str  # Markdown
    html: str
    artifact: str | None
    is_seen: bool
    is_delivered: bool
    delivery_problem: str | None


class UsersSchedules:
    def __init__(self, workspace: Workspace, owner: str) -> None:
        self._desk, self._zone = workspace.desk(owner), workspace.zone_of(owner)
        self._own = Schedules(workspace.store, self._desk.owner)

    def listed(self) -> list[ListedSchedule]:
        servers = live_servers(self._desk.store, time.time_ns())
        return [
            ListedSchedule(
                id=one.id,
                kind=_kind(one),
                title=one.title,
                is_paused=one.is_paused,
                next_due=to_datetime(int(one.progress), self._zone)
                if one.task.cadence and not one.is_paused
                else None,
                is_waiting=not any(can_do(one.task, tables) for tables in servers),
                tables=one.task.tables,
            )
            for one in self._own.listed()
        ]

    def set_paused(self, number: int, is_paused: bool) -> bool:
        """False if the user has no such schedule."""
        one = self._own.find(number)
        if one and is_paused:
            self._own.pause(number)
        elif one:
            progress.resume(self._own, one, self._desk.source)
        return one is not None

    def remove(self, number: int) -> bool:
        """Its results go with it. The reports that it wrote stay."""
        if one := self._own.find(number):
            self._own.remove(number)
        return one is not None

    def results(self, most: int, before: int | None = None) -> list[ListedResult]:
        return list(map(self._result, self._own.results(most, before)))

    def unseen(self) -> int:
        return self._own.unseen()

    def mark_seen(self, up_to: int) -> None:
        self._own.mark_seen(up_to)

    def _result(self, entry: Entry) -> ListedResult:
        outcome = entry.outcome
        is_kept = outcome.artifact and self._desk.artifacts.find(outcome.artifact)
        return ListedResult(
            id=entry.id,
            schedule=entry.schedule.id,
            kind=_kind(entry.schedule),
            title=entry.schedule.title,
            time=to_datetime(outcome.due, self._zone),
            status=outcome.status,
            text=outcome.text,
            html=markdown_to_html(outcome.text),
            artifact=outcome.artifact if is_kept else None,
            is_seen=entry.is_seen,
            is_delivered=entry.delivery == SENT,
            delivery_problem=None if entry.delivery == SENT else entry.delivery,
        )


def _kind(one: Schedule) -> Literal["report", "alert"]:
    return "report" if one.task.report else "alert"
