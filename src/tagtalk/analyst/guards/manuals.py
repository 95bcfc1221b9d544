"""An answer from the manuals rests on a passage that was read, and cites it."""

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst.guards import backed
from tagtalk.analyst.guards.asserting import asserted, says
from tagtalk.analyst.turn import Turn


def doc_index_answer(ctx: Context[Turn], text: str) -> str | None:
    """After a search that found no passage, the model may search once more, or else say so."""
    turn = ctx.state
    searches = [finding for finding in turn.findings if finding.errand == "manual"]
    if read := [finding for finding in searches if finding.passages]:
        links = [link for finding in read for link in backed.links_in(finding.result.lines)]
        if not links or any(link.url in text for link in links):
            return None
        cited = next(line for line in read[-1].result.lines if any(backed.links_in(line)))
        return f"{text}\n\n{read[-1].voice.markdown(cited)}"
    is_claimed = asserted(text, "manual", turn, may_offer=True) and not backed.passages(turn)
    is_tried = searches or any(step.call.tool == "manual" for step in ctx.record.steps)
    is_owed = (backed.wanted(turn) == "manual" or is_tried) and not turn.answered
    if not (is_claimed or is_owed) or (is_tried and says(text, "refusal") and not is_claimed):
        return None
    if searches and any(fired.guard == "doc_index_answer" for fired in ctx.record.guards):
        said = searches[-1].voice.answer(searches[-1].result)
        return None if text == said else said
    raise FalseReport("You have read no passage. Call manual, or say that the manuals lack it.")
