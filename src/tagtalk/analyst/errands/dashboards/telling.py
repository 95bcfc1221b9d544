"""Says what was done to a dashboard, from how it was and how it is."""

from collections.abc import Iterator

from tagtalk.analysis import phrases
from tagtalk.analysis.figures import statistics_of
from tagtalk.analyst.errands.dashboards import finding
from tagtalk.analyst.errands.dashboards.drafting import Draft
from tagtalk.analyst.turn import Turn
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.panel_view import PanelView
from tagtalk.domain.result import Duration, Link, Message, Result, Value
from tagtalk.domain.times import SECOND
from tagtalk.recipes.dashboard import Board

MOST_LISTED = 20
MOST_TILES_SAID = 8


def told(turn: Turn, draft: Draft, board: Board, views: list[PanelView]) -> Result:
    now, desk = board.dashboard, turn.desk
    is_retimed = not draft.before or draft.action == "show" or draft.before.period != now.period
    notices = board.notices if is_retimed or board.missing_tables else []
    result = Result(warnings=[*draft.notes, *notices], assumptions=draft.remarks)
    if draft.before is None or draft.action == "show":
        key = "dashboard.shown" if draft.before else "dashboard.created"
        summary = Message(key, link=_link(turn, now), counts=counts(now), period=_period(board))
        result.lines += [summary, *_shared_filter(views), *_contents(views)]
    else:
        result.lines += _changes(turn, draft.action, draft.before, board)
    known = draft.before.panels if draft.before else ()
    result.warnings += [
        Message("dashboard.own_dates", title=view.title)
        for view in views
        if view.panel.has_own_dates and view.panel not in known
    ][:2]
    if draft.action in ("create", "show") and not desk.is_served:
        key = "dashboard.not_served" if desk.has_saved_data else "dashboard.not_served_or_saved"
        result.lines.append(Message(key, address=now.address))
    elif draft.action == "create" and not desk.has_saved_data:
        result.assumptions.append(Message("dashboard.unsaved_data"))
    return result


def listed(turn: Turn) -> Result:
    every = finding.store_of(turn).visible()
    if not every:
        return Result([Message("dashboard.none_yet")])
    lines = [Message("dashboard.listed", count=len(every))]
    for one in every[:MOST_LISTED]:
        is_own = one.owner == turn.desk.owner
        lines.append(
            Message(
                "dashboard.list_item",
                link=_link(turn, one),
                counts=counts(one),
                period=Board(one, turn.catalog, turn.zone).period_name,
                sharing=None if is_own else Message("dashboard.theirs", owner=one.owner),
            )
        )
    if len(every) > MOST_LISTED:
        lines.append(Message("dashboard.and_more", count=len(every) - MOST_LISTED))
    return Result(lines)


def deleting(dashboard: Dashboard) -> Result:
    return Result(
        [Message("dashboard.confirm_delete", title=dashboard.title, counts=counts(dashboard))]
    )


def counts(dashboard: Dashboard) -> list[Value]:
    kinds = [panel.kind for panel in dashboard.panels]
    said: list[Value] = [
        Message(f"dashboard.{kind}s", count=kinds.count(kind))
        for kind in ("chart", "tile")
        if kind in kinds
    ]
    return said or [Message("dashboard.nothing")]


def numbers_for_a_model(turn: Turn, views: list[PanelView]) -> str:
    named = (
        f"{number} {turn.voice.plain(view.title)}{' (tile)' * (view.panel.kind == 'tile')}"
        for number, view in enumerate(views, 1)
    )
    return f"(It is saved, and shown below your answer. Panel numbers: {'; '.join(named)}.)"


def panel_name(board: Board, panel: Panel, is_quoted: bool = True) -> Value:
    name, statistics = board.title(panel), statistics_of(panel.request)
    if panel.kind == "tile" and not panel.title and statistics[:1] not in ([], ["mean"]):
        name = Message("dashboard.title.stat", subject=name, stat=phrases.statistic(statistics[0]))
    name = Message("dashboard.quoted", text=name) if is_quoted else name
    return Message("dashboard.a_tile", text=name) if panel.kind == "tile" else name


def _link(turn: Turn, dashboard: Dashboard) -> Value:
    if turn.desk.is_served:
        return Link(dashboard.title, dashboard.address)
    return Message("dashboard.bold", text=dashboard.title)


def _period(board: Board) -> Value:
    if board.timeframe.kind == "fixed" or board.dates is None:
        return board.period_name
    return Message("dashboard.dated", period=board.period_name, dates=board.dates)


def _shared_filter(views: list[PanelView]) -> list[Message]:
    """Such as "weekdays", which changes every figure."""
    captions = [view.caption if isinstance(view.caption, list) else [] for view in views]
    shared = [part for part in captions[0] if all(part in one for one in captions)] if views else []
    return [Message("dashboard.limited", scope=shared)] if shared and views[1:] else []


def _contents(views: list[PanelView]) -> Iterator[Message]:
    tiles = [(view, view.tile) for view in views if view.tile]
    for view, tile in tiles[:MOST_TILES_SAID]:
        value = tile.word or tile.figure
        yield Message("dashboard.tile_item", title=view.title, label=tile.label, value=value)
    for number, view in enumerate(views, 1):
        if view.panel.kind == "chart":
            if number == 1 and tiles:
                yield Message("dashboard.chart_heading")
            yield Message("dashboard.chart_item", number=number, title=view.title)


def _changes(turn: Turn, action: str, before: Dashboard, board: Board) -> list[Message]:
    now = board.dashboard
    link, old, new = _link(turn, now), *({p.id: p for p in one.panels} for one in (before, now))
    panels = {
        "added": [panel for panel in now.numbered if panel.id not in old],
        "removed": [panel for panel in before.numbered if panel.id not in new],
    }
    lines = [
        Message(
            f"dashboard.{what}", link=link, names=phrases.some([panel_name(board, p) for p in some])
        )
        for what, some in panels.items()
        if some
    ]
    for panel in now.numbered:
        if (earlier := old.get(panel.id, panel)) != panel:
            names = {"old": panel_name(board, earlier), "new": panel_name(board, panel)}
            key = "changed" if names["old"] == names["new"] else "turned"
            lines.append(Message(f"dashboard.{key}", link=link, **names))
    if now.title != before.title:
        lines.append(Message("dashboard.renamed", link=link))
    if now.period != before.period:
        lines.append(Message("dashboard.retimed", link=link, period=_period(board)))
    if now.refresh != before.refresh:
        key = "dashboard.refreshed" if now.refresh else "dashboard.unrefreshed"
        lines.append(Message(key, link=link, length=Duration(now.refresh * SECOND)))
    return lines or [Message("dashboard.there" if action == "add" else "dashboard.same", link=link)]
