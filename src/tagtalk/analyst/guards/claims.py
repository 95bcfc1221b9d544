"""Guards on what an answer says has happened, where it gives no figure."""

from collections.abc import Callable

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst.guards import backed
from tagtalk.analyst.guards.asserting import asserted, rest_of, says, sentences_with, without
from tagtalk.analyst.tools import SourceFailed
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.result import Message


def false_work(ctx: Context[Turn], text: str) -> str | None:
    """No tool changes the data, and nothing is sent without the user's yes."""
    turn, reply = ctx.state, ctx.state.question.plan.reply
    changes = [c for c in asserted(text, "change", turn) if not says(c.text, "left_out")]
    if any(finding.artifacts for finding in turn.findings):  # that much was saved
        changes = [claim for claim in changes if not _is_of_the_artifact(claim.text)]
    refusal = Message("declined.write")
    is_wanted = reply is not None and refusal in reply.lines
    if is_wanted and not turn.answered and (changes or not says(text, "refusal")):
        return turn.voice.markdown(refusal)
    if changes:
        raise FalseReport("No tool has changed, saved or sent that.")
    is_scheduled = any(f.errand == "schedule" for f in (*turn.findings, *turn.earlier))
    promises = [c for c in sentences_with(text, "promise", turn) if not says(c.text, "if_wanted")]
    if promises and not is_scheduled:
        return rest_of(
            turn, without(text, promises), "You do nothing later. Call schedule for that."
        )
    errand = backed.wanted(turn)
    if errand in ("schedule", "publish") and not any(f.errand == errand for f in turn.findings):
        is_tried = any(step.call.tool == errand for step in ctx.record.steps)
        if not (is_tried and ("?" in text or says(text, "refusal"))):
            raise FalseReport(f"Nothing has been set up. Call {errand}, which asks the user.")
    if not (ctx.record.steps or turn.earlier) and asserted(text, "looked", turn):
        raise FalseReport("You have not looked at the data. Call a tool.")
    return None


def _is_of_the_artifact(sentence: str) -> bool:
    is_of_a_panel = "panel" in sentence.lower() or "패널" in sentence
    is_named = is_of_a_panel or any(says(sentence, kind) for kind in ("dashboard", "report"))
    is_sent = says(sentence, "sent") and not is_of_a_panel
    return not is_sent and (is_named or not says(sentence, "of_the_data"))


def false_outage(ctx: Context[Turn], text: str) -> None:
    steps = ctx.record.steps
    if ctx.state.catalog.absent:
        return
    if any(isinstance(step.failure, SourceFailed) or step.status == "failed" for step in steps):
        return
    for claim in sentences_with(text, "outage", ctx.state):
        # A query that was refused has failed, though nothing is out of service.
        is_about_a_query = "query" in claim.text.lower() and any(step.failure for step in steps)
        if not is_about_a_query:
            raise FalseReport("The data can be read, and nothing has failed to connect.")


def false_finding(ctx: Context[Turn], text: str) -> None:
    """That there is no data, no gap or no anomaly is a result, and needs an analysis behind it."""
    turn = ctx.state
    findings = turn.findings or turn.earlier
    for claim, (is_borne_out, what) in _FINDINGS.items():
        said = [c for c in sentences_with(text, claim, turn) if not c.text.endswith("?")]
        if claim in _OPPOSITES:
            said = [c for c in said if says(c.text, "relation")]
            said = [c for c in said if not says(c.text, _OPPOSITES[claim])]
            said = [c for c in said if not (claim in ("strong", "weak") and says(c.text, "denial"))]
        elif claim == "anomaly":
            said = [c for c in said if not says(c.text, "no_anomaly")]
        elif claim in ("no_gap", "no_anomaly") and any(_sought(f, claim) for f in findings):
            said = [c for c in said if not says(c.text, "rest")]
        elif claim == "no_data":
            said = [c for c in said if not says(c.text, "no_gap")] * _has_data(ctx)
        if said and not any(map(is_borne_out, findings)):
            raise FalseReport(f"No tool's result shows {what}.")


def _sought(finding: Finding, claim: str) -> bool:
    request = finding.job.request
    return claim.removeprefix("no_") in (request.op, request.run)


def _has_data(ctx: Context[Turn]) -> bool:
    """A name that the data lacks has no data, and it takes no query to see that."""
    plan = ctx.state.question.plan
    return plan.request is not None and not any(step.failure for step in ctx.record.steps)


def _says(finding: Finding, *keys: str) -> bool:
    result = finding.result
    return any(line.key.startswith(keys) for line in (*result.lines, *result.warnings))


def _lacks_data(finding: Finding) -> bool:
    is_partial = _says(finding, "no_data", "quality", "runs.gap.summary")
    return is_partial or finding.result.outcome == "no_data"


def _has_no_gap(finding: Finding) -> bool:
    if finding.job.request.run == "gap":
        return any(fact.value == 0 for fact in finding.result.facts)
    return finding.sql is not None or (bool(finding.result.rows) and not _lacks_data(finding))


def _has_no_anomaly(finding: Finding) -> bool:
    found = {str(row[0]) for table in finding.result.tables for row in table.rows}
    tags = sum(map(len, finding.job.tags.values())) if finding.job.request.op == "anomaly" else 0
    return finding.result.outcome == "answered" and tags > len(found)


def _correlates(test: Callable[[float], bool]) -> Callable[[Finding], bool]:
    return lambda found: any(test(f.value) for f in found.result.facts if "correl" in f.statistic)


_OPPOSITES = {"positive": "negative", "negative": "positive", "strong": "weak", "weak": "strong"}
_MIDDLING = 0.5  # no coefficient below it is called strong, and none above it weak
_FINDINGS: dict[str, tuple[Callable[[Finding], bool], str]] = {
    "no_data": (_lacks_data, "that data is lacking"),
    "no_gap": (_has_no_gap, "that there are no gaps"),
    "no_anomaly": (_has_no_anomaly, "that there are no anomalies"),
    "anomaly": (lambda finding: _says(finding, "anomaly.found"), "an anomaly"),
    "positive": (_correlates(lambda r: r > 0), "a positive correlation"),
    "negative": (_correlates(lambda r: r < 0), "a negative correlation"),
    "strong": (_correlates(lambda r: abs(r) >= _MIDDLING), "a strong correlation"),
    "weak": (_correlates(lambda r: abs(r) <= _MIDDLING), "a weak correlation"),
}
