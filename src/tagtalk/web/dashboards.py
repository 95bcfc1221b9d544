"""Dashboards: listing, making, changing, drawing and exporting them."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi import Request as HttpRequest
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from tagtalk.chat import Workspace
from tagtalk.chat.dashboards import Dashboards, DrawnPanel, Layout, Summary
from tagtalk.domain.dashboard import MOST_PANELS, PeriodText, Refresh, Title
from tagtalk.domain.request import Request
from tagtalk.domain.timeframe import SPELLING
from tagtalk.web.downloads import file_response
from tagtalk.web.limits import in_turn, run_place
from tagtalk.web.users import CurrentUser

LONGEST_SECONDS = 120  # for a panel; an export or a new dashboard gets five times as long
_API = "/api/v1/dashboards"
_WATCH_SECONDS = 0.5

Shown = Annotated[
    str | None, Query(max_length=100, description=f"In place of the saved period: {SPELLING}.")
]
Outcome = TypeVar("Outcome")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewDashboard(_Body):
    title: Title
    requests: list[Request] = Field(min_length=1, max_length=MOST_PANELS)
    period: PeriodText | None = None


class DashboardChange(_Body):
    title: Title | None = None
    period: PeriodText | None = None
    refresh: Refresh | None = Field(default=None, description="Seconds; 0 is never.")
    shared: bool | None = None
    order: list[str] | None = Field(default=None, description="The id of every panel.")


class NewPanel(_Body):
    request: Request
    title: Title | None = None


class PanelChange(_Body):
    title: Title | None = None
    wide: bool | None = None
    follows: bool = Field(default=False, description="Give up its own dates for the dashboard's.")


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(tags=["dashboards"])

    def of_the_user(user: CurrentUser, language: Literal["en", "ko"] = "en") -> Dashboards:
        return Dashboards(workspace, user.name, language)

    mine = Depends(of_the_user)

    @routes.get(_API)
    def list_dashboards(boards: Annotated[Dashboards, mine]) -> list[Summary]:
        """Your dashboards, the latest changed first; then those that others share."""
        return boards.listed()

    @routes.post(_API, status_code=201, dependencies=[Depends(run_place)])
    async def create_dashboard(
        new: NewDashboard, boards: Annotated[Dashboards, mine], asking: HttpRequest
    ) -> Layout:
        """A chart for each request. If one cannot run, nothing is saved."""
        return await _watched(
            asking, boards, lambda: boards.create(new.title, new.requests, new.period), 5
        )

    @routes.get(_API + "/{name}")
    def read_dashboard(
        name: str, boards: Annotated[Dashboards, mine], period: Shown = None
    ) -> Layout:
        """Its settings and panels, and where its period lies now. It runs no query."""
        return boards.layout(name, period)

    @routes.patch(_API + "/{name}")
    def change_dashboard(
        name: str, change: DashboardChange, boards: Annotated[Dashboards, mine]
    ) -> Layout:
        """Rename it, share it, reorder it, or set its period or refresh interval."""
        return boards.change(name, **change.model_dump(exclude_none=True))

    @routes.post(_API + "/{name}/undo")
    def undo_change(name: str, boards: Annotated[Dashboards, mine]) -> Layout:
        """Takes back its last change, from the page or the chat. Sharing stays as it is."""
        return boards.undo(name)

    @routes.delete(_API + "/{name}", status_code=204)
    def delete_dashboard(name: str, boards: Annotated[Dashboards, mine]) -> None:
        """The data, and files that were made of it, are not touched."""
        boards.delete(name)

    @routes.get(
        _API + "/{name}/export", response_class=HTMLResponse, dependencies=[Depends(run_place)]
    )
    async def export_dashboard(
        name: str, boards: Annotated[Dashboards, mine], asking: HttpRequest, period: Shown = None
    ) -> Response:
        """One HTML file that opens with no server."""
        return file_response(await _watched(asking, boards, lambda: boards.export(name, period), 5))

    @routes.post(_API + "/{name}/panels", status_code=201, dependencies=[Depends(run_place)])
    async def add_panel(
        name: str, new: NewPanel, boards: Annotated[Dashboards, mine], asking: HttpRequest
    ) -> Layout:
        """Pin a chart: an answer has each one's request in `requests`. It is run first."""
        return await _watched(asking, boards, lambda: boards.pin(name, new.request, new.title))

    @routes.get(_API + "/{name}/panels/{panel}", dependencies=[Depends(in_turn)])
    async def run_panel(
        name: str,
        panel: str,
        boards: Annotated[Dashboards, mine],
        asking: HttpRequest,
        period: Shown = None,
        zoomed: bool = False,
    ) -> DrawnPanel:
        """Runs it now. With `zoomed`, the period also replaces a panel's own dates."""
        return await _watched(asking, boards, lambda: boards.panel(name, panel, period, zoomed))

    @routes.patch(_API + "/{name}/panels/{panel}")
    def change_panel(
        name: str, panel: str, change: PanelChange, boards: Annotated[Dashboards, mine]
    ) -> Layout:
        """Rename it, widen it, or let it follow the dashboard's period."""
        return boards.change_panel(name, panel, **change.model_dump(exclude_none=True))

    @routes.delete(_API + "/{name}/panels/{panel}")
    def remove_panel(name: str, panel: str, boards: Annotated[Dashboards, mine]) -> Layout:
        """Gives the dashboard as it is without the panel."""
        return boards.remove_panel(name, panel)

    return routes


async def _watched(
    asking: HttpRequest, boards: Dashboards, work: Callable[[], Outcome], patience: int = 1
) -> Outcome:
    """Each zoom abandons the last one's requests, whose queries must not pile up."""
    task, seconds = asyncio.ensure_future(run_in_threadpool(work)), patience * LONGEST_SECONDS
    for _ in range(int(seconds / _WATCH_SECONDS)):
        await asyncio.wait([task], timeout=_WATCH_SECONDS)
        if task.done():
            return task.result()
        if await asking.is_disconnected():
            break
    boards.stop()
    await asyncio.gather(task, return_exceptions=True)
    raise HTTPException(503, f"This took over {seconds} seconds. Choose a shorter period.")
