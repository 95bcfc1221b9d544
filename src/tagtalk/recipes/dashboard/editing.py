"""Turns requests into panels, and makes sure that a panel has run before it is kept."""

import time
from collections.abc import Collection, Sequence
from zoneinfo import ZoneInfo

from tagtalk.analysis import lookup, phrases
from tagtalk.analysis.figures import COUNTS
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.dashboard import MOST_PANELS, Dashboard, Panel
from tagtalk.domain.panel_view import PanelView
from tagtalk.domain.request import Period, Request
from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.domain.timeframe import Timeframe
from tagtalk.domain.times import DAY, HOUR, Span, to_instant
from tagtalk.recipes.dashboard.board import Board
from tagtalk.recipes.dashboard.choosing import MOST_TILES

LIVE_PERIOD, LIVE_REFRESH = "last 7 days", 60


def anchored(request: Request, catalog: Catalog) -> Request:
    """With its tables named, so that a later import with the same tags does not join the panel."""
    if request.op == "describe":
        raise CannotAnswer("declined", Message("dashboard.not_a_panel"))
    tables = tuple(table.name for table in lookup.tags_of(request, catalog))
    return request.model_copy(update={"tables": tables})


def panels_for(request: Request, catalog: Catalog, title: str | None = None) -> list[Panel]:
    """A chart; or where only figures are asked for, a tile for each."""
    request = anchored(request, catalog)
    if not is_a_figure(request):
        return [Panel(request=request, title=title)]
    tags = lookup.tags_of(request, catalog)
    singles = [
        request.model_copy(update={"tables": (table.name,), "tags": (tag.name,), "stats": (stat,)})
        for table, its_tags in tags.items()
        for tag in its_tags[: MOST_TILES + 1]
        for stat in request.stats
    ]
    if len(singles) > MOST_TILES:
        return [Panel(request=request.model_copy(update={"view": "bar"}), title=title)]
    return [
        Panel(kind="tile", request=one, title=None if singles[1:] else title) for one in singles
    ]


def is_a_figure(request: Request) -> bool:
    is_split = request.by or request.every or request.by_label or request.top or request.bottom
    is_compared = request.periods[1:] or any(f.values[1:] and not f.exclude for f in request.labels)
    is_plain = request.op == "stat" and not (request.view or is_split or is_compared)
    counts_rows = set(request.stats) <= set(COUNTS) and not request.tags
    is_one_each = "raw" not in request.stats and len(request.percentiles) < 2
    return is_plain and bool(request.stats) and is_one_each and not counts_rows


def undated(request: Request) -> Request:
    """Without its dates, so that it follows the dashboard's period. Weekdays and hours stay."""
    rules = (period.model_copy(update={"start": None, "end": None}) for period in request.periods)
    periods = tuple(rule for rule in dict.fromkeys(rules) if rule != Period())
    return request.model_copy(update={"periods": periods})


def following(panel: Panel) -> Panel:
    return panel.changed(request=undated(panel.request), period=None)


def period_of(requests: Sequence[Request], zone: ZoneInfo) -> Timeframe | None:
    """The one stretch of time that all those with dates are about, if there is one.

    A chart of the last 24 hours is pinned to go on showing the last 24 hours.
    """
    ends = {(p.start, p.end) for request in requests for p in request.periods if p.start or p.end}
    if len(ends) != 1:
        return None
    start, end = ends.pop()
    span = Span(to_instant(start, zone), to_instant(end, zone)) if start and end else None
    running = Timeframe.running(span, time.time_ns(), zone) if span else None
    return running or Timeframe("fixed", None, start, end)


def with_panels(dashboard: Dashboard, added: Sequence[Panel], zone: ZoneInfo) -> Dashboard:
    """Those that it has already are not added again."""
    panels = list(dashboard.panels)
    for panel in added:
        own = period_of([panel.request], zone) if panel.request.op != "forecast" else None
        if own == dashboard.timeframe:
            panel = following(panel)
        elif own and own.kind != "fixed":
            panel = following(panel).changed(period=str(own))
        if not any(_content(one) == _content(panel) for one in panels):
            panels.append(panel)
    if len(panels) > MOST_PANELS:
        raise CannotAnswer("declined", Message("dashboard.full", most=MOST_PANELS))
    return dashboard.changed(panels=panels)


def _content(panel: Panel) -> tuple[object, ...]:
    return panel.kind, panel.request, panel.period


def with_usual_period(dashboard: Dashboard, catalog: Catalog, zone: ZoneInfo) -> Dashboard:
    """Data that is still arriving opens on its last week, and refreshes. A file is shown whole."""
    board = Board(dashboard, catalog, zone, Timeframe())
    if board.newest is None or board.now - board.newest > DAY:
        return dashboard
    steps = [catalog.tables_by_name[name].step or 0 for name in dashboard.tables]
    is_long = board.newest - board.window.span.start >= 14 * DAY and max(steps) <= HOUR
    return dashboard.changed(period=LIVE_PERIOD if is_long else "all", refresh=LIVE_REFRESH)


def refuse_unless_shown(views: Sequence[PanelView], new: Collection[str]) -> list[Message]:
    """An empty panel may fill later, so it gets a warning, unless all the new ones are empty."""
    fresh = [view for view in views if view.panel.id in new]
    empty = [view for view in fresh if view.result.outcome == "no_data"]
    broken = [view for view in fresh if view.result.outcome not in ("answered", "no_data")]
    if view := next(iter(broken or (empty if len(empty) == len(fresh) else ())), None):
        result = view.result
        opening = Message("dashboard.refused", title=view.title)
        lines = (
            [*result.lines, opening] if result.outcome == "no_data" else [opening, *result.lines]
        )
        raise CannotAnswer(result.outcome, *lines, choices=result.choices)
    names = phrases.some([view.title for view in empty])
    return [Message("dashboard.empty", names=names)] if empty else []
