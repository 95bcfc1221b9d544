"""Schedules and their results. A schedule is made only in a chat, where it is confirmed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request
from fastapi.concurrency import contextmanager_in_threadpool
from pydantic import BaseModel, Field

from tagtalk.chat import Workspace
from tagtalk.chat.schedule_threads import running
from tagtalk.chat.schedules import ListedResult, ListedSchedule, UsersSchedules
from tagtalk.web.language import worded
from tagtalk.web.users import CurrentUser

_API = "/api/v1/schedules"
_LACKING = "You have no such schedule. Reload the page to see yours."
_MOST_ID = 2**62


class Pausing(BaseModel):
    is_paused: bool


class Seen(BaseModel):
    up_to: Annotated[int, Field(ge=0, le=_MOST_ID, description="The id of the newest result seen")]


class Unseen(BaseModel):
    count: int


def router(workspace: Workspace) -> APIRouter:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with contextmanager_in_threadpool(running(workspace)):
            yield

    routes = APIRouter(tags=["schedules"], lifespan=lifespan)

    @routes.get(_API)
    def list_schedules(user: CurrentUser) -> list[ListedSchedule]:
        """Your scheduled reports and alerts, the oldest first."""
        return UsersSchedules(workspace, user.name).listed()

    @routes.get(f"{_API}/results")
    def list_results(
        user: CurrentUser,
        request: Request,
        most: Annotated[int, Query(ge=1, le=500)] = 50,
        before: Annotated[int | None, Query(ge=0, le=_MOST_ID)] = None,
    ) -> list[ListedResult]:
        """What they have produced, the newest first. `before` is a result's id."""
        results = UsersSchedules(workspace, user.name).results(most, before)
        for one in results:
            one.delivery_problem = one.delivery_problem and worded(request, one.delivery_problem)
        return results

    @routes.get(f"{_API}/unseen")
    def count_unseen(user: CurrentUser) -> Unseen:
        """How many results you have not seen."""
        return Unseen(count=UsersSchedules(workspace, user.name).unseen())

    @routes.post(f"{_API}/seen", status_code=204)
    def mark_seen(seen: Seen, user: CurrentUser) -> None:
        """Mark results as seen."""
        UsersSchedules(workspace, user.name).mark_seen(seen.up_to)

    @routes.patch(_API + "/{number}", status_code=204)
    def pause_schedule(number: int, change: Pausing, user: CurrentUser) -> None:
        """Pause or resume. What falls into a pause is not made up for."""
        if not UsersSchedules(workspace, user.name).set_paused(number, change.is_paused):
            raise HTTPException(404, _LACKING)

    @routes.delete(_API + "/{number}", status_code=204)
    def remove_schedule(number: int, user: CurrentUser) -> None:
        """Delete a schedule and its results. The reports that it wrote stay."""
        if not UsersSchedules(workspace, user.name).remove(number):
            raise HTTPException(404, _LACKING)

    return routes
