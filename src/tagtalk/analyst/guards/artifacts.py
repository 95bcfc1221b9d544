"""Guards on the charts and links that an answer points to. A sentence that can simply go, goes."""

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst.guards.asserting import asserted, rest_of, sentences_with, without
from tagtalk.analyst.guards.deliverables import spoken_of_as_new
from tagtalk.analyst.turn import Finding, Turn


def chart_omission(ctx: Context[Turn], text: str) -> str | None:
    turn, wanted = ctx.state, ctx.state.question.plan.request
    if any(map(_has_a_chart, turn.findings)):
        return None
    reason = "No chart has been drawn. To draw one, call analyse with a view."
    if wanted and wanted.view and turn.answered:
        raise FalseReport(reason)
    claims = asserted(text, "chart", turn, may_offer=True)
    if any(map(_has_a_chart, turn.earlier)) and not (wanted and wanted.view):
        claims = spoken_of_as_new(claims)
    return rest_of(turn, without(text, claims), reason) if claims else None


def _has_a_chart(finding: Finding) -> bool:
    return bool(finding.result.charts or finding.artifacts or finding.script)


def made_up_link(ctx: Context[Turn], text: str) -> str | None:
    """Code writes every link and path, so a model's own is made up, or could carry data away."""
    claims = sentences_with(text, "link", ctx.state)
    reason = "Write no links or file names of your own. The user is given everything that is made."
    return rest_of(ctx.state, without(text, claims), reason) if claims else None
