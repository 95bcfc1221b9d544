"""One user's dashboards, for the page and the HTTP API."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from tagtalk.analysis import operations
from tagtalk.analysis.job import Job
from tagtalk.chat.exporting import File, page_file
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.errors import TagtalkError, UsageError
from tagtalk.domain.panel_view import PanelView
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message, Result
from tagtalk.domain.timeframe import Timeframe
from tagtalk.domain.times import to_datetime
from tagtalk.recipes.dashboard import Board, editing
from tagtalk.render import dashboard as drawing
from tagtalk.render.dashboard import DrawnPanel, stylesheet
from tagtalk.store.dashboards import DashboardStore
from tagtalk.wording import Voice

__all__ = ["Dashboards", "DrawnPanel", "Layout", "NoSuchDashboard", "Summary", "stylesheet"]


class NoSuchDashboard(TagtalkError):
    """It, or its panel, is gone or is someone else's."""


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    url: str
    owner: str
    is_own: bool
    shared: bool
    period: str
    period_name: str
    refresh: int
    charts: int
    tiles: int
    updated: str
    missing_tables: list[str]


@dataclass(frozen=True)
class Place:
    id: str
    number: int
    kind: Literal["chart", "tile"]
    title: str
    wide: bool
    has_own_dates: bool
    request: dict[str, Any]


@dataclass(frozen=True)
class Layout(Summary):
    """`period` is the saved one. `shown` is the one asked for, which lies from `start` to `end`."""

    shown: str
    start: str
    end: str
    dates: str
    zone: str
    notices: list[str]
    snapshot: str | None  # where its last file is, if its data is gone
    can_undo: bool
    panels: list[Place]


class Dashboards:
    """For one request. `stop` ends the query that it is waiting for."""

    def __init__(self, workspace: Workspace, owner: str = "", language: str = "en") -> None:
        self._desk = workspace.desk(owner)
        self._without_paths = partial(workspace.without_paths, reader=owner)
        self._store = DashboardStore(self._desk.store, owner)
        self._voice = Voice(language, workspace.zone_of(owner))
        self._catalog, self._reader = self._desk.source.catalog(), self._desk.source.reader()

    def stop(self) -> None:
        self._reader.interrupt()

    def listed(self) -> list[Summary]:
        return [self._summary(self._board(one)) for one in self._store.visible()]

    def layout(self, name: str, period: str | None = None) -> Layout:
        board, voice = self._board(self._visible(name), period), self._voice
        found, span = board.dashboard, board.window.span
        has_file = board.missing_tables and self._desk.artifacts.path(found.snapshot or "")
        return Layout(
            **vars(self._summary(board)),
            shown=str(board.timeframe),
            start=drawing.wall_clock(span.start, voice),
            end=drawing.wall_clock(span.end, voice),
            dates=voice.plain(board.dates),
            zone=voice.zone.key,
            notices=list(map(voice.plain, board.notices)),
            snapshot=f"/api/v1/artifacts/{found.snapshot}" if has_file else None,
            can_undo=self._store.can_undo(found),
            panels=[self._place(board, one, n) for n, one in enumerate(found.numbered, 1)],
        )

    def panel(self, name: str, panel: str, period: str | None, is_zoomed: bool) -> DrawnPanel:
        """`is_zoomed` applies the period even to a panel that has its own dates."""
        board = self._board(self._visible(name), period)
        found = _panel_of(board.dashboard, panel)
        if is_zoomed:
            found = editing.following(found)
        return drawing.panel(self._run(board, found), self._voice)

    def export(self, name: str, period: str | None = None) -> File:
        """An HTML file that opens with no server."""
        board = self._board(self._visible(name), period)
        found = board.dashboard
        if board.missing_tables == found.tables and (
            kept := self._desk.artifacts.page(found.snapshot or "")
        ):
            return page_file(found.title, kept)
        views = [self._run(board, panel) for panel in found.numbered]
        page = board.page(views, self._voice.language)
        return page_file(found.title, page.encode(errors="replace"))

    def create(self, title: str, requests: Sequence[Request], period: str | None = None) -> Layout:
        """With no period, it takes the dates of its charts."""
        new = Dashboard(
            title=title,
            period=period or str(editing.period_of(requests, self._voice.zone) or "all"),
        )
        return self._add(new, requests, None)

    def pin(self, name: str, request: Request, title: str | None = None) -> Layout:
        return self._add(self._own(name), [request], title)

    def change(self, name: str, order: Sequence[str] | None = None, **settings: Any) -> Layout:
        found = self._own(name)
        if order is not None:
            if sorted(order) != sorted(panel.id for panel in found.panels):
                raise UsageError(self._voice.plain(Message("dashboard.stale_order")))
            settings["panels"] = [_panel_of(found, panel) for panel in order]
        if period := settings.get("period"):
            self._board(found, period)  # refuses one that ends before it starts
        return self._saved(found.changed(**settings))

    def change_panel(self, name: str, panel: str, follows: bool = False, **fields: Any) -> Layout:
        """With `follows` it gives up its own dates."""
        found = self._own(name)
        old = _panel_of(found, panel)
        new = (editing.following(old) if follows else old).changed(**fields)
        return self._saved(found.changed(panels=[new if p is old else p for p in found.panels]))

    def remove_panel(self, name: str, panel: str) -> Layout:
        found = self._own(name)
        gone = _panel_of(found, panel)
        return self._saved(found.changed(panels=[one for one in found.panels if one is not gone]))

    def undo(self, name: str) -> Layout:
        self._store.undo(self._own(name))
        return self.layout(name)

    def delete(self, name: str) -> None:
        self._store.delete(self._own(name).id)

    def _add(self, found: Dashboard, requests: Sequence[Request], title: str | None) -> Layout:
        catalog, voice = self._catalog, self._voice
        try:
            for request in requests:
                operations.check(Job(request, catalog, self._reader, voice.zone))
            panels = [Panel(request=editing.anchored(r, catalog), title=title) for r in requests]
            board = self._board(editing.with_panels(found, panels, voice.zone))
            new = {panel.id for panel in panels}
            views = [self._run(board, one) for one in board.dashboard.panels if one.id in new]
            editing.refuse_unless_shown(views, new)
        except CannotAnswer as reason:
            raise UsageError(" ".join(map(voice.plain, reason.result.lines))) from None
        except operations.Malformed as error:
            raise UsageError(str(error)) from None
        return self._saved(board.dashboard)

    def _run(self, board: Board, panel: Panel) -> PanelView:
        view = board.run(panel, self._reader)
        if view.error is None:
            return view
        failed = Message("dashboard.failed", reason=self._without_paths(view.error))
        return replace(view, result=Result([failed], outcome="failed"))

    def _saved(self, dashboard: Dashboard) -> Layout:
        return self.layout(self._store.save(dashboard).id)

    def _visible(self, name: str) -> Dashboard:
        found = self._store.get(name)
        if found is None:
            raise NoSuchDashboard(self._voice.plain(Message("dashboard.not_found")))
        return found

    def _own(self, name: str) -> Dashboard:
        found = self._visible(name)
        if found.owner != self._desk.owner:
            refusal = Message("dashboard.not_yours", title=found.title, owner=found.owner)
            raise NoSuchDashboard(self._voice.plain(refusal))
        return found

    def _board(self, dashboard: Dashboard, period: str | None = None) -> Board:
        timeframe = Timeframe.parse(period) if period else None
        return Board(dashboard, self._catalog, self._voice.zone, timeframe)

    def _summary(self, board: Board) -> Summary:
        found, voice = board.dashboard, self._voice
        kinds = [panel.kind for panel in found.panels]
        return Summary(
            id=found.id,
            title=found.title,
            url=found.address,
            owner=found.owner,
            is_own=found.owner == self._desk.owner,
            shared=found.shared,
            period=found.period,
            period_name=voice.plain(Message("dashboard.cap", text=board.period_name)),
            refresh=found.refresh,
            charts=kinds.count("chart"),
            tiles=kinds.count("tile"),
            updated=to_datetime(found.updated, voice.zone).isoformat(timespec="seconds"),
            missing_tables=board.missing_tables,
        )

    def _place(self, board: Board, panel: Panel, number: int) -> Place:
        title = self._voice.plain(board.title(panel))
        request = panel.request.model_dump(mode="json", exclude_defaults=True)
        return Place(panel.id, number, panel.kind, title, panel.wide, panel.has_own_dates, request)


def _panel_of(dashboard: Dashboard, name: str) -> Panel:
    for panel in dashboard.panels:
        if panel.id == name:
            return panel
    raise NoSuchDashboard("That panel has been removed. Reload the dashboard.")
