"""Runs every panel of a draft, and only then saves the dashboard and its file."""

from dataclasses import replace

from tagtalk.agent import Context, Output
from tagtalk.analyst.errands.dashboards import finding, telling
from tagtalk.analyst.errands.dashboards.drafting import Draft
from tagtalk.analyst.errands.dashboards.order import ERRAND
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.turn import Turn
from tagtalk.domain.artifact import Artifact
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.panel_view import PanelView
from tagtalk.domain.result import Message
from tagtalk.recipes.dashboard import Board, editing


def carry_out(ctx: Context[Turn], draft: Draft) -> Output:
    turn = ctx.state
    board = Board(draft.dashboard, turn.catalog, turn.zone)
    views = [board.run(panel, turn.reader) for panel in draft.dashboard.numbered]
    views = _without_failed_extras(draft, views)
    for view in views:
        if view.panel.id in draft.must_show and view.error:
            raise SourceError(view.error)
    warnings = editing.refuse_unless_shown(views, draft.must_show)
    kept = {view.panel.id for view in views}
    panels = [panel for panel in draft.dashboard.panels if panel.id in kept]
    board.dashboard = draft.dashboard.changed(panels=panels)
    page = board.page(views, turn.language)
    if ctx.cancelled.is_set():
        raise Stopped
    artifact = _keep(turn, board, page, is_changed=draft.before != board.dashboard)
    turn.memory.dashboard = board.dashboard.id
    result = telling.told(turn, draft, board, views)
    result.warnings += warnings
    requests = tuple(board.request(view.panel) for view in views)
    output = done(turn, ERRAND, result, artifacts=(artifact,), requests=requests)
    return replace(output, text=f"{output.text}\n\n{telling.numbers_for_a_model(turn, views)}")


def _without_failed_extras(draft: Draft, views: list[PanelView]) -> list[PanelView]:
    """What code chose, unasked, is left out if it has nothing to show."""
    kept = []
    for view in views:
        result = view.result
        if view.panel.id not in draft.extras or result.outcome == "answered":
            kept.append(view)
        elif result.outcome != "no_data":
            reason = result.lines[0]
            draft.remarks.append(Message("dashboard.left_out", title=view.title, reason=reason))
    return kept


def _keep(turn: Turn, board: Board, page: str, is_changed: bool) -> Artifact:
    """The file and the dashboard are both saved, or neither is."""
    files, found = turn.desk.artifacts, board.dashboard
    artifact = files.save("dashboard", found.title, page)
    try:
        if is_changed:
            # A file of empty panels must not replace the last one that had the data.
            snapshot = found.snapshot if board.missing_tables else artifact.id
            finding.store_of(turn).save(found.changed(snapshot=snapshot))
    except BaseException:
        files.remove(artifact.id)
        raise
    return replace(artifact, url=found.address)
